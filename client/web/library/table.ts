import type { Body, BodyState, Geometry, World, WorldEvent } from "./world.js";

/** One snapshot, decoded. */
export interface Delta {
  readonly tick: number;
  readonly reset: boolean;
  readonly partial: boolean;
  /** Copies, as they were at this tick. */
  readonly added: readonly Body[];
  readonly updates: ReadonlyMap<number, BodyState>;
  readonly events: readonly WorldEvent[];
  readonly removed: readonly number[];
  readonly values: readonly (readonly [key: string, value: string])[];
}

/** Bodies are read-only to users alone. */
export function place(body: Body, state: Partial<BodyState>): void {
  Object.assign(body, state);
}

/** A world that can be changed. */
export class WorldTable implements World {
  tick = 0;
  readonly bodies = new Map<number, Body>();
  readonly values = new Map<string, string>();
  private readonly names = new Map<string, Body>();

  constructor(readonly geometry: ReadonlyMap<number, Geometry>) {}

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

  setValues(values: Delta["values"]): void {
    for (const [key, value] of values) {
      if (value === "") this.values.delete(key);
      else this.values.set(key, value);
    }
  }

  clear(): void {
    for (const map of [this.bodies, this.values, this.names]) map.clear();
  }
}
