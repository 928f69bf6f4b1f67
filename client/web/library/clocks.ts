// Times are in seconds, on any steady clock, and are passed in.

import { clamp } from "./motion.js";

const PING_SAMPLES = 8;
const PINGS_TO_SETTLE = 4;

interface Sample {
  readonly time: number;
  readonly tick: number;
  readonly roundTrip: number;
}

/**
 * The server's tick as a function of the client's time. Of the last few pings it trusts the quickest, which
 * had the least room to be lopsided.
 */
export class ServerClock {
  /** Ticks a second: 0 while paused. */
  rate = 0;
  private samples: Sample[] = [];
  private best: Sample = { time: 0, tick: 0, roundTrip: 0 };
  private restarted = 0;

  get roundTrip(): number {
    return this.best.roundTrip;
  }

  get settled(): boolean {
    return this.samples.length >= PINGS_TO_SETTLE;
  }

  /** A first guess, and a new pace. */
  restart(tick: number, rate: number, now: number): void {
    this.samples = [];
    this.best = { time: now - this.roundTrip / 2, tick, roundTrip: this.roundTrip };
    this.rate = rate;
    this.restarted = now;
  }

  addPing(sent: number, tick: number, now: number): void {
    if (sent < this.restarted) return;
    this.samples = [...this.samples.slice(1 - PING_SAMPLES), { time: (sent + now) / 2, tick, roundTrip: now - sent }];
    this.best = this.samples.reduce((best, sample) => (sample.roundTrip <= best.roundTrip ? sample : best));
  }

  tick(now: number): number {
    return this.best.tick + (now - this.best.time) * this.rate;
  }
}

const MAX_ARRIVALS = 256;
const ARRIVAL_MEMORY_S = 2;
/** This share of snapshots may come too late, and be bridged by extrapolation. */
const LATE_SHARE = 0.03;
/** Lateness past this is a stall. Waiting for it would cost more than it hides. */
const MAX_JITTER_S = 0.25;
const SAFETY_S = 0.004;
const CATCH_UP_S = 0.5; // The time constant.
const MAX_SPEED_CHANGE = 0.25;
const JUMP_BEYOND_S = 0.5;

/** The tick to draw: as new as it can be while the next snapshot nearly always comes in time. */
export class DrawClock {
  private arrivals: { time: number; neededFrom: number }[] = [];
  private tick = 0;
  private advanced: number | undefined;

  /** Forgets how late snapshots have been. */
  restart(): void {
    this.arrivals = [];
  }

  /** Shows this tick next, even if it is an earlier one. */
  jump(tick: number): void {
    this.restart();
    this.tick = tick;
    this.advanced = undefined;
  }

  /** A snapshot came, which follows the one of tick `neededFrom`. */
  addArrival(neededFrom: number, now: number): void {
    this.arrivals = this.arrivals.slice(1 - MAX_ARRIVALS).filter(({ time }) => now - time <= ARRIVAL_MEMORY_S);
    this.arrivals.push({ time: now, neededFrom });
  }

  /** It stays between the limits, and changes its delay by changing its speed a little. */
  advance(rate: number, least: number, most: number, now: number): number {
    const elapsed = now - (this.advanced ?? now);
    this.advanced = now;
    // A pause takes back what was extrapolated past it.
    if (rate === 0) return (this.tick = most);

    let next = this.tick + elapsed * rate;
    if (this.arrivals.length > 0) {
      const behind = this.target(rate, now) - next;
      const limit = MAX_SPEED_CHANGE * elapsed * rate;
      next += behind > JUMP_BEYOND_S * rate ? behind : clamp(behind * Math.min(elapsed / CATCH_UP_S, 1), -limit, limit);
    }
    return (this.tick = Math.max(this.tick, least, Math.min(next, most)));
  }

  private target(rate: number, now: number): number {
    // For each snapshot: what would be drawn now, had it come just as it was needed.
    const ticks = this.arrivals.map(({ time, neededFrom }) => neededFrom + (now - time) * rate).sort((a, b) => a - b);
    const late = ticks[Math.floor(LATE_SHARE * ticks.length)] ?? 0;
    return Math.max(late, Math.max(...ticks) - MAX_JITTER_S * rate) - SAFETY_S * rate;
  }
}
