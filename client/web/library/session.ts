import { ByteBuffer } from "flatbuffers";
import * as wire from "#wire";
import { ServerClock } from "./clocks.js";
import { list, member, toShape, toStatus } from "./decode.js";
import { Emitter } from "./emitter.js";
import * as encode from "./encode.js";
import { ArbiterError, malformed } from "./error.js";
import { MessageReader } from "./framing.js";
import { GeometryAssembler } from "./geometry.js";
import { InputQueue, type Sight, sightAt, type StampedInput } from "./input_queue.js";
import { Interpolator } from "./interpolator.js";
import type { Settings } from "./options.js";
import { Overlay } from "./overlay.js";
import { Pending } from "./pending.js";
import { type Forecast, NO_FORECAST, type Predictor } from "./predictor.js";
import { seededRandom } from "./random.js";
import { Replica } from "./replica.js";
import { Roster } from "./roster.js";
import { Timers } from "./timers.js";
import { TurnQueue } from "./turn_queue.js";
import type { Body, Input, Picture, PredictionStats, Status, Vec3 } from "./world.js";
import type { Delta } from "./world_table.js";

const FIRST_PINGS_EVERY_S = 0.1;
const PING_EVERY_S = 1;
/** Keeps a view that follows the pointer under the server's limit on messages. */
const MIN_VIEW_INTERVAL_S = 0.004;
const MAX_UNANSWERED_REQUESTS = 65536;
/** As many as the server takes. */
const MAX_SEEN_BODIES = 64;

const isRate = (rate: number): boolean => rate > 0 && rate < Infinity;

/** Undefined if it is unspecified, or newer than this library. */
const nameOf = (reason: wire.Reason): string | undefined =>
  reason === wire.Reason.unspecified ? undefined : wire.Reason[reason];

/** One client's side of the protocol, over as many connections as it takes. It has no socket or clock. */
export class Session {
  readonly emitter = new Emitter();
  readonly roster = new Roster(this.emitter);
  readonly timers = new Timers();
  readonly clock = new ServerClock();
  readonly replica = new Replica(
    new GeometryAssembler(
      (error) => this.reject(error),
      (bytes) => this.predictor?.addGeometry(bytes),
    ),
  );
  /** `dismissed`: the server has closed this connection, but another may resume the session. */
  state: "offline" | "greeting" | "joined" | "dismissed" | "ended" = "offline";
  /** Why it is dismissed or ended. */
  goodbye = new ArbiterError("unspecified", "");
  status: Status = {
    paused: false, speed: 1, recording: undefined, draining: false, meanTickMs: 0, maxTickMs: 0, lateTicks: 0,
  };
  tickRate = 60;
  resumeToken: string;
  room = "";
  scene = "";
  random = seededRandom(0);
  /** Called when there may be more to `send`, other than in reply to `receive`. */
  onOutput = (): void => undefined;

  private greeted = false;
  private reader = new MessageReader();
  /** For rules that the server started. */
  private turns: TurnQueue<wire.ToClient> | undefined;
  private outbox: encode.Bytes[] = [];
  /** A recording makes spectators of its players. */
  private spectating = false;
  private bodyId = 0;
  private applied = 0; // Sequences of snapshots.
  private acknowledged = 0;
  /** Made by the first `draw`, so that a client that never draws keeps no second world. */
  private interpolator: Interpolator | undefined;
  private readonly overlay = new Overlay();
  private drawn: Sight | undefined;
  private readonly inputs = new InputQueue();
  private view: { bytes: encode.Bytes; sent: boolean } | undefined;
  private nextView = 0;
  private readonly requests: encode.Bytes[] = [];
  private lastRequest = 0;
  private nextPing = 0;
  private lastPingUs = 0;
  private pingWanted = false;
  private readonly replies = new Pending<unknown[]>();
  private readonly pongs = new Pending<number>();
  private readonly ticks = new Pending<undefined>();

