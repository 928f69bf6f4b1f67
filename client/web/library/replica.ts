import * as wire from "#wire";
import { BitReader } from "./bits.js";
import { AdaptiveOrders, CompactTrack } from "./compact.js";
import { list, present, toDescription, toPlayerState, toState, toTouch, toVec3, toWheelState } from "./decode.js";
import { AT_REST, type Details, NO_PLAYER, NO_VALUES } from "./details.js";
import { malformed } from "./error.js";
import type { GeometryAssembler, Inflating } from "./geometry.js";
import { minus, scaled, STILL, rotationBetween, UNPLACED } from "./motion.js";
import { type PackedEvent, PackedTrack, readBodies, readEvents } from "./packed.js";
import { readPlayer, readWheels } from "./packed_details.js";
import { isValid, type Precision, type Track } from "./track.js";
import { type Delta, place, setValue, WorldTable } from "./world_table.js";
import type { Body, BodyState, Wheel, WheelState, WorldEvent } from "./world.js";

/** They keep the states that they had, if there are as many as before. */
function wheelsOf(info: wire.BodyInfo, before: readonly Wheel[]): Wheel[] {
  return list(info.wheelsLength(), (i) => info.wheels(i)).map((wheel, i, all) => ({
    ...AT_REST,
    ...(all.length === before.length && before[i]),
    position: toVec3(wheel.position()),
    radius: wheel.radius(),
  }));
}

/** The client's copy of the world, as of the newest snapshot. */
export class Replica {
  readonly world = new WorldTable();
  private readonly tracks = new Map<number, Track>();
  /** The packed bodies that were last given a velocity. */
  private readonly moving = new Set<Body>();
  private precision: Precision = { stepsPerMetre: 0, rotationSteps: 0 };
  private compact = false;
  private latest: Delta | undefined;
  /** Of the snapshot that is being applied. */
  private details = new Map<number, Partial<Details>>();

  constructor(private readonly assembler: GeometryAssembler) {}

  apply(snapshot: wire.Snapshot, tickRate: number, first: boolean): Delta {
    const tick = snapshot.tick();
    const reset = snapshot.reset();
    const partial = snapshot.partial();
    if (reset) this.reset(snapshot.precision(), snapshot.compact());
    else if (tick < this.world.tick) malformed("a snapshot goes back in time");
    this.world.tick = tick;
    const details = (this.details = new Map<number, Partial<Details>>());

    const fresh = list(snapshot.addedLength(), (i) => snapshot.added(i)).map((info) => this.add(info));
    for (const info of list(snapshot.redefinedLength(), (i) => snapshot.redefined(i))) this.redefine(info);
    const updates = this.readStates(snapshot, tickRate);
    for (const [id, state] of updates) place(this.body(id), state);
    if (!partial) this.stopUnchanged();
    for (const exact of [snapshot.own(), snapshot.driven()]) if (exact) place(this.body(exact.id()), toState(exact));
    this.readPlayers(snapshot);
    this.readVehicles(snapshot);

    const events = this.readEvents(snapshot);
    this.readBodyValues(snapshot);
    const removed = list(snapshot.removedLength(), (i) => snapshot.removed(i));
    for (const id of removed) this.remove(this.body(id));
    const values = list(snapshot.valuesLength(), (i) => snapshot.values(i)).map(
      (entry) => [entry.key() ?? "", entry.value() ?? ""] as const,
    );
    const geometry = new Map<number, Inflating>();
    for (const piece of list(snapshot.geometryLength(), (i) => snapshot.geometry(i))) {
      const whole = this.assembler.add(piece);
      if (whole) geometry.set(piece.id(), whole);
    }
    const forgottenGeometry = list(snapshot.forgottenGeometryLength(), (i) => snapshot.forgottenGeometry(i));
    // A body that came and went between two snapshots has no pose, so it is never drawn.
    const added = fresh.filter(({ id }) => this.world.bodies.has(id)).map((body) => ({ ...body }));
    this.latest = {
      tick, reset, first, partial, added, updates, details, events, removed, values, geometry, forgottenGeometry,
    };
    this.world.addGeometry(this.latest);
    this.world.finish(this.latest);
    return this.latest;
  }

  /** The newest snapshot, as if the whole world had come in it. */
  keyframe(): Delta | undefined {
    const { bodies, values, geometrySources } = this.world;
    const added = [...bodies.values()].map((body) => ({ ...body }));
    const geometry = new Map(geometrySources);
    return this.latest && { ...this.latest, reset: true, first: false, added, values: [...values], geometry };
  }

  private reset(precision: wire.Precision | null, compact: boolean): void {
    this.world.clear();
    this.tracks.clear();
    this.moving.clear();
    this.compact = compact;
    this.precision = { stepsPerMetre: precision?.stepsPerMetre() ?? 0, rotationSteps: precision?.rotationSteps() ?? 0 };
  }

  private body(id: number): Body {
    return this.world.bodies.get(id) ?? malformed(`a snapshot names body ${id}, which is unknown`);
  }

  private steps(): Precision {
    return isValid(this.precision) ? this.precision : malformed("packed data has no valid precision");
  }

  private add(info: wire.BodyInfo): Body {
    const id = info.id();
    const name = info.name() ?? "";
    const body: Body = {
      id,
      name: name === "" ? `#${id}` : name,
      player: info.player(),
      ...toDescription(info),
      ...UNPLACED,
      ...NO_PLAYER,
      wheels: wheelsOf(info, []),
      values: NO_VALUES,
    };
    if (this.world.bodies.has(id)) malformed(`a snapshot adds body ${id} again`);
    this.world.add(body);
    return body;
  }

