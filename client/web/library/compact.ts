// The compact encoding of docs/reference/packed.md. schema/compact_bodies.cpp gives the reasons for its steps.

import { CODE_LENGTHS } from "../generated/compact_codes.js";
import { type BitReader, signed } from "./bits.js";
import { malformed } from "./error.js";
import { clamp } from "./motion.js";
import type { Orders } from "./packed.js";
import { PrefixCode } from "./prefix_code.js";
import { completeRotation, type Four, impliedFlags, MAX_STRETCH, minmod, type Precision } from "./track.js";
import { readFlags, Track } from "./track.js";

/** Predictions are in sixteenths of a step. */
const STEP = 16;
const MAX_REMEMBERED = 8191;
const ROUNDING_JERK = 40;
const ROUNDING_PAIR_JERK = 48;
const MAX_CALM = 5;
const WEIGHTS = [[], [-8, 3], [-10, 13, 12], [-19, 13, 21, 13], [-26, 11, 23, 16, 7], [-49, -6, 25, 37, 32, 18]];

/** The first code of each kind. */
const FIRST = { fresh: 0, still: 1, irregular: 2, calmPartlyStill: 3, calm: 5, rough: 8, struck: 15, topDigits: 21 };
/** A symbol below this is three residuals of two bits. From there it gives the width of the largest. */
const WIDE = 64;
const LEAST_WIDTH = 3;
const FLAGS_FOLLOW = 94;

const codes: PrefixCode[] = [];
const readSymbol = (input: BitReader, code: number): number =>
  (codes[code] ??= new PrefixCode(CODE_LENGTHS[code] ?? "")).read(input);

const widthOf = (value: number): number => 32 - Math.clz32(value);

/** One of a pose's seven numbers. `| 0` wraps to 32 bits, as the server's integers do. */
class Component {
  value = 0;
  /** Over the last gap. */
  change = 0;
  /** How far it would go in this gap with no force on the body. */
  coasting = 0;
  /** The last accelerations, newest first. */
  readonly history = new Int16Array(MAX_CALM + 1);

  // Of the record that is being read.
  guess = 0;
  leansUp = false;
  /** -1 if it has not moved. */
  doubt = 0;

  after(change: number): number {
    return (this.value + Math.floor((change + STEP / 2) / STEP)) | 0;
  }

  /** For how many records its acceleration has changed by no more than rounding explains. */
  calm(): number {
    for (let age = 0; age < MAX_CALM; age++) {
      const pair = age < 2 ? 0 : this.past(age - 2) + this.past(age - 1) - this.past(age) - this.past(age + 1);
      const jerk = this.past(age) - this.past(age + 1);
      if (Math.abs(jerk) > ROUNDING_JERK || Math.abs(pair) > ROUNDING_PAIR_JERK) return age;
    }
    return MAX_CALM;
  }

  /** Returns the error that this way of guessing has made lately, or 0 if the triple is calm. */
  predict(calm: number, gap: number): number {
    const change = this.coasting + (calm > 0 ? this.calmAcceleration(calm) : this.roughAcceleration(0));
    const fraction = ((change + STEP / 2) & (STEP - 1)) - STEP / 2;
    const error = calm > 0 ? 0 : this.roughError(0) + this.roughError(1);
    const isStill = gap !== 0 && this.change === 0 && this.history.every((acceleration) => acceleration === 0);
    this.guess = this.after(change);
    this.leansUp = fraction > 0;
    this.doubt = isStill ? -1 : calm > 0 ? Math.abs(fraction) : error;
    return error;
  }

  /** Takes the guess, once it has been corrected. */
  remember(gap: number, isRegular: boolean): void {
    this.change = gap === 0 ? 0 : (this.guess - this.value) | 0;
    this.value = this.guess;
    if (!isRegular) return;
    this.history.copyWithin(1, 0);
    this.history[0] = clamp(this.change * STEP - this.coasting, -MAX_REMEMBERED, MAX_REMEMBERED);
  }

  private past(age: number): number {
    return this.history[age] ?? 0;
  }

  private calmAcceleration(calm: number): number {
    const mean = (this.past(0) + this.past(1)) >> 1;
    const trend = mean - clamp(mean, -STEP, STEP);
    const weights: number[] = WEIGHTS[calm] ?? [];
    return trend + (weights.reduce((sum, weight, age) => sum + weight * (this.past(age) - trend), 32) >> 6);
  }

  private roughAcceleration(age: number): number {
    return minmod(this.past(age), this.past(age + 1));
  }

  private roughError(age: number): number {
    return Math.abs(this.past(age) - this.roughAcceleration(age + 1));
  }
}

/** What a track expects of a position, or of the three components of a rotation that are sent. */
interface Forecast {
  /** The most doubtful first. */
  readonly components: readonly Component[];
  readonly code: number;
  /** Of the last components: those that are expected to stay still beside a wide one. */
  readonly stillCount: number;
  readonly roughness: number;
}

