// The records of players and of vehicles in docs/reference/packed.md. They depend on no earlier record.

import { type BitReader, signed } from "./bits.js";
import { toControl } from "./decode.js";
import { malformed } from "./error.js";
import { length, scaled, ZERO } from "./motion.js";
import type { Precision } from "./track.js";
import type { PlayerState, Vec3, WheelState } from "./world.js";

const MAX_WHEELS = 32;

/** An octahedral map, with y as its pole. */
function readDirection(input: BitReader): Vec3 {
  const [x, z] = [(input.bits(12) - 2047) / 2047, (input.bits(12) - 2047) / 2047];
  const y = 1 - Math.abs(x) - Math.abs(z);
  const folded = (own: number, other: number): number => (1 - Math.abs(other)) * (own < 0 ? -1 : 1);
  const direction: Vec3 = y < 0 ? [folded(x, z), y, folded(z, x)] : [x, y, z];
  return scaled(direction, 1 / length(direction));
}

export function readPlayer(input: BitReader): PlayerState {
  return {
    look: input.bit() === 1 ? readDirection(input) : ZERO,
    crouching: input.bit() === 1,
    control: toControl(input.number(1)),
    drives: input.number(0) || undefined,
  };
}

export function readWheels(input: BitReader, { stepsPerMetre }: Precision): WheelState[] {
  const count = input.number(2);
  if (count > MAX_WHEELS) malformed("a packed vehicle has too many wheels");
  return Array.from({ length: count }, () => ({
    compression: signed(input.number(3)) / stepsPerMetre,
    steer: input.bit() === 1 ? (signed(input.bits(10)) * 2 * Math.PI) / 1024 : 0,
    roll: (input.bits(8) * 2 * Math.PI) / 256,
    slip: Math.min(input.number(0), 15) / 15,
    grounded: input.bit() === 1,
  }));
}
