import { completeInput, numbersIn } from "../generated/input.js";
import { Connection, now } from "./connection.js";
import { ArbiterError } from "./error.js";
import { checkFilters } from "./event_filter.js";
import type { ClientEvents, ControllerEvents } from "./events.js";
import type { ControllerOptions, Options, PlayerOptions, Settings } from "./options.js";
import { Predictor } from "./predictor.js";
import { Session } from "./session.js";
import type { OpenStep, Result, Spelt, Step } from "./steps.js";
import type { Body, Input, Picture, PredictionStats, Status, Vec3, World } from "./world.js";

const MAX_TELL_BYTES = 2048;

/** What every role can do. */
export class Client<Events = ClientEvents, Steps extends object = OpenStep> {
  /** @internal */
  protected readonly session: Session;

  /** @internal */
  constructor(private readonly connection: Connection) {
    this.session = connection.session;
  }

  /** The newest state that the server has sent. To show it, use `draw`. */
  get world(): World {
    return this.session.replica.world;
  }

  get status(): Status {
    return this.session.status;
  }

  /** False while the client is reconnecting, and once it is closed. */
  get connected(): boolean {
    return this.session.state === "joined";
  }

  /** Empty for the main room. */
  get room(): string {
    return this.session.room;
  }

  /** The name of the room's scene, in its game's `scenes` folder. Empty for `scene.json`. */
  get scene(): string {
    return this.session.scene;
  }

  get tickRate(): number {
    return this.session.tickRate;
  }

  /** The tick that the server is at now, with a fraction. */
  get serverTick(): number {
    return this.session.clock.tick(now());
  }

  /** The shortest of the last few, in milliseconds. */
  get roundTripMs(): number {
    return this.session.clock.roundTrip * 1000;
  }

  get bytesReceived(): number {
    return this.connection.bytesReceived;
  }

  /** Returns a function that stops listening. Listeners that are added straight after joining miss nothing. */
  on<Type extends keyof Events>(type: Type, listener: (value: Events[Type]) => unknown): () => void {
    return this.session.emitter.on(type, listener);
  }

  /** Call it once a frame. Others' bodies are interpolated, and a player's own are predicted or extrapolated. */
  draw(): Picture {
    return this.session.draw(now());
  }

  /** Sends one step, or a batch that applies whole or not at all. `world` shows it when the result comes. */
  send<const S extends Steps>(step: S & Spelt<S>): Promise<Result<S>>;
  send<const S extends readonly Steps[]>(batch: S & Spelt<S>): Promise<{ [I in keyof S]: Result<S[I]> }>;
  async send(steps: object): Promise<unknown> {
    const caller = new Error();
    try {
      const results = await this.session.request(Array.isArray(steps) ? (steps as object[]) : [steps]);
      return Array.isArray(steps) ? results : results[0];
    } catch (error) {
      throw error instanceof ArbiterError && error.reason === "refused" ? error.withStackOf(caller) : error;
    }
  }

  /** Waits on the room's clock, so it stops while the room is paused and keeps pace with lockstep. */
  wait(seconds: number): Promise<void> {
    return this.session.until(this.world.tick + Math.round(seconds * this.tickRate));
  }

  /** Gives the round trip in milliseconds. By then the server has all that this client sent before. */
  async ping(): Promise<number> {
    return (await this.session.ping()) * 1000;
  }

  /** As the options `addedLatencyMs` and `addedJitterMs`. */
  setAddedLatency(addedLatencyMs: number, addedJitterMs = 0): void {
    Object.assign(this.session.settings, checkedLink({ addedLatencyMs, addedJitterMs }));
  }

  /** Leaves for good. */
  close(): void {
    this.session.leave();
  }
}

export class Spectator<Events = ClientEvents, Steps extends object = OpenStep> extends Client<Events, Steps> {
  /** Limits `world` to what is near a point, by default within the scene's interest radius. */
  setView(center: Vec3 | undefined, radius = 0): void {
    requireFinite("the view", [...(center ?? []), radius]);
    if (radius < 0) throw new RangeError("the view's radius is negative");
    this.session.setView(center, radius);
  }
}

export class Player extends Client {
  get name(): string {
    return this.session.settings.name ?? "";
  }

