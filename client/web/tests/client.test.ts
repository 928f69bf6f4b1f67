// The library against a real server.

import assert from "node:assert/strict";
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { test } from "node:test";
import { type Client, type ClientEvents, play, watch } from "arbiter-client";
import { length, rotationBetween } from "../library/motion.js";
import { guarded, inFolder, must, near, serve, type Server, until } from "./server.js";

const BALL = { type: "sphere", radius: 0.5 } as const;
const FLOOR = {
  player: { spawn_points: [[0, 0.5, 0]] },
  bodies: [{ name: "floor", motion: "static", shape: { type: "plane", normal: [0, 1, 0] } }],
};

/** A line to the server that can be cut and mended. */
async function line(server: Server): Promise<{ address: string; up: boolean; cut(): void }> {
  const sockets: Socket[] = [];
  const listener = createServer((client) => {
    if (!state.up) return void client.destroy();
    const far = connect(Number(server.address.split(":")[1]), "127.0.0.1");
    sockets.push(...[client, far].map((socket) => socket.setNoDelay().on("error", () => undefined)));
    client.pipe(far).pipe(client);
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  const state = {
    address: `127.0.0.1:${(listener.address() as AddressInfo).port}`,
    up: true,
    cut(): void {
      state.up = false;
      for (const socket of sockets.splice(0)) socket.destroy();
    },
  };
  server.closers.push(() => {
    listener.close();
    state.cut();
  });
  return state;
}

function story(client: Pick<Client, "on">): string[] {
  const told: string[] = [];
  for (const type of ["collision_enter", "collision_exit", "trigger_enter", "trigger_exit"] as const) {
    client.on(type, ({ tick, a, b }) => told.push(`${tick} ${type} ${a.name} ${b.name}`));
  }
  client.on("joint_break", ({ tick, joint }) => told.push(`${tick} broke ${joint}`));
  client.on("out_of_world", ({ tick, body }) => told.push(`${tick} lost ${body.name}`));
  return told;
}

const next = <Type extends keyof ClientEvents>(client: Pick<Client, "on">, type: Type): Promise<ClientEvents[Type]> =>
  new Promise((resolve) => client.on(type, resolve));

test("packed and plain clients see the same world and events, and geometry of every kind comes", () =>
  serve("server/cli/arena.json", ["--paused"], async (server) => {
    const game = await server.control();
    const exact = story(game);
    const spectator = await server.keep(watch(server.address));
    const packed = story(spectator);
    await game.send([
      { spawn: { name: "stray", shape: BALL, position: [90, -19, 0] } },
      { add_joint: { name: "thread", type: "ball", a: "stray", anchor: [90, -19, 0], break_force: 1 } },
    ]);
    for (const ticks of [1, 1, 1, 2, 3, 3, 3, 7, 20, 150, 3, 3, 3]) {
      await game.send({ step: ticks });
      await until("the spectator", () => spectator.world.tick === game.world.tick);
      assert.equal(spectator.world.bodies.size, game.world.bodies.size);
      for (const body of game.world.bodies.values()) {
        const seen = must(spectator.world.find(body.name));
        near(seen.position, body.position, 0.001);
        assert(length(rotationBetween(seen.rotation, body.rotation)) < 0.005);
        assert.deepEqual([seen.asleep, seen.shape], [body.asleep, body.shape]);
      }
    }
    assert.deepEqual(packed, exact);
    for (const what of ["broke thread", "lost stray", "collision_exit"]) assert(exact.join().includes(what), what);

    const sizeOf = (name: string): number | undefined => {
      const { shape } = must(spectator.world.find(name));
      const geometry = "geometry" in shape ? spectator.world.geometry.get(shape.geometry) : undefined;
      return geometry?.type === "compound" ? geometry.children.length : geometry && geometry.indices.length / 3;
    };
    await until("geometry", () => ["crater", "ramp", "paddle"].every(sizeOf));
    assert.deepEqual(["crater", "ramp", "paddle"].map(sizeOf), [48, 8, 2]);
  }));

test("a request gives typed results, or a refusal that changes nothing", () =>
  serve(FLOOR, [], async (server) => {
    const game = await server.control();
    const [spawned, shot] = await game.send([
      { spawn: { name: "ball", shape: BALL, motion: "static", position: [0, 5, 0] } },
      { raycast: { origin: [0, 9, 0], direction: [0, -1, 0] } },
    ]);
    assert(spawned.type === "spawned" && shot.type === "hit");
    assert.deepEqual([shot.body, shot.distance, game.world.find("ball")?.id], ["ball", 3.5, spawned.id]);

    const batch = game.send([{ remove: { body: "ball" } }, { remove: { body: "nobody" } }]);
    await assert.rejects(batch, { name: "ArbiterError", reason: "refused", message: /nobody/ });
    await assert.rejects(game.send({ set: { body: "ball", position: [NaN, 0, 0] } }), /NaN/);
    assert.deepEqual((await game.send({ overlap: { shape: BALL, position: [0, 5, 0] } })).bodies, ["ball"]);
  }));

test("a controller hears of those who came first, and a failing listener stops nothing", () =>
  serve(FLOOR, ["--paused"], async (server) => {
    const ann = await server.keep(play(server.address, { name: "Änn ⚽" }));
    await (await server.control()).send([{ set_value: { key: "score", value: "1" } }, { step: 1 }]);
    const game = await server.control();
    const heard: unknown[] = [];
    game.on("join", () => game.send({ remove: { body: "nobody" } }));
    game.on("join", ({ player }) => heard.push(player));
    game.on("error", (error) => heard.push(/nobody/.test(String(error))));
    game.on("input", ({ pressed }) => heard.push(pressed));
    assert.equal(game.world.values.get("score"), "1");
    await until("the refusal", () => heard.length === 2);

    assert.throws(() => ann.setInput({ move: [NaN, 0, 0] }), RangeError);
    for (const buttons of [1, 3, 0]) ann.setInput({ move: [1, 0, 0], buttons });
    await ann.ping();
    const second = game.wait(1);
    await game.send({ step: 60 });
    await second;
    await game.ping();
    assert.deepEqual(heard, [ann.name, true, 1, 2, 0]);
    await until("Ann's snapshot", () => ann.world.tick === 61);
    assert.deepEqual(ann.body?.position, game.world.find("Änn ⚽")?.position);
    assert(must(ann.body).position[0] > 3);
  }));

test("a refusal at the door names its reason", () =>
  serve(FLOOR, [], async (server) => {
    await assert.rejects(server.control({ secret: "wrong" }), { reason: "unauthorized" });
    const ann = await server.keep(play(server.address, { name: "Ann" }));
    await assert.rejects(play(server.address, { name: "Ann" }), { reason: "name_taken" });
    await assert.rejects(watch("nonsense"), /not HOST:PORT/);
    const dead = await line(server);
    dead.cut();
    await assert.rejects(watch(dead.address), { reason: "disconnected", message: /^cannot connect to 127/ });

    const closed = next(ann, "close");
    await (await server.control()).send({ kick: { player: "Ann", reason: "offside" } });
    assert.deepEqual([(await closed).reason, (await closed).message], ["kicked", "offside"]);
    await assert.rejects(ann.ping(), { reason: "kicked" });
  }));

test("a player whose line is cut comes back to its body, its controls and every event", () =>
  serve(FLOOR, ["--paused", "--grace", "600"], async (server) => {
    const game = await server.control();
    const exact = story(game);
    const path = await line(server);
    const ann = await server.keep(play(path.address, { name: "Ann", reconnectSeconds: 600 }));
    const heard = story(ann);
    ann.setInput({ move: [1, 0, 0] });
    await ann.ping();
    await game.send({ step: 10 });
    await until("a body", () => ann.body);
    const { id } = must(ann.body);

    const lost = next(ann, "disconnect");
    path.cut();
    await lost;
    const pong = ann.ping();
    await game.send([{ spawn: { shape: BALL, position: [0, 2, 9], restitution: 0.7 } }, { step: 200 }]);
    const back = next(ann, "reconnect");
    path.up = true;
    assert.deepEqual(await back, { resumed: true });
    await pong;
    await game.send({ step: 60 });
    await until("Ann's snapshot", () => ann.world.tick === 270);
    assert.equal(ann.body?.id, id);
    near(must(ann.body).velocity, [5, 0, 0], 0.1);
    assert(exact.length > 4);
    assert.deepEqual(heard, exact);
  }));

test("a controller that returns is told only what changed, and a client gives up in the end", () =>
  serve(FLOOR, [], async (server) => {
    const path = await line(server);
    const ann = await server.keep(play(server.address, { name: "Ann" }));
    await server.keep(play(server.address, { name: "Bob" }));
    const witness = await server.control();
    await until("two players", () => witness.players.size === 2);
    const quitter = await server.keep(watch(path.address, { reconnectSeconds: 0 }));
    const game = await server.control({ reconnectSeconds: 600 }, path.address);
    const heard: string[] = [];
    for (const type of ["join", "leave"] as const) game.on(type, ({ player }) => heard.push(`${type} ${player}`));
    await until("two joins", () => heard.length === 2);

    const closed = next(quitter, "close");
    path.cut();
    assert.equal((await closed).reason, "disconnected");
    ann.close();
    await server.keep(play(server.address, { name: "Cy" }));
    await until("the change", () => witness.players.has("Cy") && !witness.players.has("Ann"));
    path.up = true;
    await until("the news", () => heard.length >= 4);
    assert.deepEqual(heard, ["join Ann", "join Bob", "leave Ann", "join Cy"]);
  }));

test("a view limits what a spectator knows", () =>
  serve(FLOOR, [], async (server) => {
    const spectator = await server.keep(watch(server.address));
    const row = { count: [2, 1, 1], step: [100, 0, 0] } as const;
    await (await server.control()).send({ spawn: { name: "ball", shape: BALL, position: [0, 1, 0], repeat: row } });
    await until("both balls", () => spectator.world.find("ball.1"));
    assert.throws(() => spectator.setView([0, 0, 0], -1), RangeError);
    // More than the server's limit on messages, were each one sent.
    for (let x = 10_000; x >= 0; x--) spectator.setView([x / 10_000, 0, 0], 10);
    await until("one ball", () => !spectator.world.find("ball.1"));
    await spectator.ping();
    assert(spectator.world.find("ball.0"));
  }));

test("over TLS, a token says who plays and where, and the server's certificate is checked", () =>
  guarded((guard) =>
    serve(FLOOR, guard.options, async (server) => {
      const address = `tls://${server.address}`;
      const { ca } = guard;
      const joinToken = guard.token("--name", "Zoë", "--room", "red");
      const player = await server.keep(play(address, { ca, joinToken }));
      const game = await server.control({ ca, room: "red" }, address);
      assert.deepEqual([player.name, ...game.players.keys()], ["Zoë", "Zoë"]);

      await assert.rejects(play(address, { ca }), { reason: "unauthorized" });
      await assert.rejects(play(server.address, { joinToken }), { reason: "needs_tls" });
      await assert.rejects(play(address, { joinToken }), /SELF_SIGNED/);
      await assert.rejects(play(address.replace("127.0.0.1", "localhost"), { ca, joinToken }), /ALTNAME/);
      await assert.rejects(play(server.address, { ca }), /tls:/);
    }),
  ));

test("a player that a recording made a spectator resumes with its token", () =>
  guarded((guard) =>
    serve("tests/recordings/football.arb", guard.options, async (server) => {
      const wire = await line(server);
      const joinToken = guard.token("--name", "Ann");
      const player = await server.keep(play(`tls://${wire.address}`, { ca: guard.ca, joinToken }));
      const outcome = new Promise((resolve) => {
        player.on("reconnect", resolve);
        player.on("close", resolve);
      });
      wire.cut();
      wire.up = true;
      assert.deepEqual(await outcome, { resumed: true });
    }),
  ));

test("a client whose timers never fire, as in a hidden tab, is not idle in a paused room", (context) =>
  serve(FLOOR, ["--paused", "--idle-timeout", "3"], async (server) => {
    const watcher = await server.keep(watch(server.address));
    const timers = context.mock.method(globalThis, "setTimeout", () => undefined);
    let statuses = 0;
    watcher.on("status", () => ++statuses);
    await until("five seconds of news", () => statuses > 5 || !watcher.connected);
    timers.mock.restore();
    assert(watcher.connected);
  }));

test("steering in a paused room is no flood, and its last word arrives", () =>
  serve(FLOOR, ["--paused"], async (server) => {
    const game = await server.control();
    const player = await server.keep(play(server.address, { name: "Ann" }));
    await game.send({ step: 1 });
    for (let x = 1; x <= 10_000; x++) player.setInput({ look: [x, 0, 0] });
    await player.ping();
    await until("the last input", async () => {
      await game.send({ step: 10 });
      return game.players.get("Ann")?.look[0] === 10_000;
    });
  }));

test("a controller says that its server has stopped, and goes on when that is back", (context) =>
  inFolder((folder) =>
    serve(FLOOR, ["--record", `${folder}/match.arb`], async (server) => {
      const warn = context.mock.method(console, "warn", () => undefined);
      const game = await server.control();
      let beats = 0;
      game.every(2, () => ++beats);
      await server.restart(() => until("the goodbye", () => !game.connected));
      assert.match(String(warn.mock.calls[0]?.arguments[0]), /the server is stopping; dialling again/);
      await until("the controller to be back", () => game.connected);
      const before = beats;
      await game.wait(0.1);
      assert(beats >= before + 3);
    }),
  ));

test("a player tells a controller any JSON value, and hears of a refusal", () =>
  serve(FLOOR, [], async (server) => {
    const game = await server.control();
    const heard: unknown[] = [];
    game.on("player_message", ({ player, data }) => heard.push([player, data]));
    const ann = await server.keep(play(server.address, { name: "Ann" }));
    void ann.tell("é".repeat(9000));
    await assert.rejects(ann.tell("é".repeat(1024)), /longer than 2048 bytes/);
    await assert.rejects(ann.tell(undefined), /"data" is missing/);
    const values = [{ text: '</b>"\n😀', list: [1.5, null] }, null, 1e300];
    for (const value of values) await ann.tell(value);
    await until("the tells", () => heard.length === values.length);
    assert.deepEqual(heard, values.map((value) => ["Ann", value]));
  }));

test("a request that a closing room refuses has the reason of its goodbye", () =>
  serve(FLOOR, ["--paused", "--ticks", "600"], async (server) => {
    const game = await server.control();
    await assert.rejects(game.send({ remove: { body: "ghost" } }), { reason: "refused" });
    await Promise.all([
      game.send({ step: 900 }),
      assert.rejects(game.send({ spawn: { shape: BALL } }), { reason: "finished" }),
    ]);
  }));