  /** `started` is called when the world has come, or with the reason why it will not. */
  constructor(
    readonly settings: Settings,
    private started: ((error?: ArbiterError) => void) | undefined,
    private readonly predictor?: Predictor,
  ) {
    this.resumeToken = settings.resumeToken ?? "";
  }

  get body(): Body | undefined {
    return this.replica.world.bodies.get(this.bodyId);
  }

  /** The vehicle that its input steers in place of its own body. */
  get driven(): Body | undefined {
    return this.replica.world.bodies.get(this.body?.drives ?? 0);
  }

  get prediction(): PredictionStats | undefined {
    return this.predictor?.stats();
  }

  /** On this connection. */
  get welcomed(): boolean {
    return this.greeted && (this.state === "joined" || this.state === "dismissed");
  }

  /** Whether the server started this program, and waits for it at each tick. */
  get inStep(): boolean {
    return this.turns !== undefined;
  }

  /** Whether `send` has held something back for later. */
  get rateLimited(): boolean {
    return this.state === "joined" && (this.inputs.waiting || this.view?.sent === false);
  }

  // For whatever carries the bytes:

  connected(): void {
    if (this.state === "ended") return;
    this.state = "greeting";
    this.greeted = false;
    this.reader = new MessageReader();
    this.acknowledged = this.applied;
    this.nextPing = this.nextView = 0;
    this.outbox = [encode.hello(this.settings, this.resumeToken, this.applied, this.predictor?.version)];
    this.onOutput();
  }

  disconnected(error: ArbiterError): void {
    const { welcomed } = this;
    if (this.state !== "ended") this.state = "offline";
    if (!welcomed) return;
    for (const pending of [this.replies, this.pongs]) pending.settleUpTo(Infinity, error);
    this.warnUnlessHeard("disconnect", `${error.message}; dialling again`);
    this.emitter.emit("disconnect", error);
  }

  /** The next bytes from the server, split anywhere. If they are not valid, the session ends. */
  receive(bytes: Uint8Array, now: number): void {
    try {
      for (const message of this.reader.feed(bytes)) {
        if (this.state !== "greeting" && this.state !== "joined") return;
        this.take(wire.ToClient.getSizePrefixedRootAsToClient(new ByteBuffer(message)), now);
      }
    } catch (error) {
      this.reject(error);
    }
  }

  /** All that should be sent now. Call it after `receive`, and at least ten times a second. */
  send(now: number): encode.Bytes[] {
    const out = this.outbox.splice(0);
    if (this.state !== "joined" || this.turns?.busy) return out;
    if (this.acknowledged !== this.applied) out.push(encode.ack((this.acknowledged = this.applied)));
    out.push(...this.dueInputs(now).map(encode.input));
    if (this.view?.sent === false && (now >= this.nextView || this.pingWanted)) {
      this.nextView = now + MIN_VIEW_INTERVAL_S;
      this.view.sent = true;
      out.push(this.view.bytes);
    }
    for (const request of this.requests.splice(0)) out.push(request);
    if (now >= this.nextPing || this.pingWanted) {
      this.nextPing = now + (this.clock.settled || this.status.paused ? PING_EVERY_S : FIRST_PINGS_EVERY_S);
      this.pingWanted = false;
      // A pong is matched by its time, and a browser's clock is coarse.
      this.lastPingUs = Math.max(Math.round(now * 1e6), this.lastPingUs + 1);
      out.push(encode.ping(this.lastPingUs));
    }
    return out;
  }

  /** Ends the session. With a `reason`, the server is told. */
  end(error: ArbiterError, reason?: wire.Reason): void {
    if (this.state === "ended") return;
    if (reason && this.state !== "offline") this.outbox.push(encode.goodbye(reason, error.message));
    this.state = "ended";
    this.goodbye = error;
    this.onOutput();
    for (const pending of [this.replies, this.pongs, this.ticks]) pending.settleUpTo(Infinity, error);
    if (!this.started && error.reason !== "leaving") this.warnUnlessHeard("close", error.message);
    this.emitter.emit("close", error);
    this.start(error);
  }

  // For the game:

