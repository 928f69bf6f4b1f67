import type { ServerClock } from "./clocks.js";
import { rolledOn } from "./details.js";
import { coastingTime, extrapolate, length, minus, plus, rotated, rotationBetween, ZERO } from "./motion.js";
import type { Body, BodyState, Vec3, Wheel } from "./world.js";

const CORRECTION_FADE_S = 0.08; // The time constant.
/** A larger error is a teleport, and is not smoothed. */
const MAX_CORRECTION_M = 3;

/** A player's own body, or the vehicle that it drives, which is drawn in the server's present. */
export class OwnBody {
  // Error smoothing: the drawn pose less the correct one, at the time `corrected`. It decays to nothing.
  private shift: Vec3 = ZERO;
  private turn: Vec3 = ZERO;

  /** `sent` is a copy of the body as the snapshot of `tick` had it. */
  constructor(
    readonly sent: Body,
    private readonly tick: number,
    private readonly corrected: number,
    private readonly server: ServerClock,
    private readonly tickRate: number,
  ) {}

  /** Starts from where the same body's last snapshot would be drawn now. */
  continueFrom(before: OwnBody): void {
    if (this.server.rate === 0) return;
    const [drawn, right] = [before.state(this.corrected), this.state(this.corrected)];
    const shift = minus(drawn.position, right.position);
    if (length(shift) > MAX_CORRECTION_M) return;
    this.shift = shift;
    this.turn = rotationBetween(right.rotation, drawn.rotation);
  }

  state(now: number): BodyState {
    const { position, rotation, velocity, angularVelocity, asleep } = extrapolate(this.sent, this.secondsAhead(now));
    // The snapshot that a room pauses on may come before the news of the pause.
    const left = this.server.rate === 0 ? 0 : Math.exp((this.corrected - now) / CORRECTION_FADE_S);
    return {
      position: plus(position, this.shift, left),
      rotation: rotated(rotation, this.turn, left),
      velocity,
      angularVelocity,
      asleep,
    };
  }

  wheels(now: number): readonly Wheel[] {
    return rolledOn(this.sent, this.secondsAhead(now));
  }

  private secondsAhead(now: number): number {
    return this.server.rate === 0 ? 0 : coastingTime(this.server.tick(now) - this.tick, this.tickRate);
  }
}
