import type { Details } from "./details.js";
import type { Inflating } from "./geometry.js";
import type { Body, BodyState, Geometry, World, WorldEvent } from "./world.js";

/** One snapshot, decoded. */
export interface Delta {
  readonly tick: number;
  readonly reset: boolean;
  /** The first of a session, whose room may use the old ids for other geometry. */
  readonly first: boolean;
  /** A body that has no update may have moved. */
  readonly partial: boolean;
  /** Copies, as they were at this tick. */
  readonly added: readonly Body[];
  readonly updates: ReadonlyMap<number, BodyState>;
  /** What else changed about each body. */
  readonly details: ReadonlyMap<number, Partial<Details>>;
  readonly events: readonly WorldEvent[];
  readonly removed: readonly number[];
  readonly values: readonly (readonly [key: string, value: string])[];
  readonly geometry: ReadonlyMap<number, Inflating>;
  readonly forgottenGeometry: readonly number[];
}

/** A body is read-only to users, but the library updates it in place. */
export function place(body: Body, state: Partial<BodyState & Details>): void {
  Object.assign(body, state);
}

/** The same for a whole state. Object.assign is many times slower, which shows in what runs for each body and frame. */
export function placeState(body: Body, { position, rotation, velocity, angularVelocity, asleep }: BodyState): void {
  const writable: { -readonly [Key in keyof BodyState]: BodyState[Key] } = body;
  writable.position = position;
  writable.rotation = rotation;
  writable.velocity = velocity;
  writable.angularVelocity = angularVelocity;
  writable.asleep = asleep;
}

/** Empty text removes it. */
export function setValue(values: Map<string, string>, key: string, value: string): void {
  if (value === "") values.delete(key);
  else values.set(key, value);
}

/** A world that can be changed. */
export class WorldTable implements World {
  tick = 0;
  readonly bodies = new Map<number, Body>();
  readonly values = new Map<string, string>();
  readonly geometrySources = new Map<number, Inflating>();
  private readonly names = new Map<string, Body>();

  constructor(readonly geometry = new Map<number, Geometry>()) {}

  find(name: string): Body | undefined {
    return this.names.get(name);
  }

  add(body: Body): void {
    this.bodies.set(body.id, body);
    this.names.set(body.name, body);
  }

  remove(body: Body): void {
    this.bodies.delete(body.id);
    // A snapshot may already have given the name to a newer body.
    if (this.names.get(body.name) === body) this.names.delete(body.name);
  }

  addGeometry(delta: Delta): void {
    if (delta.first) for (const map of [this.geometrySources, this.geometry]) map.clear();
    for (const [id, source] of delta.geometry) {
      this.geometrySources.set(id, source);
      void source.then((ready) => ready && this.geometrySources.get(id) === source && this.geometry.set(id, ready));
    }
  }

  /** Sets the values, and drops the geometry that is forgotten. */
  finish(delta: Delta): void {
    for (const [key, value] of delta.values) setValue(this.values, key, value);
    for (const id of delta.forgottenGeometry) if (this.geometrySources.delete(id)) this.geometry.delete(id);
  }

  clear(): void {
    for (const map of [this.bodies, this.values, this.names]) map.clear();
  }
}