  /** Its body in `world`. It has none in a recording, nor in a paused room until the next tick. */
  get body(): Body | undefined {
    return this.session.body;
  }

  /** The vehicle in `world` that its input steers: one that it `drives`, or its own body if its control is `drive`. */
  get vehicle(): Body | undefined {
    return this.session.driven ?? (this.body?.control === "drive" ? this.body : undefined);
  }

  /** Undefined unless it was made with `predict`. */
  get prediction(): PredictionStats | undefined {
    return this.session.prediction;
  }

  /** Lets another page or program take over this player. It is a secret, and may change on a `reconnect`. */
  get resumeToken(): string {
    return this.session.resumeToken;
  }

  /** Says all that the player holds: what is left out is released. It may be called every frame. */
  setInput(input: Partial<Input>): void {
    const complete = completeInput(input);
    requireFinite("an input", numbersIn(complete));
    this.session.setInput(complete);
  }

  /**
   * Gives the rules any JSON value of up to 2,048 bytes, at most 20 times a second. The promise tells of a
   * refusal, and is safe to ignore.
   */
  tell(data: unknown): Promise<void> {
    const sent = (async () => {
      if (new TextEncoder().encode(JSON.stringify(data)).length > MAX_TELL_BYTES) {
        throw new ArbiterError("refused", `tell: data is longer than ${MAX_TELL_BYTES} bytes`);
      }
      await this.session.request([{ tell: { data } }]);
    })();
    sent.catch(() => undefined);
    return sent;
  }
}

export class Controller extends Spectator<ControllerEvents, Step> {
  /** Each player's name, and what it holds. */
  get players(): ReadonlyMap<string, Input> {
    return this.session.roster.players;
  }

  /** From 0 up to 1. The numbers follow from the server's `--seed` and the room's name. */
  random(): number {
    return this.session.random();
  }

  /** Calls back on hearing the tick that is so many from this one. Returns a function that cancels it. */
  after(ticks: number, callback: () => unknown): () => void {
    return this.session.timers.add(ticks, false, () => this.session.emitter.call("after", callback));
  }

  /** The same, again and again. */
  every(ticks: number, callback: () => unknown): () => void {
    return this.session.timers.add(ticks, true, () => this.session.emitter.call("every", callback));
  }

  /** @internal */
  reportFault(text: string): boolean {
    return this.session.reportFault(text);
  }
}

/** What the default export of a game's `rules.js` is called with, once for each room. */
export type Game = Controller;

/** The server disconnects a client that sends a NaN or an infinity. */
function requireFinite(what: string, numbers: number[]): void {
  if (!numbers.every((x) => Number.isFinite(Math.fround(x)))) throw new RangeError(`${what} is not finite`);
}

function checkedLink<Link extends Options>(options: Link): Link {
  const added = [options.addedLatencyMs ?? 0, options.addedJitterMs ?? 0];
  if (!added.every((ms) => ms >= 0 && ms < Infinity)) throw new RangeError("added latency must be 0 or more");
  return options;
}

type Role<C> = new (connection: Connection) => C;

function join<C>(Role: Role<C>, address: string, settings: Settings, predictor?: Predictor): Promise<C> {
  return new Promise((resolve, reject) => {
    const started = (error?: ArbiterError): void => {
      if (error) reject(error);
      else resolve(new Role(connection));
      setTimeout(() => session.emitter.release());
    };
    if (settings.events) checkFilters(settings.events);
    const session = new Session(checkedLink(settings), started, predictor);
    const connection = new Connection(address, session);
  });
}

/** Joins as a spectator. An address is HOST:PORT, tls://HOST:PORT, or a ws:// or wss:// URL. */
export function watch(address: string, options: Options = {}): Promise<Spectator> {
  return join(Spectator, address, { ...options, role: "spectator" });
}

/** Joins as a player. */
export async function play(address: string, options: PlayerOptions = {}): Promise<Player> {
  if (!options.predict) return join(Player, address, { ...options, role: "player" });
  const predictor = await Predictor.create(options.predictorUrl);
  return join(Player, address, { ...options, geometry: true, role: "player" }, predictor);
}

/** Joins as a controller, which holds a game's rules. */
export function control(address: string, options: ControllerOptions): Promise<Controller> {
  return join(Controller, address, { encoding: "plain", geometry: false, ...options, role: "controller" });
}