  async request(steps: readonly object[]): Promise<unknown[]> {
    const json = JSON.stringify(steps, (key, value: unknown) => {
      if (typeof value !== "number" || Number.isFinite(value)) return value;
      throw new ArbiterError("refused", `a request has ${value} at "${key}", which is not a finite number`);
    });
    if (this.replies.size >= MAX_UNANSWERED_REQUESTS) throw new ArbiterError("refused", "too many are unanswered");
    this.lastRequest = (this.lastRequest + 1) >>> 0;
    if (this.state !== "ended") this.requests.push(encode.request(this.lastRequest, json));
    return this.expect(this.replies, this.lastRequest);
  }

  /** Has the server log and count an exception. Returns false if there is no server to tell. */
  reportFault(text: string): boolean {
    if (this.state !== "joined") return false;
    this.requests.push(encode.fault(text));
    this.onOutput();
    return true;
  }

  /** Calls back once all that has been received has been handled. */
  whenIdle(then: () => void): void {
    if (this.turns?.busy) this.turns.afterwards(then);
    else then();
  }

  /** Gives the round trip in seconds. All that was asked for before it is sent before it. */
  ping(): Promise<number> {
    this.pingWanted = true;
    return this.expect(this.pongs, this.lastPingUs + 1);
  }

  async until(tick: number): Promise<void> {
    if (tick > this.replica.world.tick || this.state === "ended") await this.expect(this.ticks, tick);
  }

  setInput(input: Input): void {
    if (this.spectating) return;
    this.inputs.set(input, this.sight);
    this.onOutput();
  }

  setView(center: Vec3 | undefined, radius: number): void {
    this.view = { bytes: encode.view(center, radius), sent: false };
    this.onOutput();
  }

  draw(now: number): Picture {
    if (!this.interpolator) {
      this.interpolator = new Interpolator(this.clock, this.tickRate, this.replica.world.geometry, this.overlay);
      const keyframe = this.replica.keyframe();
      if (keyframe) this.interpolator.push(keyframe, now);
      this.showOwn(now);
    }
    const forecast = this.forecast(now);
    const picture = this.interpolator.draw(now, forecast, this.replica.world);
    const { tick } = picture.world;
    const present = Math.max(this.clock.tick(now), tick);
    const share = forecast.bodies.find(({ id }) => id === this.bodyId)?.share ?? 0;
    const bodies = forecast.bodies.filter(({ id }) => id !== this.bodyId).slice(0, MAX_SEEN_BODIES);
    this.drawn = { tick, ownTick: present + (forecast.tick - present) * share, bodies };
    return picture;
  }

  leave(): void {
    this.end(new ArbiterError("leaving", "the client was closed"), wire.Reason.leaving);
  }

  private get sight(): Sight {
    return this.drawn ?? sightAt(this.replica.world.tick);
  }

  private dueInputs(now: number): StampedInput[] {
    const { inputs, predictor, pingWanted } = this;
    if (!predictor?.running) return inputs.take(this.clock, now, pingWanted);
    return inputs.takePredicted(predictor, this.sight, now, pingWanted);
  }

  private forecast(now: number): Forecast {
    if (!this.predictor || this.state === "ended") return NO_FORECAST;
    try {
      // An input that waits is predicted in this very picture.
      const due = this.state === "joined" ? this.dueInputs(now) : [];
      if (this.outbox.push(...due.map(encode.input)) > 0) this.onOutput();
      return this.predictor.draw(now);
    } catch (error) {
      this.reject(error);
      return NO_FORECAST;
    }
  }

  private expect<T>(pending: Pending<T>, key: number): Promise<T> {
    if (this.state === "ended") return Promise.reject(this.goodbye);
    const promise = pending.add(key);
    this.onOutput();
    return promise;
  }

  private reject(cause: unknown): undefined {
    const error = cause instanceof ArbiterError ? cause : new ArbiterError("malformed", String(cause));
    this.end(error, wire.Reason.malformed);
  }

  private start(error?: ArbiterError): void {
    this.started?.(error);
    this.started = undefined;
  }