  private change(body: Body, details: Partial<Details>): void {
    place(body, details);
    this.details.set(body.id, { ...this.details.get(body.id), ...details });
  }

  private redefine(info: wire.BodyInfo): void {
    const body = this.body(info.id());
    this.change(body, { ...toDescription(info), wheels: wheelsOf(info, body.wheels) });
  }

  private remove(body: Body): void {
    this.world.remove(body);
    this.tracks.delete(body.id);
    this.moving.delete(body);
  }

  private readStates(snapshot: wire.Snapshot, tickRate: number): Map<number, BodyState> {
    const states = new Map<number, BodyState>();
    for (const update of list(snapshot.bodiesLength(), (i) => snapshot.bodies(i))) {
      states.set(update.id(), toState(update));
    }
    const packed = snapshot.packedBodiesArray();
    if (packed) {
      const [input, steps] = [new BitReader(packed), this.steps()];
      const read = (id: number): void => {
        const body = this.body(id);
        let track = this.tracks.get(id);
        if (!track) this.tracks.set(id, (track = this.compact ? new CompactTrack() : new PackedTrack()));
        track.read(input, this.world.tick, steps);
        states.set(id, this.stateOf(body, track, steps, tickRate));
      };
      readBodies(input, read, this.compact ? new AdaptiveOrders() : undefined);
    }
    return states;
  }

  private stateOf(body: Body, track: Track, steps: Precision, tickRate: number): BodyState {
    const { position, rotation } = track.pose(steps);
    if (track.gap === 0 || track.asleep) return { position, rotation, ...STILL, asleep: track.asleep };
    this.moving.add(body);
    const perSecond = tickRate / track.gap;
    return {
      position,
      rotation,
      velocity: scaled(minus(position, body.position), perSecond),
      angularVelocity: scaled(rotationBetween(body.rotation, rotation), perSecond),
      asleep: false,
    };
  }

  /** A packed body that a complete snapshot leaves out has stopped. */
  private stopUnchanged(): void {
    for (const body of this.moving) {
      if (this.tracks.get(body.id)?.tick === this.world.tick) continue;
      place(body, STILL);
      this.moving.delete(body);
    }
  }

  private readPlayers(snapshot: wire.Snapshot): void {
    for (const update of list(snapshot.playersLength(), (i) => snapshot.players(i))) {
      this.change(this.body(update.id()), toPlayerState(update));
    }
    const packed = snapshot.packedPlayersArray();
    if (!packed) return;
    const input = new BitReader(packed);
    readBodies(input, (id) => this.change(this.body(id), readPlayer(input)));
  }

  private readVehicles(snapshot: wire.Snapshot): void {
    for (const update of list(snapshot.vehiclesLength(), (i) => snapshot.vehicles(i))) {
      this.setWheels(this.body(update.id()), list(update.wheelsLength(), (i) => update.wheels(i)).map(toWheelState));
    }
    const packed = snapshot.packedVehiclesArray();
    if (!packed) return;
    const [input, steps] = [new BitReader(packed), this.steps()];
    readBodies(input, (id) => this.setWheels(this.body(id), readWheels(input, steps)));
  }

  private setWheels(body: Body, states: readonly WheelState[]): void {
    if (states.length !== body.wheels.length) malformed(`body ${body.id} has another number of wheels`);
    this.change(body, { wheels: body.wheels.map((wheel, i) => ({ ...wheel, ...states[i] })) });
  }

  private readBodyValues(snapshot: wire.Snapshot): void {
    // Copied once for each snapshot, since pictures still hold the old ones.
    const copies = new Map<Body, Map<string, string>>();
    for (const entry of list(snapshot.bodyValuesLength(), (i) => snapshot.bodyValues(i))) {
      const body = this.body(entry.body());
      const values = copies.get(body) ?? new Map(body.values);
      copies.set(body, values);
      setValue(values, entry.key() ?? "", entry.value() ?? "");
    }
    for (const [body, values] of copies) this.change(body, { values });
  }

  private readEvents(snapshot: wire.Snapshot): WorldEvent[] {
    const packed = snapshot.packedEventsArray();
    const raw: PackedEvent[] = packed
      ? readEvents(new BitReader(packed), this.world.tick, this.steps())
      : list(snapshot.eventsLength(), (i) => snapshot.events(i)).map((event) => ({
          tick: event.tick(),
          type: event.type(),
          ofView: event.ofView(),
          a: event.a(),
          b: event.b(),
          touch: toTouch(present(event.touch())),
        }));
    let joints = 0;
    return raw.flatMap(({ tick, type: code, ofView, a, b, touch }): WorldEvent | [] => {
      const type = wire.EventType[code] as WorldEvent["type"] | undefined;
      switch (type) {
        case undefined:
          return []; // From a newer server.
        case "joint_break":
          if (joints === snapshot.brokenJointsLength()) malformed("a joint_break names no joint");
          return { type, tick, joint: snapshot.brokenJoints(joints++) };
        case "out_of_world":
          return { type, tick, body: this.body(a) };
        case "rest":
          return { type, tick, a: this.body(a) };
        case "collision_enter":
        case "collision_stay":
          return { type, tick, ofView, a: this.body(a), b: this.body(b), ...present(touch ?? null) };
        default:
          return { type, tick, ofView, a: this.body(a), b: this.body(b) };
      }
    });
  }
}
