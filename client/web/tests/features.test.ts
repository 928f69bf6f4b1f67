// Players, vehicles, fields, height fields and values of bodies, in the library against a real server.

import assert from "node:assert/strict";
import { test } from "node:test";
import { type Client, type Controller, play, type Player, watch } from "arbiter-client";
import { block, CAR, FLOOR, WALKER } from "./scenes.js";
import { inFolder, must, near, serve, until } from "./server.js";

const BALL = { type: "sphere", radius: 0.5 } as const;

/** Steps a paused room once the clients' inputs are there, and waits until they have all seen the outcome. */
async function step(game: Controller, ticks: number, ...clients: Pick<Client, "ping" | "world">[]): Promise<void> {
  for (const client of clients) await client.ping();
  await game.send({ step: ticks });
  await until("the clients", () => clients.every(({ world }) => world.tick === game.world.tick));
}

const heightOf = ({ body }: Player): number =>
  body?.shape.type === "capsule" ? 2 * (body.shape.halfHeight + body.shape.radius) : NaN;

for (const encoding of ["packed", "plain"] as const) {
  test(`in ${encoding}, others see a player look, crouch and take the wheel`, () =>
    serve({ player: WALKER, bodies: [FLOOR, CAR] }, ["--paused"], async (server) => {
      const game = await server.control();
      const ann = await server.keep(play(server.address, { name: "Ann", encoding }));
      const spectator = await server.keep(watch(server.address, { encoding }));
      await step(game, 60, ann, spectator);
      const seen = must(spectator.draw().world.find("Ann"));
      assert.deepEqual([seen.control, seen.look, seen.crouching, ann.vehicle], ["walk", [0, 0, 0], false, undefined]);

      const standing = heightOf(ann);
      ann.setInput({ look: [3, -4, 0], crouch: true });
      await step(game, 10, ann, spectator);
      assert.deepEqual([...spectator.draw().redefined], [seen]);
      near(seen.look, [0.6, -0.8, 0], 0.002);
      assert(seen.crouching && Math.abs(heightOf(ann) / standing - 2 / 3) < 0.01);
      assert.deepEqual(seen.shape, ann.body?.shape);

      await game.send({ set_player: { player: "Ann", drives: "car" } });
      ann.setInput({ throttle: 1, steer: 0.5 });
      await step(game, 60, ann, spectator);
      const exact = must(game.world.find("car"));
      const car = must(spectator.draw().world.find("car"));
      assert.deepEqual([seen.drives, ann.vehicle?.name, game.players.get("Ann")?.steer], [exact.id, "car", 0.5]);
      assert.deepEqual(ann.draw().world.find("car")?.position, exact.position);
      assert(exact.position[2] < -1 && exact.position[0] > 4, "it went forward, and to the right");
      assert.deepEqual(
        car.wheels.map(({ steer, grounded }) => [steer > 0.05, grounded]),
        [true, true, false, false].map((steers) => [steers, true]),
      );
      for (const [i, wheel] of exact.wheels.entries()) {
        const { position, compression, steer, roll } = must(car.wheels[i]);
        near(position, must(CAR.vehicle.wheels[i]).position, 1e-6);
        near(
          [10 * compression, steer, Math.cos(roll)],
          [10 * wheel.compression, wheel.steer, Math.cos(wheel.roll)],
          0.02,
        );
      }
    }));
}

test("set changes a body in place, and a picture tells of it once", () =>
  serve({ bodies: [FLOOR, block("door", [1, 2, 1], [0, 1, 0])] }, ["--paused"], async (server) => {
    const game = await server.control();
    const spectator = await server.keep(watch(server.address));
    const door = must(spectator.draw().world.find("door"));
    await game.send({ set: { body: "door", tag: "red", shape: BALL, motion: "dynamic", surface_velocity: [2, 0, 0] } });
    await step(game, 10, spectator);
    const { added, removed, redefined } = spectator.draw();
    assert.deepEqual([added.size, removed.size, [...redefined], spectator.draw().redefined.size], [0, 0, [door], 0]);
    assert.deepEqual([door.tag, door.shape, door.motion, door.surfaceVelocity], ["red", BALL, "dynamic", [2, 0, 0]]);
    assert(door.position[1] < 0.9, "it falls");

    await game.send({ set: { body: "door", motion: "static", trigger: true, field: { fluid: { flow: [0, 0, 1] } } } });
    await step(game, 1, spectator);
    spectator.draw();
    assert.deepEqual(door.field, {
      gravity: undefined,
      launch: undefined,
      fluid: { density: 1000, drag: 2, flow: [0, 0, 1] },
    });
  }));

test("a body's values go with it, and private ones only to those who may see them", () =>
  serve({ bodies: [FLOOR, block("chest", [1, 1, 1], [9, 0.5, 0])] }, ["--paused"], async (server) => {
    const game = await server.control();
    const ann = await server.keep(play(server.address, { name: "Ann" }));
    const bob = await server.keep(play(server.address, { name: "Bob" }));
    await step(game, 1, ann, bob);
    await game.send([
      { set_value: { body: "chest", key: "lock", value: "shut" } },
      { set_value: { body: "chest", key: "gold", value: "7", to: ["Ann"] } },
      { set_value: { key: "plot", value: "twist", to: [] } },
    ]);
    await step(game, 1, ann, bob);
    const known = ({ world }: Pick<Client, "world">): object => ({
      ...Object.fromEntries(world.values),
      ...Object.fromEntries(must(world.find("chest")).values),
    });
    assert.deepEqual(known(game), { plot: "twist", lock: "shut", gold: "7" });
    assert.deepEqual(
      [known(ann), known(ann.draw())],
      [
        { lock: "shut", gold: "7" },
        { lock: "shut", gold: "7" },
      ],
    );
    assert.deepEqual(known(bob), { lock: "shut" });

    await game.send({ set_value: { body: "chest", key: "lock", value: "" } });
    await step(game, 1, ann, bob);
    assert.deepEqual([known(ann.draw()), known(bob)], [{ gold: "7" }, {}]);
  }));