function forecast(triple: readonly Component[], gap: number, isRegular: boolean, impact: number): Forecast {
  const calm = triple.reduce((least, each) => Math.min(least, each.calm()), MAX_CALM);
  const errors = triple.reduce((sum, each) => sum + each.predict(calm, gap), 0);
  const roughness = widthOf(errors / (2 * STEP));
  const still = triple.reduce((count, { doubt }) => count + Number(doubt < 0), 0);
  const isStruck = impact > roughness && still < 3;
  const choose = (): number => {
    if (gap === 0) return FIRST.fresh;
    if (isStruck) return FIRST.struck + Math.min(impact, 6) - 1;
    if (still === 3) return FIRST.still;
    if (!isRegular) return FIRST.irregular;
    if (calm === 0) return FIRST.rough + clamp(roughness, 2, 8) - 2;
    return still > 0 ? FIRST.calmPartlyStill + still - 1 : FIRST.calm + ((calm - 1) >> 1);
  };
  const components = [...triple].sort((a, b) => b.doubt - a.doubt);
  return { components, code: choose(), stillCount: isStruck ? 0 : still % 3, roughness };
}

/** Corrects the guesses, by the rest of a triple that began with this symbol. Returns how hard the body was struck. */
function readTriple(input: BitReader, { components, stillCount, roughness }: Forecast, symbol: number): number {
  if (symbol === FLAGS_FOLLOW) malformed("a compact record has flags out of place");
  const width = symbol < WIDE ? 0 : symbol - WIDE + LEAST_WIDTH;
  const digits = width === 0 ? symbol : readSymbol(input, FIRST.topDigits + stillCount);
  components.forEach((component, k) => {
    let residual = (digits >> (4 - 2 * k)) & 3;
    const staysNarrow = k + stillCount >= 3 && residual === 0;
    if (width !== 0) residual = staysNarrow ? input.number(0) : (residual << (width - 2)) | input.bits(width - 2);
    component.guess = (component.guess + (component.leansUp ? -signed(residual) : signed(residual))) | 0;
  });
  return width !== 0 && (roughness === 0 || width - LEAST_WIDTH > roughness) ? width - 2 : 0;
}

export class CompactTrack extends Track {
  private readonly p = [new Component(), new Component(), new Component()] as const;
  private readonly q = [new Component(), new Component(), new Component(), new Component()] as const;
  private readonly all = [...this.p, ...this.q];

  read(input: BitReader, tick: number, { rotationSteps }: Precision): void {
    const { p, q } = this;
    const gap = this.gapTo(tick);
    const isRegular = gap !== 0 && gap === this.gap;
    this.coast(gap, isRegular, rotationSteps);

    let flags = impliedFlags(q.map((each) => each.after(each.coasting)) as Four);
    const ofPosition = forecast(p, gap, isRegular, 0);
    let symbol = readSymbol(input, ofPosition.code);
    if (symbol === FLAGS_FOLLOW) {
      flags = readFlags(input);
      symbol = readSymbol(input, ofPosition.code);
    }
    const impact = readTriple(input, ofPosition, symbol);
    const ofRotation = forecast(q.filter((_, i) => i !== flags.axis), gap, isRegular, impact);
    readTriple(input, ofRotation, readSymbol(input, ofRotation.code));

    const rotation: Four = [q[0].guess, q[1].guess, q[2].guess, q[3].guess];
    completeRotation(rotation, flags, rotationSteps);
    q[flags.axis].guess = rotation[flags.axis];
    for (const each of this.all) each.remember(gap, isRegular);
    this.moveOn([p[0].value, p[1].value, p[2].value], rotation, flags.asleep, tick);
  }

  private coast(gap: number, isRegular: boolean, rotationSteps: number): void {
    const carriesOn = gap !== 0 && gap <= MAX_STRETCH * this.gap;
    for (const each of this.all) {
      each.coasting = carriesOn ? Math.trunc((each.change * STEP * gap) / this.gap) : 0;
      if (!isRegular) each.history.fill(0);
    }
    if (!isRegular) return;
    const bend = this.q.reduce((sum, { change }) => sum + change * change, 0);
    for (const each of this.q) each.coasting -= Math.trunc((bend * each.value * STEP) / rotationSteps ** 2);
  }
}

/** Each follows the mean of its last eight or so numbers. */
export class AdaptiveOrders implements Orders {
  skip = 0;
  run = 0;
  private skips = 8;
  private runs = 8;

  note(skip: number, more: number): void {
    this.skips += Math.min(skip, 0xffff) - (this.skips >> 3);
    this.runs += Math.min(more, 0xffff) - (this.runs >> 3);
    this.skip = widthOf(this.skips >> 4);
    this.run = widthOf(this.runs >> 4);
  }
}
