import { DrawClock, type ServerClock } from "./clocks.js";
import {
  clamp, extrapolate, interpolate, length, minus, plus, stateOf, STILL, turnBetween, turned, ZERO,
} from "./motion.js";
import { type Delta, place, WorldTable } from "./table.js";
import type { Body, BodyState, Picture, Vec3, World, WorldEvent } from "./world.js";

/** A guess gets worse than standing still after about this long. */
const MAX_EXTRAPOLATION_S = 0.25;
const CORRECTION_FADE_S = 0.08; // The time constant.
/** A larger error is a teleport, and is shown as one. */
const MAX_CORRECTION_M = 3;
/** While nothing draws, as in a background tab, older snapshots are played out and older events dropped. */
const MAX_WAITING_SNAPSHOTS = 64;
const MAX_UNDRAWN_EVENTS = 4096;

/** A body that is not drawn where it was last sent. */
interface Mover {
  sent: BodyState;
  sentTick: number;
  /** At the tick of the last snapshot that was played out. */
  from: BodyState;
  /** In the next snapshot, if it has this body. */
  to: BodyState | undefined;
}

interface Own {
  readonly id: number;
  readonly tick: number;
  readonly state: BodyState;
  // What was drawn, less what should have been, when the state came. It fades.
  readonly shift: Vec3;
  readonly turn: Vec3;
  readonly corrected: number;
}

class Changes {
  readonly added = new Set<Body>();
  readonly removed = new Set<Body>();
  readonly moved = new Set<Body>();
  events: WorldEvent[] = [];
}

/** Holds snapshots back for a moment, and plays them out as pictures. A body at rest costs nothing. */
export class Timeline {
  readonly clock = new DrawClock();
  readonly world: WorldTable;
  private changes = new Changes();
  private readonly waiting: Delta[] = [];
  /** The first waiting snapshot's bodies have been added, and its movers aimed. */
  private opened = false;
  private nextEvent = 0;
  private playedTick = 0;
  private newestTick = 0;
  private readonly movers = new Map<Body, Mover>();
  private own: Own | undefined;

  constructor(
    private readonly server: ServerClock,
    public tickRate: number,
    geometry: World["geometry"],
  ) {
    this.world = new WorldTable(geometry);
  }

  push(delta: Delta, now: number): void {
    if (delta.reset) {
      // What came before is of another timeline, so it is played out at once.
      this.playUntil(Infinity);
      this.own = undefined;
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

  /** The player's own body, as the last snapshot had it. It is drawn in the server's present. */
  setOwn(body: Body, now: number): void {
    const drawn = this.own?.id === body.id ? this.ownState(this.own, now) : undefined;
    this.own = { id: body.id, tick: this.newestTick, state: stateOf(body), shift: ZERO, turn: ZERO, corrected: now };
    if (!drawn || this.server.rate === 0) return;
    const right = this.ownState(this.own, now);
    const shift = minus(drawn.position, right.position);
    if (length(shift) > MAX_CORRECTION_M) return;
    this.own = { ...this.own, shift, turn: turnBetween(right.rotation, drawn.rotation) };
  }

  draw(now: number): Picture {
    const { rate } = this.server;
    const ahead = rate === 0 ? 0 : MAX_EXTRAPOLATION_S * this.tickRate;
    const least = this.waiting[0]?.reset ? 0 : this.playedTick;
    this.world.tick = this.clock.advance(rate, least, this.newestTick + ahead, now);
    this.playUntil(this.world.tick);
    this.placeMovers();
    const body = this.own && this.world.bodies.get(this.own.id);
    if (this.own && body) this.show(body, this.ownState(this.own, now));

    const { added, removed, moved, events } = this.changes;
    this.changes = new Changes();
    return { world: this.world, added, removed, moved, events };
  }

  private playUntil(tick: number): void {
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
    for (const body of delta.added) {
      this.world.add(body);
      this.changes.added.add(body);
    }
    for (const [id, to] of delta.updates) {
      const body = this.world.bodies.get(id);
      if (!body) continue;
      const mover = this.movers.get(body);
      if (mover) mover.to = to;
      else this.movers.set(body, { sent: stateOf(body), sentTick: this.playedTick, from: stateOf(body), to });
    }
    this.opened = true;
    this.nextEvent = 0;
  }

  private close(delta: Delta): void {
    for (const [body, mover] of this.movers) {
      if (mover.to) {
        mover.sent = mover.to;
        mover.sentTick = delta.tick;
      }
      if (mover.sent.asleep || (!mover.to && !delta.partial)) {
        mover.sent = { ...mover.sent, ...STILL };
        this.movers.delete(body);
      }
      mover.to = undefined;
      mover.from = this.coast(mover.sent, delta.tick - mover.sentTick);
      this.show(body, mover.from);
    }
    for (const id of delta.removed) {
      const body = this.world.bodies.get(id);
      if (body) this.remove(body);
    }
    this.world.setValues(delta.values);
    this.playedTick = delta.tick;
    this.opened = false;
  }

  private remove(body: Body): void {
    this.world.remove(body);
    this.movers.delete(body);
    this.changes.moved.delete(body);
    // One that came and went between two pictures is in neither set.
    if (!this.changes.added.delete(body)) this.changes.removed.add(body);
  }

  private placeMovers(): void {
    const next = this.waiting[0];
    const { tick } = this.world;
    const share = next ? clamp((tick - this.playedTick) / (next.tick - this.playedTick), 0, 1) : 0;
    for (const [body, { sent, sentTick, from, to }] of this.movers) {
      const known = to ?? (next && !next.partial ? sent : undefined);
      this.show(body, known ? interpolate(from, known, share) : this.coast(sent, tick - sentTick));
    }
  }

  private show(body: Body, state: BodyState): void {
    place(body, state);
    this.changes.moved.add(body);
  }

  private coast(state: BodyState, ticks: number): BodyState {
    return extrapolate(state, clamp(ticks / this.tickRate, 0, MAX_EXTRAPOLATION_S));
  }

  private ownState(own: Own, now: number): BodyState {
    const state = this.server.rate === 0 ? own.state : this.coast(own.state, this.server.tick(now) - own.tick);
    const left = Math.exp((own.corrected - now) / CORRECTION_FADE_S);
    return {
      ...state,
      position: plus(state.position, own.shift, left),
      rotation: turned(state.rotation, own.turn, left),
    };
  }
}