test("a height field comes as samples, and as the triangles that the server's rays hit", () => {
  const heights = [0, 1, 0, 2, 0, 3];
  const hill = {
    name: "hill",
    motion: "static",
    shape: { type: "heightfield", columns: 3, rows: 2, spacing: [1, 4], heights },
  };
  return serve({ bodies: [hill] }, [], async (server) => {
    const game = await server.control({ geometry: true });
    await until("the geometry", () => game.world.geometry.size > 0);
    const { shape } = must(game.world.find("hill"));
    const geometry = shape.type === "heightfield" ? game.world.geometry.get(shape.geometry) : undefined;
    assert(geometry?.type === "triangles");
    assert.deepEqual(geometry.heightField, {
      columns: 3,
      rows: 2,
      spacing: [1, 4],
      heights: Float32Array.from(heights),
    });
    const { vertices, indices } = geometry;
    assert.equal(indices.length, 12);
    for (let first = 0; first < indices.length; first += 3) {
      const mean = (axis: number): number =>
        indices.subarray(first, first + 3).reduce((sum, index) => sum + must(vertices[3 * index + axis]) / 3, 0);
      const hit = await game.send({ raycast: { origin: [mean(0), 9, mean(2)], direction: [0, -1, 0] } });
      assert(hit.type === "hit");
      near(hit.point, [mean(0), mean(1), mean(2)], 0.001);
    }
  });
});

test("explosions, hits, optional steps and rest have typed results", () =>
  serve({ bodies: [FLOOR] }, [], async (server) => {
    const game = await server.control();
    const rested = new Promise((resolve) => game.on("rest", ({ a }) => resolve(a.name)));
    const [, missing, hit, blast] = await game.send([
      { spawn: { name: "crate", shape: { type: "box", size: [2, 2, 2] }, position: [3, 1, 0], report_rest: true } },
      { remove: { body: "nobody" }, optional: true },
      { raycast: { origin: [0, 1.5, 0], direction: [1, 0, 0] } },
      { explode: { position: [0, 1, 0], radius: 8, impulse: 100 } },
    ]);
    assert(missing.type === "skipped" && hit.type === "hit" && blast.type === "explosion");
    assert.match(missing.error, /nobody/);
    near(hit.local_point, [-1, 0.5, 0], 1e-4);
    assert.deepEqual(blast.bodies, ["crate"]);
    assert(Math.abs(must(blast.shares[0]) - 0.75) < 1e-4);
    assert.equal(await rested, "crate");
  }));

test("a resume token outlasts a restart of the server", () =>
  inFolder((folder) =>
    serve({ bodies: [FLOOR] }, ["--record", `${folder}/match.arb`], async (server) => {
      const before = await server.keep(play(server.address, { name: "Ann" }));
      await until("a body", () => before.body);
      await server.restart(() => until("the goodbye", () => !before.connected));
      const after = await server.keep(play(server.address, { name: "Ann", resumeToken: before.resumeToken }));
      assert.equal(after.body?.id, must(before.body).id);
    }),
  ));

test("a resume token hands a player's body to another program", () =>
  serve({ bodies: [FLOOR] }, [], async (server) => {
    const first = await server.keep(play(server.address, { name: "Ann" }));
    await until("a body", () => first.body);
    const closed = new Promise((resolve) => first.on("close", ({ reason }) => resolve(reason)));
    const second = await server.keep(play(server.address, { name: "Ann", resumeToken: first.resumeToken }));
    assert.deepEqual([second.body?.id, await closed], [must(first.body).id, "replaced"]);
  }));

test("a client hears the events that it picks, and a misspelt filter is refused", () =>
  serve({ player: WALKER, bodies: [FLOOR] }, ["--paused"], async (server) => {
    const game = await server.control();
    const events = [
      { types: ["collision_enter"], own: true },
      { bodies: ["slow", "fast"], minSpeed: 4 },
      { layers: 4, minImpulse: 1 },
    ] as const;
    const ann = await server.keep(play(server.address, { name: "Ann", events }));
    const heard = new Set<string>();
    ann.on("collision_enter", ({ b }) => heard.add(b.name));
    const balls = [["slow", 0.6, 1], ["fast", 3, 1], ["other", 3, 1], ["marked", 3, 5]] as const;
    const spawns = balls.map(([name, y, layer], i) => ({
      spawn: { name, layer, shape: BALL, position: [2 * i, y, 5] as const },
    }));
    await game.send([...spawns, { step: 1 }]);
    await step(game, 60, ann);
    assert.deepEqual([...heard].sort(), ["Ann", "fast", "marked"]);

    await assert.rejects(watch(server.address, { events: [{ min_speed: 1 } as never] }), /no key "min_speed"/);
    await assert.rejects(watch(server.address, { events: [{ types: ["hit" as never] }] }), /"hit" is not a type/);
  }));
