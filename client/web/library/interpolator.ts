import { RenderClock, type ServerClock } from "./clocks.js";
import { type Details, detailsOf, interpolateLook, interpolateWheels, travelBetween } from "./details.js";
import { clamp, coastingTime, extrapolate, interpolate, MAX_EXTRAPOLATION_S, stateOf, STILL } from "./motion.js";
import { Overlay } from "./overlay.js";
import { OwnBody } from "./own_body.js";
import { type Forecast, NO_FORECAST } from "./predictor.js";
import { type Delta, place, placeState, WorldTable } from "./world_table.js";
import type { Body, BodyState, Picture, World, WorldEvent } from "./world.js";

/** While nothing draws, as in a background tab, older snapshots are played out and older events dropped. */
const MAX_WAITING_SNAPSHOTS = 64;
const MAX_UNDRAWN_EVENTS = 4096;

/** A body that is being interpolated or extrapolated. */
interface MovingBody {
  sent: BodyState;
  sentTick: number;
  /** At the tick of the last snapshot that was played out. */
  from: BodyState;
  /** In the next snapshot, if it has this body. */
  to: BodyState | undefined;
}

/** A body whose details the next snapshot changes. */
interface ChangingBody {
  readonly from: Pick<Body, "look" | "wheels">;
  readonly to: Partial<Details>;
  /** Along its forward, in metres. */
  readonly travel: number;
}

class Changes {
  readonly added = new Set<Body>();
  readonly removed = new Set<Body>();
  readonly redefined = new Set<Body>();
  readonly moved = new Set<Body>();
  events: WorldEvent[] = [];
}

/** Snapshot interpolation: buffers snapshots, and plays them out as pictures. A body at rest costs nothing. */
export class Interpolator {
  readonly clock = new RenderClock();
  readonly world: WorldTable;
  private changes = new Changes();
  private readonly waiting: Delta[] = [];
  /** Whether the first waiting snapshot's bodies have been added, and its states made the targets. */
  private opened = false;
  private nextEvent = 0;
  private playedTick = 0;
  private newestTick = 0;
  private readonly moving = new Map<Body, MovingBody>();
  private readonly changing = new Map<Body, ChangingBody>();
  /** By id. */
  private own = new Map<number, OwnBody>();

  constructor(
    private readonly server: ServerClock,
    public tickRate: number,
    geometry: World["geometry"],
    private readonly overlay = new Overlay(),
  ) {
    this.world = new WorldTable(new Map(geometry));
  }

  push(delta: Delta, now: number): void {
    if (delta.reset) {
      // Nothing is interpolated across a reset, so earlier snapshots are played out at once.
      this.playUntil(Infinity);
      this.own.clear();
      this.clock.jump(delta.tick);
    } else if (delta.tick > this.newestTick) {
      this.clock.addArrival(this.newestTick, now);
    }
    this.newestTick = delta.tick;
    this.waiting.push(delta);

    const overdue = this.waiting.at(-MAX_WAITING_SNAPSHOTS);
    if (overdue) this.playUntil(overdue.tick);
    if (overdue || delta.reset) this.changes.events = this.changes.events.slice(-MAX_UNDRAWN_EVENTS);
  }

  /** The player's own body and any vehicle that it drives, as the last snapshot had them. */
  setOwn(bodies: readonly Body[], now: number): void {
    const before = this.own;
    this.own = new Map();
    for (const body of bodies) {
      const own = new OwnBody({ ...body }, this.newestTick, now, this.server, this.tickRate);
      const last = before.get(body.id);
      if (last) own.continueFrom(last);
      this.own.set(body.id, own);
    }
  }

  /** `newest` is the world as of the last snapshot. */
  draw(now: number, forecast: Forecast = NO_FORECAST, newest: World = this.world): Picture {
    const { rate } = this.server;
    const ahead = rate === 0 ? 0 : MAX_EXTRAPOLATION_S * this.tickRate;
    const least = this.waiting[0]?.reset ? 0 : this.playedTick;
    this.world.tick = this.clock.advance(rate, least, this.newestTick + ahead, now);
    this.playUntil(this.world.tick);
    this.poseBetweenSnapshots();
    for (const [id, own] of this.own) {
      const body = this.world.bodies.get(id);
      if (!body) continue;
      this.setDetails(body, { ...detailsOf(own.sent), wheels: own.wheels(now) });
      this.show(body, own.state(now));
    }

    const predictions = this.overlay.apply(forecast, this.world, newest, this.changes);
    const { added, removed, redefined, moved, events } = this.changes;
    this.changes = new Changes();
    return { world: this.world, added, removed, redefined, moved, events, ...predictions };
  }

