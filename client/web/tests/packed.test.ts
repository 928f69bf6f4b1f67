import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { type Client, watch } from "arbiter-client";
import { EventType } from "#wire";
import { BitReader } from "../library/bits.js";
import { AdaptiveOrders, CompactTrack } from "../library/compact.js";
import { MessageReader } from "../library/framing.js";
import { type Orders, PackedTrack, readBodies, readEvents } from "../library/packed.js";
import { readPlayer, readWheels } from "../library/packed_details.js";
import type { Precision, Track } from "../library/track.js";
import { inProject, must, serve, until } from "./server.js";

interface Vectors {
  numbers: { order: number; value: number; bits: number; hex: string }[];
  bodies: {
    name: string;
    steps_per_metre: number;
    rotation_steps: number;
    snapshots: { tick: number; hex: string; bodies: number[][] }[];
  }[];
  compact: {
    name: string;
    steps_per_metre: number;
    rotation_steps: number;
    snapshots: [tick: number, packed: string, compact: string][];
  }[];
  events: { steps_per_metre: number; tick: number; hex: string; events: object[] }[];
  players: { hex: string; players: object[] }[];
  vehicles: { steps_per_metre: number; hex: string; vehicles: object[] }[];
}

const vectors = JSON.parse(readFileSync(inProject("schema/packed_vectors.json"), "utf8")) as Vectors;
const reader = (hex: string): BitReader => new BitReader(Buffer.from(hex, "hex"));

test("numbers decode as the C++ vectors say", () => {
  assert(vectors.numbers.length > 0);
  for (const { order, value, bits, hex } of vectors.numbers) {
    const input = reader(hex);
    assert.deepEqual([input.number(order), input.position], [value, bits]);
  }
});

/** Decodes one stream's snapshots in turn, to the records as the vectors list them. */
type Decode = (hex: string, tick: number, orders?: Orders) => number[][];

function decoder(Kind: new () => Track, precision: Precision): Decode {
  const tracks = new Map<number, Track>();
  return (hex, tick, orders) => {
    const input = reader(hex);
    const records: number[][] = [];
    const read = (id: number): void => {
      const track = tracks.get(id) ?? new Kind();
      tracks.set(id, track);
      track.read(input, tick, precision);
      records.push([id, ...track.position, ...track.rotation, Number(track.asleep)]);
    };
    readBodies(input, read, orders);
    return records;
  };
}

test("bodies decode as the C++ vectors say", () => {
  assert(vectors.bodies.length > 0);
  for (const { name, steps_per_metre: stepsPerMetre, rotation_steps: rotationSteps, snapshots } of vectors.bodies) {
    const decode = decoder(PackedTrack, { stepsPerMetre, rotationSteps });
    for (const { tick, hex, bodies } of snapshots) {
      assert.deepEqual(decode(hex, tick), bodies, `${name}, at tick ${tick}`);
    }
  }
});

test("compact bodies decode as their packed twins do", () => {
  assert(vectors.compact.length > 0);
  for (const { name, steps_per_metre: stepsPerMetre, rotation_steps: rotationSteps, snapshots } of vectors.compact) {
    const precision = { stepsPerMetre, rotationSteps };
    const [packed, compact] = [decoder(PackedTrack, precision), decoder(CompactTrack, precision)];
    for (const [tick, twin, hex] of snapshots) {
      assert.deepEqual(compact(hex, tick, new AdaptiveOrders()), packed(twin, tick), `${name}, at tick ${tick}`);
    }
  }
});