  /** A game's rules must not stop in silence. */
  private warnUnlessHeard(type: "disconnect" | "close", text: string): void {
    if (this.settings.role !== "controller" || this.emitter.hasListener(type)) return;
    console.warn(`The controller of ${this.room ? `room ${JSON.stringify(this.room)}` : "the main room"}: ${text}`);
  }

  private take(message: wire.ToClient, now: number): void {
    const { turns } = this;
    const type = message.messageType();
    const { Goodbye, Pong, Status, Turn } = wire.ServerMessage;
    if (!turns || type === Pong || type === Status) this.handle(message, now);
    else if (type === Goodbye) this.whenIdle(() => this.handle(message, now));
    else if (type === Turn) turns.close(member(new wire.Turn(), (into) => message.message(into)).number(), now);
    else turns.add(message);
  }

  private takeTurns(): TurnQueue<wire.ToClient> {
    return new TurnQueue({
      handle: (message, now) => {
        try {
          if (this.state === "joined") this.handle(message, now);
        } catch (error) {
          this.reject(error);
        }
      },
      settle: () => !this.started && this.emitter.release(),
      done: (turn) => {
        this.requests.push(encode.done(turn));
        this.onOutput();
      },
    });
  }

  private handle(message: wire.ToClient, now: number): void {
    const as = <T>(table: T): T => member(table, (into) => message.message(into));
    const type = message.messageType();
    if (type === wire.ServerMessage.Goodbye) this.onGoodbye(as(new wire.Goodbye()));
    else if (type === wire.ServerMessage.Welcome) this.onWelcome(as(new wire.Welcome()), now);
    else if (this.state !== "joined") malformed("its first message is no welcome");
    else if (type === wire.ServerMessage.Snapshot) this.onSnapshot(as(new wire.Snapshot()), now);
    else if (type === wire.ServerMessage.Status) this.onStatus(as(new wire.Status()), now);
    else if (type === wire.ServerMessage.Reply) this.onReply(as(new wire.Reply()));
    else if (type === wire.ServerMessage.Pong) this.onPong(as(new wire.Pong()), now);
    else if (type === wire.ServerMessage.Activity) {
      this.roster.take(as(new wire.Activity()));
      this.start();
    } else if (type === wire.ServerMessage.Note) {
      const note = as(new wire.Note());
      this.emitter.emit("message", { text: note.text() ?? "", tick: note.tick() });
    }
  }

  private onWelcome(welcome: wire.Welcome, now: number): void {
    if (this.state !== "greeting") malformed("it sent a second welcome");
    if (!isRate(welcome.tickRate())) malformed("its tick rate is not a positive number");
    const resumed = welcome.resumed();
    this.state = "joined";
    this.greeted = true;
    this.spectating = welcome.role() !== wire.Role.player;
    if (!this.spectating) this.settings.name = welcome.name() ?? "";
    this.resumeToken = welcome.resumeToken() ?? "";
    this.room = welcome.room() ?? "";
    this.scene = welcome.scene() ?? "";
    if (this.started) this.random = seededRandom(welcome.seed());
    if (welcome.inStep()) this.turns = this.takeTurns();
    this.bodyId = welcome.body();
    this.tickRate = welcome.tickRate();
    if (this.interpolator) this.interpolator.tickRate = this.tickRate;
    if (!resumed) this.applied = this.acknowledged = 0;
    this.restartClocks(welcome.tick(), now);
    this.inputs.resume(welcome.lastInput(), resumed);
    if (this.view) this.view.sent = false;
    if (!this.started) this.emitter.emit("reconnect", { resumed });
  }

  private onGoodbye(goodbye: wire.Goodbye): void {
    const reason = nameOf(goodbye.reason()) ?? "unspecified";
    this.goodbye = new ArbiterError(reason, goodbye.text() ?? reason);
    const dropped = this.state === "joined" && (reason === "too_slow" || reason === "timed_out");
    const outlastsServer = this.settings.role === "controller" && reason === "stopping" && !this.started;
    if ((dropped || outlastsServer) && !this.inStep) this.state = "dismissed";
    else this.end(this.goodbye);
  }

