// The server's engine as WebAssembly. client/prediction/wasm/exports.cpp is the other side of these calls, and
// client/cpp/library/predictor.hpp says what each does.

import { load } from "#load";
import * as wire from "#wire";
import { numbersIn } from "../generated/input.js";
import { malformed } from "./error.js";
import type { BodyState, Input, PredictionStats, Quat, Touch, Vec3, WheelState } from "./world.js";

interface Exports {
  readonly memory: WebAssembly.Memory;
  _initialize(): void;
  argument(size: number): number;
  version(): number;
  addGeometry(): void;
  forgetGeometry(id: number): void;
  reset(withGeometry: boolean): void;
  setRate(rate: number): void;
  receive(now: number): void;
  running(): number;
  confirm(type: number, a: number, b: number, tick: number): number;
  stamp(isPress: boolean, now: number): number;
  stampRepeat(now: number): number;
  draw(now: number): number;
  stats(): number;
}

export interface PredictedBody {
  readonly id: number;
  /** How much of it to draw, from 0 to 1. The rest is the interpolated pose. */
  readonly share: number;
  readonly state: BodyState;
  /** Zero for any but the player's own body. */
  readonly look: Vec3;
  readonly crouching: boolean;
  readonly wheels: readonly WheelState[];
}

export interface Forecast {
  /** 0 while nothing is predicted. */
  readonly tick: number;
  readonly jumped: boolean;
  readonly bodies: readonly PredictedBody[];
  readonly events: readonly ({ tick: number; type: wire.EventType; a: number; b: number } & Touch)[];
}

export const NO_FORECAST: Forecast = { tick: 0, jumped: false, bodies: [], events: [] };

/** Reads a result in the order in which it was written. */
class Numbers {
  private at = 1;

  constructor(private readonly values: Float64Array) {}

  number = (): number => this.values[this.at++] ?? 0;
  flag = (): boolean => this.number() !== 0;
  vector = (): Vec3 => [this.number(), this.number(), this.number()];
  rotation = (): Quat => [this.number(), this.number(), this.number(), this.number()];
  list = <T>(item: () => T): T[] => {
    const items: T[] = [];
    for (let left = this.number(); left > 0; left--) items.push(item());
    return items;
  };
}

/** By URL. Each player has an instance of its own. */
const modules = new Map<string, Promise<WebAssembly.Module>>();

function compiled(url: URL): Promise<WebAssembly.Module> {
  const module =
    modules.get(url.href) ??
    load(url)
      .then((bytes) => WebAssembly.compile(bytes))
      .catch((cause: unknown) => {
        modules.delete(url.href);
        throw new Error(`cannot load the predictor from ${url.href}: ${String(cause)}`);
      });
  modules.set(url.href, module);
  return module;
}

/** Any call may throw an ArbiterError for damaged data, after which it is of no use. */
export class Predictor {
  /** Browsers inflate geometry in their own time, but a compound needs its parts, so changes keep their order. */
  private geometry = Promise.resolve();
  private session = 0;

  private constructor(private readonly module: Exports) {}

  static async create(given: string | URL | undefined): Promise<Predictor> {
    const url = given ? new URL(given, import.meta.url) : new URL("./arbiter-predictor.wasm", import.meta.url);
    const fail = (text: number, size: number): never =>
      malformed(new TextDecoder().decode(new Uint8Array(module.memory.buffer, text >>> 0, size)));
    const instance = await WebAssembly.instantiate(await compiled(url), { arbiter: { fail } });
    const module = instance.exports as unknown as Exports;
    module._initialize();
    return new Predictor(module);
  }

  get version(): number {
    return this.module.version();
  }

  get running(): boolean {
    return this.module.running() !== 0;
  }

  addGeometry(inflating: Promise<Uint8Array>): Promise<void> {
    return this.inTurn(inflating, (bytes) => {
      this.pass(bytes);
      this.module.addGeometry();
    });
  }

  forgetGeometry(id: number): void {
    // Only an earlier addGeometry can fail, and its caller hears of that.
    this.inTurn(Promise.resolve(), () => this.module.forgetGeometry(id)).catch(() => undefined);
  }

  reset(withGeometry: boolean): void {
    if (withGeometry) this.session++;
    this.module.reset(withGeometry);
  }

  setRate(rate: number): void {
    this.module.setRate(rate);
  }

  receive(prediction: Uint8Array, now: number): void {
    this.pass(prediction);
    this.module.receive(now);
  }

  confirm(type: wire.EventType, a: number, b: number, tick: number): boolean {
    return this.module.confirm(type, a, b, tick) !== 0;
  }

  stamp(input: Input, isPress: boolean, now: number): number {
    this.passInput(input);
    return this.module.stamp(isPress, now) >>> 0;
  }

  stampRepeat(held: Input, now: number): number {
    this.passInput(held);
    return this.module.stampRepeat(now) >>> 0;
  }

  draw(now: number): Forecast {
    const { number, flag, vector, rotation, list } = this.result(this.module.draw(now));
    const state = (): BodyState => ({
      position: vector(),
      rotation: rotation(),
      velocity: vector(),
      angularVelocity: vector(),
      asleep: flag(),
    });
    const wheel = (): WheelState => ({
      compression: number(), steer: number(), roll: number(), slip: number(), grounded: flag(),
    });
    return {
      tick: number(),
      jumped: flag(),
      bodies: list(() => ({
        id: number(), share: number(), state: state(), look: vector(), crouching: flag(), wheels: list(wheel),
      })),
      events: list(() => ({
        tick: number(), type: number(), a: number(), b: number(),
        point: vector(), normal: vector(), depth: number(), speed: number(), impulse: number(),
      })),
    };
  }

  stats(): PredictionStats {
    const { number, flag } = this.result(this.module.stats());
    return {
      active: flag(),
      bodies: number(),
      leadTicks: number(),
      lastCorrection: number(),
      largestCorrection: number(),
      ticks: number(),
      corrections: number(),
      replays: number(),
      replayedTicks: number(),
      lateInputs: number(),
      bytes: number(),
    };
  }

  private inTurn<T>(ready: Promise<T>, change: (value: T) => void): Promise<void> {
    const { session } = this;
    return (this.geometry = Promise.all([ready, this.geometry]).then(([value]) => {
      if (session === this.session) change(value);
    }));
  }

  // Any call may grow the module's memory, which gives it a new buffer.

  private pass(bytes: Uint8Array): void {
    const at = this.module.argument(bytes.length) >>> 0;
    new Uint8Array(this.module.memory.buffer).set(bytes, at);
  }

  private passInput(input: Input): void {
    this.pass(new Uint8Array(Float64Array.from(numbersIn({ ...input, buttons: input.buttons >>> 0 })).buffer));
  }

  private result(at: number): Numbers {
    const { buffer } = this.module.memory;
    return new Numbers(new Float64Array(buffer, at >>> 0, new DataView(buffer).getFloat64(at >>> 0, true)));
  }
}
