import * as wire from "#wire";
import type { Details } from "./details.js";
import { interpolate, length, minus } from "./motion.js";
import type { Forecast, PredictedBody } from "./predictor.js";
import { place, placeState } from "./world_table.js";
import type { Body, BodyState, Picture, Shape, World, WorldEvent } from "./world.js";

/** More than the packed encoding rounds a position by. */
const SAME_PLACE_M = 0.002;

/** What a picture lists as changed. */
interface Changes {
  readonly added: ReadonlySet<Body>;
  readonly redefined: Set<Body>;
  readonly moved: Set<Body>;
}

export type Predictions = Pick<Picture, "predictedTick" | "predicted" | "predictedEvents" | "jumped">;

/** Draws the predicted bodies over the interpolated picture, and takes them off again before the next. */
export class Overlay {
  /** Each walker's shapes: standing, and then crouching. */
  readonly postures = new Map<number, readonly [Shape, Shape]>();
  private readonly covered = new Map<Body, BodyState & Partial<Details>>();
  /** The bodies that the last picture drew in another posture. */
  private reshaped = new Map<Body, Shape>();

  /** Leaves the bodies as the interpolator made them. */
  lift({ moved }: Changes): void {
    for (const [body, interpolated] of this.covered) {
      // Only players and vehicles are drawn with other details.
      (body.player || body.wheels.length > 0 ? place : placeState)(body, interpolated);
      moved.add(body);
    }
    this.covered.clear();
  }

  /** `newest` has the bodies of the events, which the picture may lack. */
  apply(forecast: Forecast, world: World, newest: World, changes: Changes): Predictions {
    const before = this.reshaped;
    this.reshaped = new Map();
    const predicted = new Set<Body>();
    for (const each of forecast.bodies) {
      const body = world.bodies.get(each.id);
      if (!body) continue;
      predicted.add(body);
      const rests = body.asleep && each.state.asleep && !body.player;
      if (rests && length(minus(body.position, each.state.position)) < SAME_PLACE_M) continue;
      this.cover(body, each);
      changes.moved.add(body);
    }
    for (const body of [...before.keys(), ...this.reshaped.keys()]) {
      const stays = world.bodies.get(body.id) === body && !changes.added.has(body);
      if (stays && before.get(body) !== this.reshaped.get(body)) changes.redefined.add(body);
    }

    const { events } = forecast;
    const predictedEvents = events.flatMap(({ type, tick, a: first, b: second, ...touch }): WorldEvent | [] => {
      const [a, b] = [newest.bodies.get(first), newest.bodies.get(second)];
      if (!a || !b) return [];
      const pair = { tick, a, b, ofView: false, predicted: true } as const;
      const collides = type === wire.EventType.collision_enter;
      return collides ? { type: "collision_enter", ...pair, ...touch } : { type: "trigger_enter", ...pair };
    });
    return { predictedTick: forecast.tick || undefined, predicted, predictedEvents, jumped: forecast.jumped };
  }

  private cover(body: Body, { share, state, look, crouching, wheels }: PredictedBody): void {
    // A spread here took a quarter of the time of draw().
    const { position, rotation, velocity, angularVelocity, asleep, shape } = body;
    this.covered.set(body, {
      position, rotation, velocity, angularVelocity, asleep, shape,
      look: body.look, crouching: body.crouching, wheels: body.wheels,
    });
    placeState(body, share < 1 ? interpolate(body, state, share) : state);
    if (share < 0.5) return;
    if (length(look) > 0) place(body, { look });
    if (wheels.length > 0 && wheels.length === body.wheels.length) {
      place(body, { wheels: body.wheels.map((wheel, i) => ({ ...wheel, ...wheels[i] })) });
    }
    const posture = this.postures.get(body.id)?.[crouching ? 1 : 0];
    if (!posture || crouching === body.crouching) return;
    place(body, { crouching, shape: posture });
    this.reshaped.set(body, posture);
  }
}