  private onSnapshot(snapshot: wire.Snapshot, now: number): void {
    const first = this.applied === 0;
    if (!snapshot.reset() && (first || snapshot.sequence() !== this.applied + 1)) {
      malformed("a snapshot is out of sequence");
    }
    if (snapshot.reset() && !first) this.restartClocks(snapshot.tick(), now);
    const rewoundBy = this.replica.world.tick - snapshot.tick();
    if (rewoundBy > 0 && !this.status.recording) this.ticks.shift(-rewoundBy);
    this.timers.setTick(snapshot.tick());
    if (snapshot.reset()) this.predictor?.reset(first);
    const delta = this.replica.apply(snapshot, this.tickRate, first);
    if (this.predictor) this.feed(this.predictor, snapshot, delta, now);
    this.applied = snapshot.sequence();
    this.inputs.acknowledge(snapshot.input());
    this.interpolator?.push(delta, now);
    const own = snapshot.own();
    if (own) this.bodyId = own.id();
    if (own) this.showOwn(now);

    for (const event of delta.events) this.emitter.emit(event.type, event);
    this.emitter.emit("snapshot", this.replica.world);
    this.timers.runDue();
    this.ticks.settleUpTo(delta.tick, undefined);
    // A controller's first Activity, with the players who are there, is still to come.
    if (this.settings.role !== "controller") this.start();
  }

  private feed(predictor: Predictor, snapshot: wire.Snapshot, delta: Delta, now: number): void {
    for (const id of delta.forgottenGeometry) predictor.forgetGeometry(id);
    for (const event of delta.events) {
      if ((event.type !== "collision_enter" && event.type !== "trigger_enter") || event.ofView) continue;
      const predicted = predictor.confirm(wire.EventType[event.type], event.a.id, event.b.id, event.tick);
      if (predicted) Object.assign(event, { predicted });
    }
    const prediction = snapshot.predictionArray();
    if (prediction) predictor.receive(prediction, now);

    for (const id of delta.removed) this.overlay.postures.delete(id);
    const postures = list(snapshot.posturesLength(), (i) => snapshot.postures(i));
    for (let i = 0, standing, crouching; (standing = postures[i]) && (crouching = postures[i + 1]); i += 2) {
      this.overlay.postures.set(standing.id(), [toShape(standing), toShape(crouching)]);
    }
  }

  private showOwn(now: number): void {
    if (this.body) this.interpolator?.setOwn(this.driven ? [this.body, this.driven] : [this.body], now);
  }

  private onStatus(message: wire.Status, now: number): void {
    if (!isRate(message.speed())) malformed("its speed is not a positive number");
    const { paused, speed } = this.status;
    this.status = toStatus(message);
    if (paused || this.status.paused || speed !== this.status.speed) this.restartClocks(message.tick(), now);
    this.emitter.emit("status", this.status);
  }

  private onReply(reply: wire.Reply): void {
    const error = reply.error();
    if (error === null) this.replies.settle(reply.id(), JSON.parse(reply.results() ?? "[]") as unknown[]);
    else this.replies.settle(reply.id(), new ArbiterError(nameOf(reply.reason()) ?? "refused", error));
  }

  private onPong(pong: wire.Pong, now: number): void {
    const sentUs = Number(pong.timeUs());
    this.clock.addPing(sentUs / 1e6, pong.tick() + (Number.isFinite(pong.fraction()) ? pong.fraction() : 0), now);
    this.pongs.settleUpTo(sentUs, Math.max(now - sentUs / 1e6, 0));
  }

  private restartClocks(tick: number, now: number): void {
    this.clock.restart(tick, this.status.paused ? 0 : this.tickRate * this.status.speed, now);
    this.interpolator?.clock.restart();
    this.predictor?.setRate(this.clock.rate);
    if (!this.status.paused) this.nextPing = 0;
  }
}