test("a compact spectator of a tumbling heap sees just what a packed one does", () => {
  const repeat = { count: [4, 4, 4], step: [1.1, 1.3, 1.1] };
  const floor = { motion: "static", shape: { type: "box", size: [99, 1, 99] } };
  const dice = { shape: { type: "box", size: [1, 1, 1] }, position: [0, 4, 0], angular_velocity: [3, 1, 2], repeat };
  return serve({ bodies: [floor, dice] }, [], async (server) => {
    const film = (client: Client): Map<number, string> => {
      const frames = new Map<number, string>();
      client.on("snapshot", ({ tick, bodies }) => {
        const poses = [...bodies.values()].map((body) => [body.position, body.rotation, body.asleep]);
        frames.set(tick, JSON.stringify(poses));
      });
      return frames;
    };
    const join = async (encoding: "packed" | "compact"): Promise<Map<number, string>> =>
      film(await server.keep(watch(server.address, { encoding, snapshotRate: 60 })));
    const [packed, compact] = [await join("packed"), await join("compact")];
    const shared = (): number[] => [...compact.keys()].filter((tick) => packed.has(tick));
    await until("two seconds", () => shared().length >= 120);
    for (const tick of shared()) assert.equal(compact.get(tick), packed.get(tick));
    assert(new Set(compact.values()).size > 30);
  });
});

test("events decode as the C++ vectors say", () => {
  assert(vectors.events.length > 0);
  const asFloats = (value: unknown): unknown =>
    JSON.parse(JSON.stringify(value), (_, x: unknown) => (typeof x === "number" ? Math.fround(x) : x));
  for (const { steps_per_metre: stepsPerMetre, tick, hex, events } of vectors.events) {
    const decoded = readEvents(reader(hex), tick, { stepsPerMetre, rotationSteps: 1024 });
    const spelled = decoded.map(({ type, ofView, touch, ...rest }) => ({
      ...rest,
      ...touch,
      type: EventType[type],
      of_view: ofView,
    }));
    assert.deepEqual(asFloats(spelled), asFloats(events));
  }
});

test("players and vehicles decode as the C++ vectors say", () => {
  assert(vectors.players.length > 0 && vectors.vehicles.length > 0);
  const rounded = (value: unknown): unknown =>
    JSON.parse(JSON.stringify(value), (_, x: unknown) => (typeof x === "number" ? Math.round(x * 1e4) : x));
  const records = (hex: string, read: (input: BitReader) => object): unknown => {
    const input = reader(hex);
    const all: object[] = [];
    readBodies(input, (id) => all.push({ id, ...read(input) }));
    return rounded(all);
  };
  for (const { hex, players } of vectors.players) {
    const read = (input: BitReader): object => {
      const player = readPlayer(input);
      return { ...player, drives: player.drives ?? 0 };
    };
    assert.deepEqual(records(hex, read), rounded(players));
  }
  for (const { steps_per_metre: stepsPerMetre, hex, vehicles } of vectors.vehicles) {
    const read = (input: BitReader): object => ({
      wheels: readWheels(input, { stepsPerMetre, rotationSteps: 1024 }).map(Object.values),
    });
    assert.deepEqual(records(hex, read), rounded(vehicles));
  }
});

test("a stream that is cut short, or never ends a number, is refused", () => {
  const { hex, tick } = must(vectors.events[0]);
  const precision = { stepsPerMetre: 1024, rotationSteps: 1024 };
  assert.throws(() => readEvents(reader(hex.slice(0, 20)), tick, precision), /ends early/);
  assert.throws(() => reader("0000000000000001").number(0), /too long/);
});

test("messages are found however the stream is cut", () => {
  const messages = [[1, 0, 0, 0, 7], [3, 0, 0, 0, 1, 2, 3], [2, 0, 0, 0, 8, 9]];
  const stream = Uint8Array.from(messages.flat());
  for (let size = 1; size <= stream.length; size++) {
    const framing = new MessageReader();
    const found: Uint8Array[] = [];
    for (let at = 0; at < stream.length; at += size) found.push(...framing.feed(stream.subarray(at, at + size)));
    assert.deepEqual(found.map((message) => [...message]), messages);
  }
  assert.throws(() => [...new MessageReader().feed(Buffer.from("HTTP/1.1 400"))], /is it an Arbiter server/);
});
