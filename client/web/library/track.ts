// What the decoders of docs/reference/packed.md share.

import type { BitReader } from "./bits.js";
import { malformed } from "./error.js";
import { clamp } from "./motion.js";
import type { Quat, Vec3 } from "./world.js";

const MAX_GAP_TICKS = 128;
/** Motion is carried on for at most this many times as long as it was seen. */
export const MAX_STRETCH = 4;

export type Three = [number, number, number];
export type Four = [number, number, number, number];
export type Axis = 0 | 1 | 2 | 3;
export const XYZ = [0, 1, 2] as const;
export const XYZW = [0, 1, 2, 3] as const;

export interface Precision {
  readonly stepsPerMetre: number;
  readonly rotationSteps: number;
}

export const isValid = ({ stepsPerMetre, rotationSteps }: Precision): boolean =>
  stepsPerMetre >= 1 && stepsPerMetre <= 8192 && rotationSteps >= 64 && rotationSteps <= 16384;

/** The one nearer to zero, or zero if their signs differ. */
export const minmod = (a: number, b: number): number => clamp(a, Math.min(b, 0), Math.max(b, 0));

export interface Flags {
  /** The largest component of the rotation, which is not sent. */
  readonly axis: Axis;
  readonly negative: boolean;
  readonly asleep: boolean;
}

/** Those of a record that has none, given its predicted rotation. */
export function impliedFlags(q: Four): Flags {
  let axis: Axis = 0;
  for (const i of XYZW) if (Math.abs(q[i]) > Math.abs(q[axis])) axis = i;
  return { axis, negative: q[axis] < 0, asleep: false };
}

export const readFlags = (input: BitReader): Flags => ({
  axis: input.bits(2) as Axis, negative: input.bit() === 1, asleep: input.bit() === 1,
});

/** Sets the largest component from the other three. */
export function completeRotation(q: Four, { axis, negative }: Flags, rotationSteps: number): void {
  let square = rotationSteps * rotationSteps;
  for (const i of XYZW) if (i !== axis) square -= q[i] * q[i];
  if (square < 0) malformed("a packed rotation is longer than 1");
  q[axis] = (Math.round(Math.sqrt(square)) * (negative ? -1 : 1)) | 0;
}

/** What both ends remember of a body, to predict its next record. */
export abstract class Track {
  position: Three = [0, 0, 0];
  rotation: Four = [0, 0, 0, 0];
  asleep = true;
  tick = 0;
  /** The ticks between the last two records, or 0. */
  gap = 0;

  abstract read(input: BitReader, tick: number, precision: Precision): void;

  pose({ stepsPerMetre }: Precision): { position: Vec3; rotation: Quat } {
    const { position: p, rotation: q } = this;
    const size = Math.sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    return {
      position: [p[0] / stepsPerMetre, p[1] / stepsPerMetre, p[2] / stepsPerMetre],
      rotation: [q[0] / size, q[1] / size, q[2] / size, q[3] / size],
    };
  }

  /** The ticks since the last record, or 0 if the body's motion is to be forgotten. */
  protected gapTo(tick: number): number {
    return this.asleep || tick - this.tick > MAX_GAP_TICKS ? 0 : tick - this.tick;
  }

  protected moveOn(position: Three, rotation: Four, asleep: boolean, tick: number): void {
    this.gap = this.gapTo(tick);
    this.position = position;
    this.rotation = rotation;
    this.asleep = asleep;
    this.tick = tick;
  }
}
