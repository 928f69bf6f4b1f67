import * as wire from "#wire";
import { ServerClock } from "./clocks.js";
import { member, toStatus } from "./decode.js";
import { Emitter } from "./emitter.js";
import * as encode from "./encode.js";
import { ArbiterError, malformed } from "./error.js";
import { GeometryStore } from "./geometry.js";
import { InputQueue, steeringRate } from "./inputs.js";
import { Link, type LinkListener, now } from "./link.js";
import type { Settings } from "./options.js";
import { Promises } from "./promises.js";
import { Replica } from "./replica.js";
import { Roster } from "./roster.js";
import { Timeline } from "./timeline.js";
import type { Body, Input, Picture, Status, Vec3 } from "./world.js";

const FIRST_PINGS_EVERY_S = 0.1;
const PING_EVERY_S = 1;
/** As long as a server keeps a lost player's body, by default. */
const RECONNECT_S = 10;

/** The protocol, from the Hello to the Goodbye, over as many connections as that takes. */
export class Session implements LinkListener {
  readonly emitter = new Emitter();
  readonly roster = new Roster(this.emitter);
  readonly clock = new ServerClock();
  private readonly geometry = new GeometryStore((error) => this.failed(error));
  readonly replica = new Replica(this.geometry);
  readonly link: Link;
  status: Status = {
    paused: false,
    speed: 1,
    recording: undefined,
    draining: false,
    meanTickMs: 0,
    maxTickMs: 0,
    lateTicks: 0,
  };
  tickRate = 60;
  joined = false;

  private ended: ArbiterError | undefined;
  /** A recording makes spectators of its players. */
  private playing = false;
  private bodyId = 0;
  private resumeToken = "";
  private applied = 0;
  private acknowledged = 0;
  private nextPing = 0;
  /** Made by the first `draw`, so that a client that never draws keeps no second world. */
  private timeline: Timeline | undefined;
  private readonly inputs = new InputQueue();
  private inputTimer: ReturnType<typeof setTimeout> | undefined;
  private view: encode.Bytes | undefined;
  private readonly replies = new Promises<unknown[]>();
  private readonly pongs = new Promises<wire.Pong>();
  private readonly alarms = new Set<{ tick: number; ring(): void; fail(error: Error): void }>();
  /** Requests and pings that were made while the line was down. */
  private backlog: encode.Bytes[] = [];

  /** `started` is called when the world has come, or with the reason why it will not. */
  constructor(
    address: string,
    readonly settings: Settings,
    private started: ((error?: ArbiterError) => void) | undefined,
  ) {
    this.link = new Link(address, settings.ca, settings.reconnectSeconds ?? RECONNECT_S, this);
  }

  get body(): Body | undefined {
    return this.replica.world.bodies.get(this.bodyId);
  }

  async request(steps: readonly object[]): Promise<unknown[]> {
    const json = JSON.stringify(steps, (key, value: unknown) => {
      if (typeof value !== "number" || Number.isFinite(value)) return value;
      throw new ArbiterError("refused", `a request has ${value} at "${key}", which is not a finite number`);
    });
    return this.ask(this.replies, (id) => encode.request(id, json));
  }

  /** Gives the round trip in seconds. Every input goes before it. */
  async ping(): Promise<number> {
    this.sendInputs(true);
    const sent = now();
    const pong = await this.ask(this.pongs, encode.ping);
    this.clock.addPing(sent, pong.tick() + pong.fraction(), now());
    return now() - sent;
  }

  until(tick: number): Promise<void> {
    return new Promise((ring, fail) => {
      if (this.ended) fail(this.ended);
      else if (tick <= this.replica.world.tick) ring();
      else this.alarms.add({ tick, ring, fail });
    });
  }

  setInput(input: Input): void {
    if (!this.playing) return;
    this.inputs.set(input, (this.timeline ?? this.replica).world.tick);
    this.sendInputs();
  }

  setView(center: Vec3 | undefined, radius: number): void {
    this.view = encode.view(center, radius);
    if (this.joined) this.link.write(this.view);
  }

  draw(): Picture {
    if (!this.timeline) {
      this.timeline = new Timeline(this.clock, this.tickRate, this.geometry.ready);
      this.timeline.push(this.replica.summary(), now());
    }
    return this.timeline.draw(now());
  }

  leave(): void {
    this.link.write(encode.leave());
    this.failed(new ArbiterError("leaving", "the client was closed"));
  }

  opened(): void {
    this.acknowledged = this.applied;
    this.link.write(encode.hello(this.settings, this.resumeToken, this.applied));
  }

  take(message: wire.ToClient): void {
    const as = <T>(table: T): T => member(table, (into) => message.message(into));
    const type = message.messageType();
    if (type === wire.ServerMessage.Goodbye) this.takeGoodbye(as(new wire.Goodbye()));
    else if (type === wire.ServerMessage.Welcome) this.takeWelcome(as(new wire.Welcome()));
    else if (!this.joined) malformed("its first message is no welcome");
    else if (type === wire.ServerMessage.Snapshot) this.takeSnapshot(as(new wire.Snapshot()));
    else if (type === wire.ServerMessage.Status) this.takeStatus(as(new wire.Status()));
    else if (type === wire.ServerMessage.Reply) this.takeReply(as(new wire.Reply()));
    else if (type === wire.ServerMessage.Activity) {
      this.roster.take(as(new wire.Activity()));
      this.start();
    } else if (type === wire.ServerMessage.Pong) {
      const pong = as(new wire.Pong());
      this.pongs.resolve(Number(pong.timeUs()), pong);
    } else if (type === wire.ServerMessage.Note) {
      const note = as(new wire.Note());
      this.emitter.emit("message", { text: note.text() ?? "", tick: note.tick() });
    }
  }

