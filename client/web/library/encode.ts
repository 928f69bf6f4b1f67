// The messages that a client sends, each with its size in front.

import { Builder, type Offset } from "flatbuffers";
import * as wire from "#wire";
import { addInput } from "../generated/input_wire.js";
import { writeFilters } from "./event_filter.js";
import type { StampedInput } from "./input_queue.js";
import type { Settings } from "./options.js";
import type { Vec3 } from "./world.js";

const PROTOCOL_VERSION = 1;

export type Bytes = Uint8Array<ArrayBuffer>;

function message(type: wire.ClientMessage, write: (builder: Builder) => Offset): Bytes {
  const builder = new Builder(128);
  builder.finishSizePrefixed(wire.ToServer.createToServer(builder, type, write(builder)));
  return builder.asUint8Array().slice();
}

export function hello(settings: Settings, resumeToken: string, lastSnapshot: number, predictor = 0): Bytes {
  return message(wire.ClientMessage.Hello, (builder) => {
    const text = (value: string | undefined): Offset => (value ? builder.createString(value) : 0);
    return wire.Hello.createHello(
      builder,
      PROTOCOL_VERSION,
      wire.Role[settings.role],
      text(settings.name),
      text(settings.room),
      text(settings.joinToken),
      text(settings.secret),
      text(resumeToken),
      lastSnapshot,
      wire.Encoding[settings.encoding ?? "packed"],
      settings.snapshotRate ?? 0,
      settings.byteBudget ?? 0,
      settings.geometry ?? true,
      settings.role === "controller",
      predictor,
      settings.events ? writeFilters(builder, settings.events) : 0,
    );
  });
}

export const goodbye = (reason: wire.Reason, text: string): Bytes =>
  message(wire.ClientMessage.Goodbye, (builder) =>
    wire.Goodbye.createGoodbye(builder, reason, builder.createString(text)),
  );

export const ack = (snapshot: number): Bytes =>
  message(wire.ClientMessage.Ack, (builder) => wire.Ack.createAck(builder, snapshot));

export const done = (turn: number): Bytes =>
  message(wire.ClientMessage.Done, (builder) => wire.Done.createDone(builder, turn));

export const fault = (text: string): Bytes =>
  message(wire.ClientMessage.Fault, (builder) => wire.Fault.createFault(builder, builder.createString(text)));

export const ping = (timeUs: number): Bytes =>
  message(wire.ClientMessage.Ping, (builder) => wire.Ping.createPing(builder, BigInt(timeUs)));

export const request = (id: number, steps: string): Bytes =>
  message(wire.ClientMessage.Request, (builder) =>
    wire.Request.createRequest(builder, id, builder.createString(steps)),
  );

export function view(center: Vec3 | undefined, radius: number): Bytes {
  return message(wire.ClientMessage.View, (builder) => {
    wire.View.startView(builder);
    if (center) wire.View.addCenter(builder, wire.Vec3.createVec3(builder, ...center));
    wire.View.addRadius(builder, radius);
    return wire.View.endView(builder);
  });
}

export function input(held: StampedInput): Bytes {
  return message(wire.ClientMessage.Input, (builder) => {
    const { tick, ownTick, bodies } = held.sight;
    let seenBodies = 0;
    if (held.buttons !== 0 && bodies.length > 0) {
      wire.Input.startSeenBodiesVector(builder, bodies.length);
      for (const { id, share } of bodies) wire.SeenBody.createSeenBody(builder, id, share);
      seenBodies = builder.endVector();
    }
    wire.Input.startInput(builder);
    wire.Input.addSequence(builder, held.sequence);
    wire.Input.addTick(builder, held.tick);
    wire.Input.addSeenTick(builder, Math.floor(tick));
    wire.Input.addSeenFraction(builder, tick % 1);
    wire.Input.addOwnTick(builder, Math.floor(ownTick));
    wire.Input.addOwnFraction(builder, ownTick % 1);
    wire.Input.addSeenBodies(builder, seenBodies);
    wire.Input.addPredicted(builder, held.predicted);
    addInput(builder, held);
    return wire.Input.endInput(builder);
  });
}
