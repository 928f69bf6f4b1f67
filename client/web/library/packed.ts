// The decoder of docs/reference/packed.md. `| 0` wraps to 32 bits, as the server's integers do.

import { EventType } from "#wire";
import { type BitReader, signed } from "./bits.js";
import { malformed } from "./error.js";
import { completeRotation, type Four, impliedFlags, MAX_STRETCH, minmod, type Precision } from "./track.js";
import { type Axis, readFlags, type Three, Track, XYZ, XYZW } from "./track.js";
import type { Touch, Vec3 } from "./world.js";

const FLAGS_FOLLOW = 63;
const MAX_ORDER = 16;

const orderAfter = (codes: Three): number =>
  Math.min(31 - Math.clz32(Math.floor((codes[0] + codes[1] + codes[2]) / 8) + 1), MAX_ORDER);

export class PackedTrack extends Track {
  private readonly travel: Three = [0, 0, 0];
  private readonly acceleration: Three = [0, 0, 0];
  private readonly steady: Three = [0, 0, 0];
  private readonly turn: Four = [0, 0, 0, 0];
  private positionOrder = 0;
  private rotationOrder = 0;

  read(input: BitReader, tick: number, { rotationSteps }: Precision): void {
    const gap = this.gapTo(tick);
    if (gap === 0) {
      this.positionOrder = this.rotationOrder = 0;
      for (const motion of [this.travel, this.acceleration, this.steady, this.turn]) motion.fill(0);
    }
    const [p, q] = this.predict(gap, rotationSteps);

    let flags = impliedFlags(q);
    let first = input.number(this.positionOrder);
    if (first === FLAGS_FOLLOW) {
      flags = readFlags(input);
      first = input.number(this.positionOrder);
    }

    const dp: Three = [first, input.number(this.positionOrder), input.number(this.positionOrder)];
    const dq: Three = [0, 0, 0];
    for (const i of XYZ) {
      const other = (i < flags.axis ? i : i + 1) as Axis;
      dq[i] = input.number(this.rotationOrder);
      p[i] = (p[i] + signed(dp[i])) | 0;
      q[other] = (q[other] + signed(dq[i])) | 0;
    }
    completeRotation(q, flags, rotationSteps);

    if (gap !== 0) {
      this.learn(p, q, gap);
      this.positionOrder = orderAfter(dp);
      this.rotationOrder = orderAfter(dq);
    }
    this.moveOn(p, q, flags.asleep, tick);
  }

  private predict(gap: number, rotationSteps: number): [Three, Four] {
    const p: Three = [...this.position];
    const q: Four = [...this.rotation];
    if (gap !== 0 && gap === this.gap) {
      for (const i of XYZ) p[i] = (p[i] + this.travel[i] + this.steady[i]) | 0;
      // A steady spin follows a great circle, not a line.
      const bend = this.turn.reduce((sum, d) => sum + d * d, 0);
      const one = rotationSteps * rotationSteps;
      for (const i of XYZW) {
        const inward = Math.floor((bend * Math.abs(q[i]) + (one >> 1)) / one);
        q[i] += this.turn[i] - (q[i] < 0 ? -inward : inward);
      }
    } else if (gap !== 0 && gap <= MAX_STRETCH * this.gap) {
      for (const i of XYZ) p[i] = (p[i] + Math.trunc((this.travel[i] * gap) / this.gap)) | 0;
      for (const i of XYZW) q[i] += Math.trunc((this.turn[i] * gap) / this.gap);
    }
    return [p, q];
  }

  private learn(p: Three, q: Four, gap: number): void {
    for (const i of XYZ) {
      const travel = (p[i] - this.position[i]) | 0;
      const acceleration = gap === this.gap ? (travel - this.travel[i]) | 0 : 0;
      this.steady[i] = minmod(acceleration, this.acceleration[i]);
      this.acceleration[i] = acceleration;
      this.travel[i] = travel;
    }
    for (const i of XYZW) this.turn[i] = q[i] - this.rotation[i];
  }
}

/** Of the gaps between a list's runs, and of the runs' lengths. */
export interface Orders {
  readonly skip: number;
  readonly run: number;
  note?(skip: number, more: number): void;
}

const FIXED_ORDERS: Orders = { skip: 0, run: 1 };

/** Calls `readRecord` for each body in the stream, which must read it with that body's track. */
export function readBodies(input: BitReader, readRecord: (id: number) => void, orders = FIXED_ORDERS): void {
  let id = 1;
  for (let left = input.number(6); left > 0; id++) {
    const skip = input.number(orders.skip);
    const run = input.number(orders.run) + 1;
    orders.note?.(skip, run - 1);
    id += skip;
    if (run > left) malformed("a packed run is too long");
    for (const end = id + run; id < end; id++) readRecord(id);
    left -= run;
  }
}

export interface PackedEvent {
  tick: number;
  type: number;
  ofView: boolean;
  a: number;
  b: number;
  touch?: Touch;
}

const float = new DataView(new ArrayBuffer(4));

function readTouch(input: BitReader, { stepsPerMetre }: Precision): Touch {
  const vector = (component: () => number): Vec3 => [component(), component(), component()];
  const topHalfOfFloat = (): number => {
    float.setUint16(0, input.bits(16));
    return float.getFloat32(0);
  };
  return {
    point: vector(() => signed(input.number(14)) / stepsPerMetre),
    normal: vector(() => (input.bits(8) - 127) / 127),
    depth: topHalfOfFloat(),
    speed: topHalfOfFloat(),
    impulse: topHalfOfFloat(),
  };
}

export function readEvents(input: BitReader, snapshotTick: number, precision: Precision): PackedEvent[] {
  const events: PackedEvent[] = [];
  const count = input.number(6);
  let tick = snapshotTick - input.number(0);
  while (events.length < count) {
    tick += input.number(0);
    const type = input.bits(4);
    const event: PackedEvent = { tick, type, ofView: input.bit() === 1, a: input.number(9), b: input.number(9) };
    const name = EventType[type];
    if (name === "collision_enter" || name === "collision_stay") event.touch = readTouch(input, precision);
    events.push(event);
  }
  return events;
}