  pulse(): void {
    if (!this.joined) return;
    if (this.acknowledged !== this.applied) this.link.write(encode.ack((this.acknowledged = this.applied)));
    if (now() < this.nextPing) return;
    this.nextPing = now() + (this.clock.settled || this.status.paused ? PING_EVERY_S : FIRST_PINGS_EVERY_S);
    this.ping().catch(() => undefined); // A lost line is told as an event.
  }

  lost(error: ArbiterError): void {
    if (!this.joined) return;
    this.joined = false;
    this.replies.rejectAll(error);
    this.pongs.rejectAll(error);
    this.emitter.emit("disconnect", error);
  }

  failed(cause: unknown): void {
    if (this.ended) return;
    const error = cause instanceof ArbiterError ? cause : new ArbiterError("malformed", String(cause));
    this.ended = error;
    this.joined = false;
    this.link.close();
    clearTimeout(this.inputTimer);
    this.replies.rejectAll(error);
    this.pongs.rejectAll(error);
    for (const alarm of this.alarms) alarm.fail(error);
    this.emitter.emit("close", error);
    this.start(error);
  }

  private start(error?: ArbiterError): void {
    this.started?.(error);
    this.started = undefined;
  }

  private ask<T>(promises: Promises<T>, question: (id: number) => encode.Bytes): Promise<T> {
    if (this.ended) return Promise.reject(this.ended);
    return promises.add((id) => {
      if (this.joined) this.link.write(question(id));
      else this.backlog.push(question(id));
    });
  }

  private sendInputs(all = false): void {
    if (!this.joined) return;
    for (const input of this.inputs.take(this.clock, now(), all)) this.link.write(encode.input(input));
    if (!this.inputs.waiting) return;
    this.inputTimer ??= setTimeout(() => {
      this.inputTimer = undefined;
      this.sendInputs();
    }, 500 / steeringRate(this.clock));
  }

  private takeWelcome(welcome: wire.Welcome): void {
    const resumed = welcome.resumed();
    this.joined = true;
    this.link.joined();
    this.playing = welcome.role() === wire.Role.player;
    this.settings.name = welcome.name() ?? "";
    this.resumeToken = welcome.resumeToken() ?? "";
    this.bodyId = welcome.body();
    this.tickRate = welcome.tickRate();
    if (this.timeline) this.timeline.tickRate = this.tickRate;
    if (!resumed) {
      this.applied = this.acknowledged = 0;
      this.geometry.clear();
    }
    this.restartClocks(welcome.tick());

    this.inputs.resume(welcome.lastInput(), resumed);
    this.sendInputs();
    if (this.view) this.link.write(this.view);
    for (const bytes of this.backlog.splice(0)) this.link.write(bytes);
    if (!this.started) this.emitter.emit("reconnect", { resumed });
  }

  private takeGoodbye(goodbye: wire.Goodbye): void {
    const reason = (wire.Reason[goodbye.reason()] as string | undefined) ?? "unspecified";
    const text = goodbye.text() ?? reason;
    if (this.joined && (reason === "too_slow" || reason === "timed_out")) this.link.drop(text);
    else this.failed(new ArbiterError(reason, text));
  }

  private takeSnapshot(snapshot: wire.Snapshot): void {
    if (snapshot.reset()) this.restartClocks(snapshot.tick());
    else if (snapshot.sequence() !== this.applied + 1) malformed("a snapshot is out of sequence");
    const delta = this.replica.apply(snapshot, this.tickRate);
    this.applied = snapshot.sequence();
    this.inputs.acknowledge(snapshot.input());
    this.timeline?.push(delta, now());
    const own = snapshot.own();
    if (own) this.bodyId = own.id();
    if (own && this.body) this.timeline?.setOwn(this.body, now());

    for (const event of delta.events) this.emitter.emit(event.type, event);
    this.emitter.emit("snapshot", this.replica.world);
    for (const alarm of this.alarms) if (alarm.tick <= delta.tick && this.alarms.delete(alarm)) alarm.ring();
    // A controller's first Activity, with the players who are there, is still to come.
    if (this.settings.role !== "controller") this.start();
  }

  private takeStatus(message: wire.Status): void {
    const { paused, speed } = this.status;
    this.status = toStatus(message);
    if (paused || this.status.paused || speed !== this.status.speed) this.restartClocks(message.tick());
    this.emitter.emit("status", this.status);
  }

  private takeReply(reply: wire.Reply): void {
    const error = reply.error();
    if (error === null) this.replies.resolve(reply.id(), JSON.parse(reply.results() ?? "[]") as unknown[]);
    else this.replies.reject(reply.id(), new ArbiterError("refused", error));
  }

  private restartClocks(tick: number): void {
    this.clock.restart(tick, this.status.paused ? 0 : this.tickRate * this.status.speed, now());
    this.timeline?.clock.restart();
    if (!this.status.paused) this.nextPing = 0;
  }
}