  private playUntil(tick: number): void {
    this.overlay.lift(this.changes);
    for (let delta; (delta = this.waiting[0]); this.waiting.shift()) {
      if (!this.opened) this.open(delta);
      for (let event; (event = delta.events[this.nextEvent]) && event.tick <= tick; this.nextEvent++) {
        this.changes.events.push(event);
      }
      if (delta.tick > tick) return;
      this.close(delta);
    }
  }

  /** A body shows from the snapshot before the one that adds it, since events in between may name it. */
  private open(delta: Delta): void {
    if (delta.reset) {
      for (const body of this.world.bodies.values()) this.remove(body);
      this.world.clear();
    }
    this.world.addGeometry(delta);
    for (const body of delta.added) {
      this.world.add(body);
      this.changes.added.add(body);
    }
    for (const [id, to] of delta.updates) {
      const body = this.world.bodies.get(id);
      if (!body) continue;
      const entry = this.moving.get(body);
      if (entry) entry.to = to;
      else this.moving.set(body, { sent: stateOf(body), sentTick: this.playedTick, from: stateOf(body), to });
    }
    for (const [id, to] of delta.details) {
      const body = this.world.bodies.get(id);
      if (!body) continue;
      const motion = this.moving.get(body);
      const travel = motion?.to ? travelBetween(motion.from, motion.to) : 0;
      this.changing.set(body, { from: { look: body.look, wheels: body.wheels }, to, travel });
    }
    this.opened = true;
    this.nextEvent = 0;
  }

  private close(delta: Delta): void {
    for (const [body, entry] of this.moving) {
      if (entry.to) {
        entry.sent = entry.to;
        entry.sentTick = delta.tick;
      }
      if (entry.sent.asleep || (!entry.to && !delta.partial)) {
        entry.sent = { ...entry.sent, ...STILL };
        this.moving.delete(body);
      }
      entry.to = undefined;
      entry.from = this.deadReckon(entry.sent, delta.tick - entry.sentTick);
      this.show(body, entry.from);
    }
    for (const [body, { to }] of this.changing) {
      // The player's own bodies already show newer details.
      this.setDetails(body, this.own.has(body.id) ? { values: to.values ?? body.values } : to);
    }
    this.changing.clear();
    for (const id of delta.removed) {
      const body = this.world.bodies.get(id);
      if (body) this.remove(body);
    }
    this.world.finish(delta);
    this.playedTick = delta.tick;
    this.opened = false;
  }

  private remove(body: Body): void {
    this.world.remove(body);
    this.moving.delete(body);
    this.changes.moved.delete(body);
    this.changes.redefined.delete(body);
    // One that came and went between two pictures is in neither set.
    if (!this.changes.added.delete(body)) this.changes.removed.add(body);
  }

  private poseBetweenSnapshots(): void {
    const next = this.waiting[0];
    const { tick } = this.world;
    const share = next ? clamp((tick - this.playedTick) / (next.tick - this.playedTick), 0, 1) : 0;
    for (const [body, { sent, sentTick, from, to }] of this.moving) {
      const known = to ?? (next && !next.partial ? sent : undefined);
      this.show(body, known ? interpolate(from, known, share) : this.deadReckon(sent, tick - sentTick));
    }
    for (const [body, { from, to, travel }] of this.changing) {
      if (to.look) this.setDetails(body, { look: interpolateLook(from.look, to.look, share) });
      if (to.wheels) this.setDetails(body, { wheels: interpolateWheels(from.wheels, to.wheels, travel, share) });
    }
  }

  private setDetails(body: Body, details: Partial<Details>): void {
    // Each description comes with a shape object of its own.
    const redefines = details.shape !== undefined && details.shape !== body.shape;
    if (redefines && !this.changes.added.has(body)) this.changes.redefined.add(body);
    place(body, details);
    this.changes.moved.add(body);
  }

  private show(body: Body, state: BodyState): void {
    placeState(body, state);
    this.changes.moved.add(body);
  }

  private deadReckon(state: BodyState, ticks: number): BodyState {
    return extrapolate(state, coastingTime(ticks, this.tickRate));
  }
}
