// tests/unit/prediction checks the predictor to the millimetre, on a fake clock. These run in real time, where a busy
// machine can make an input late, so they check what the web library adds.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { get, type IncomingMessage } from "node:http";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { play } from "arbiter-client";
import { inFolder, inProject, must, near, PROGRAM, serve, until } from "./server.js";
import { box, pressAndRelease, RANGE, runInto, Screen, SLOW_LINK, strafeAndShoot, yard } from "./trials.js";

test("a key moves the body within two frames", async () => assert((await pressAndRelease(1)).frames <= 2));

test("a crate that is pushed is drawn with the walker", async () => {
  const { deepest, moved } = await runInto("dynamic");
  assert(moved > 1 && Math.abs(deepest) < 0.05, `${deepest} m deep`);
});

const JUDGE = `export default (game) => {
  game.on("input", async ({ player, pressed, tick }) => {
    const { body } = pressed ? await game.send({ raycast: { from_player: player } }) : {};
    if (body) await game.send({ set_value: { key: "hit", value: body + " at " + tick } });
  });
};`;

test("a shooter who strafes hits what is under its crosshair, also when its inputs are played again", () =>
  inFolder(async (folder) => {
    writeFileSync(`${folder}/scene.json`, JSON.stringify(RANGE));
    writeFileSync(`${folder}/rules.js`, JUDGE);
    assert.equal(await strafeAndShoot(4, SLOW_LINK, folder, ["--record", `${folder}/match.arb`]), 4);
    const again = execFileSync(PROGRAM, ["simulate", folder, "--inputs", `${folder}/match.arb`], { encoding: "utf8" });
    assert(must(again.match(/target at/g)).length >= 3); // The recording may end before the last is set.
  }));

test("a jump, a landing on a hull and a crouch are shown at once, and once", () => {
  const points = [-2, 2].flatMap((x) => [-2, 2].flatMap((z) => [[x, 0, z], [x, 0.1, z]]));
  const mat = { name: "mat", motion: "static", shape: { type: "hull", points } };
  const scene = { ...yard(mat), player: { control: "walk" } };
  return serve(scene, [], async (server) => {
    const screen = await Screen.join(server);
    const heard = { jumps: 0, predicted: 0, confirmed: 0, unannounced: 0 };
    const listen = (): void => {
      const { jumped, predictedEvents, events } = screen.picture;
      heard.jumps += +jumped;
      heard.predicted += predictedEvents.length;
      for (const event of events) {
        if (event.type === "collision_enter") heard[event.predicted ? "confirmed" : "unannounced"]++;
      }
    };
    await screen.hold({ jump: true }, 3, listen);
    assert.equal(heard.jumps, 1);
    await screen.hold({}, 120, listen);
    assert.deepEqual(heard, { jumps: 1, predicted: 1, confirmed: 1, unannounced: 0 });

    const standing = screen.drawn().position;
    const redefined = await screen.hold({ crouch: true }, 3, () => screen.picture.redefined.has(screen.drawn()));
    assert(redefined.includes(true) && screen.drawn().crouching && !must(screen.player.body).crouching);
    assert(screen.picture.predicted.has(screen.drawn()));
    near(screen.drawn().position, [standing[0], standing[1] - 0.3, standing[2]], 0.01);
    const { shape } = screen.drawn();
    await until("the server's crouch", () => screen.player.body?.crouching);
    assert.deepEqual(shape, screen.player.body?.shape);
  });
});

test("a kart's wheels steer before the server hears of it, and a shove is counted", () =>
  serve({ player: { control: "drive" }, bodies: [box([400, 1, 400], [0, -0.5, 0])] }, [], async (server) => {
    const screen = await Screen.join(server);
    const { player } = screen;
    await screen.hold({ steer: 1 }, 4);
    assert(must(screen.drawn().wheels[0]).steer > 0.01 && must(player.body?.wheels[0]).steer === 0);
    assert(player.roundTripMs >= 150);

    const before = must(player.prediction);
    await (await server.control()).send({ impulse: { body: "Ann", impulse: [0, 900, 0] } });
    const corrected = (): boolean => must(player.prediction).corrections > before.corrections;
    await until("a correction", () => screen.frame({}).then(corrected));
    const after = must(player.prediction);
    assert(after.active && after.replays > before.replays && after.largestCorrection > 0.1 && after.leadTicks > 9);
  }));

test("a paused room is drawn exactly, and prediction goes on after it", () =>
  serve(yard(), [], async (server) => {
    const [screen, game] = [await Screen.join(server), await server.control()];
    const walkUntil = (what: string, condition: () => unknown): Promise<void> =>
      until(what, () => screen.frame({ move: [1, 0, 0] }).then(condition));
    const x = (): number => must(screen.player.body).position[0];
    await walkUntil("a start", () => x() > 1);
    await game.send({ pause: true });
    await walkUntil("the pause", () => screen.player.status.paused && screen.player.world.tick === game.world.tick);
    assert.equal(screen.picture.predictedTick, undefined);
    near(screen.drawn().position, must(game.world.find("Ann")).position, 1e-6);
    await game.send({ pause: false });
    await walkUntil("a lead", () => screen.picture.predictedTick && screen.drawn().position[0] > x() + 0.8);
  }));

test("a thin player loads no engine, and one that cannot load it is told where it looked", () =>
  serve(yard(), [], async (server) => {
    const predictorUrl = "file:///no/such.wasm";
    const thin = await server.keep(play(server.address, { predictorUrl }));
    assert.deepEqual([thin.prediction, thin.draw().predictedTick], [undefined, undefined]);
    await assert.rejects(play(server.address, { predict: true, predictorUrl }), /predictor from file:.*such.wasm/);
    assert.throws(() => thin.setAddedLatency(-1), RangeError);
  }));

test("the module is served in under 400 kB, and compressed only for those who accept that", () =>
  serve(yard(), [], async (server) => {
    const download = async (name: string, accepted: string): Promise<Buffer> => {
      const options = { headers: { "Accept-Encoding": accepted } };
      const response = await new Promise<IncomingMessage>((resolve, reject) =>
        get(`http://${server.address}/${name}`, options, resolve).on("error", reject),
      );
      const body = await buffer(response);
      assert.equal(response.headers.vary, "Accept-Encoding");
      assert.equal(response.headers["content-encoding"], body[0] === 0x1f ? "gzip" : undefined);
      return body;
    };
    const module = readFileSync(inProject("client/web/dist/arbiter-predictor.wasm"));
    const compressed = await download("arbiter-predictor.wasm", "gzip, deflate, br");
    assert(compressed.length < 400_000, `${compressed.length} bytes`);
    assert(gunzipSync(compressed).equals(module));
    for (const refusal of ["", "identity", "br", "gzip;q=0", "br, GZip; Q=0.000", ";;,"]) {
      assert((await download("arbiter-predictor.wasm", refusal)).equals(module), refusal);
    }
    for (const name of ["arbiter-viewer.js", "arbiter-client.js"]) {
      assert(gunzipSync(await download(name, "br;q=1.0, gzip;q=0.5")).equals(await download(name, "")));
    }
  }));
