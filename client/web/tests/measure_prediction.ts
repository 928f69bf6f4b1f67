// node build/measure_prediction.js [feel] [levels] [replay]: the web library's figures in docs/reference/figures.md.

import { existsSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import type * as library from "arbiter-client";
import { forwardOf, length, minus } from "../library/motion.js";
import { browse } from "./browser.js";
import { inProject, must, serve } from "./server.js";
import { box, pressAndRelease, runInto, Screen, SLOW_LINK, strafeAndShoot, yard } from "./trials.js";

const mm = (metres: number): string => `${(1000 * metres).toFixed(1)} mm`;

async function feel(): Promise<void> {
  const { frames, pulledBack } = await pressAndRelease(8);
  console.log(`A key moves the body in at most ${frames} frames; it is pulled back by ${mm(pulledBack)}`);
  console.log(`Deepest in a wall: ${mm((await runInto("static")).deepest)}`);
  console.log(`Deepest in a crate: ${mm((await runInto("dynamic")).deepest)}`);
  console.log(`Hits of 28, predicting: ${await strafeAndShoot(28, SLOW_LINK)}`);
  console.log(`Hits of 28, thin, at 100 ms: ${await strafeAndShoot(28, { addedLatencyMs: 100 })}`);
}

/** Gives a frame's input, from the player's body as it was drawn. */
type Keys = (body: library.Body, frame: number) => Partial<library.Input>;

/** Plays for half a minute. */
function trial(name: string, scene: object, keys: Keys): Promise<void> {
  return serve(scene, [], async (server) => {
    const screen = await Screen.join(server);
    const before = must(screen.player.prediction);
    let way = 0;
    const heights: number[] = [];
    for (let frame = 0; frame < 1800; frame++) {
      const { position } = screen.drawn();
      await screen.frame(keys(screen.drawn(), frame));
      way += length(minus(screen.drawn().position, position));
      heights.push(position[1]);
    }
    const gained = (key: "ticks" | "corrections" | "replays" | "lateInputs"): number =>
      must(screen.player.prediction)[key] - before[key];
    const share = (100 * (1 - gained("corrections") / gained("ticks"))).toFixed(1);
    console.log(
      `${name}: ${share}% of ${gained("ticks")} ticks uncorrected;`,
      `${gained("replays")} replays, ${gained("lateInputs")} late inputs;`,
      `it went ${way.toFixed(0)} m,`,
      `at heights from ${Math.min(...heights).toFixed(1)} to ${Math.max(...heights).toFixed(1)} m`,
    );
  });
}

/** Other keys twice a second. */
function wander(frame: number): { move: library.Vec3; jump: boolean } {
  const turn = Math.floor(frame / 30);
  return { move: [Math.cos(turn * 0.9), 0, Math.sin(turn * 2.4)], jump: turn % 5 === 0 };
}

/** The middle of the track's road, from its start. */
const ROAD = [
  [-104, -188], [-95, -172], [-78, -158], [-51, -152], [-3, -153], [86, -154], [107, -148], [119, -133], [120, -114],
];

/** Drives by keys for each point of the road in turn, at about 10 m/s. */
function autopilot(): Keys {
  const ahead = ROAD.map(([x = 0, z = 0]): library.Vec3 => [x, 0, z]);
  return ({ position, rotation, velocity }) => {
    if (!ahead[0]) return { brake: 1 };
    const [way, forward] = [minus(ahead[0], position), forwardOf(rotation)];
    if (length(way) < 8) ahead.shift();
    const toRight = (forward[0] * way[2] - forward[2] * way[0]) / length(way);
    return { throttle: length(velocity) < 10 ? 1 : 0, steer: Math.abs(toRight) < 0.05 ? 0 : Math.sign(toRight) };
  };
}

async function levels(): Promise<void> {
  const stairs = [0, 1, 2].map((i) => box([3 - i / 2, 0.3, 40], [2.5 + i / 4, 0.15 + 0.3 * i, 0]));
  const path = { keys: [{ time: 2, position: [6, -0.09, 0] }], repeat: "bounce" };
  const lift = box([4, 0.2, 40], [6, 0.8, 0], { motion: "kinematic", path });
  const trials = [
    // It makes for the lift, and then for the foot of the stairs, in turn.
    trial("Stairs and a lift", yard(...stairs, lift), ({ position }, frame) => {
      const { move, jump } = wander(frame);
      const way = (frame % 480 < 300 ? 6 : 0) - position[0];
      return { move: [Math.abs(way) < 1 ? 0 : Math.sign(way), 0, move[2] / 4], jump };
    }),
  ];
  const folder = inProject("../shared/data/levels");
  if (existsSync(folder)) {
    const player = { control: "drive", spawn_points: [[-104, 0.7, -188]], body: { rotation: [0, 0.9674, 0, -0.2534] } };
    const arena = { levels: [{ file: `${folder}/zdm2.glb` }], player: { control: "walk" } };
    trials.push(
      trial("Real level", arena, (_, frame) => wander(frame)),
      trial("Kart", { levels: [{ file: `${folder}/track-draco.glb` }], player }, autopilot()),
    );
  }
  await Promise.all(trials);
}

/** The walker and 50 crates ride a platform, so all are awake. A command to one makes each snapshot disagree. */
function replayOn(name: string, platform: object): Promise<void> {
  const table = { motion: "kinematic", position: [0, -0.05, 0], ...platform };
  const repeat = { count: [5, 1, 5], step: [0.45, 0, 0.42] };
  const crates = [-2, 0.6].map((z, i) =>
    box([0.4, 0.4, 0.4], [-1, 0.3, z], { name: `crate${i}`, motion: "dynamic", repeat }),
  );
  return browse(yard(table, ...crates), [], async (open, server) => {
    const game = await server.control({ snapshotRate: 1 });
    const page = await open("");
    // Without a GPU, the viewer's own frames would take both cores.
    await page.addInitScript("requestAnimationFrame = () => 0");
    await page.reload();
    let force = 0;
    const push = (): Promise<unknown> => game.send({ force: { body: "#3", force: [0, ++force / 1e4, 0] } });
    const pester = setInterval(() => void push().catch(() => undefined), 25);
    const frames = await page.evaluate(async (url) => {
      const { play } = (await import(url)) as typeof library;
      // Times the module's part of draw() too: the replay, the frame's own tick, and the poses.
      let moduleMs = 0;
      const instantiate = WebAssembly.instantiate.bind(WebAssembly);
      const timed = async (module: WebAssembly.Module, imports: WebAssembly.Imports): Promise<object> => {
        const { exports } = await instantiate(module, imports);
        const draw = (now: number): number => {
          const start = performance.now();
          const result = (exports["draw"] as typeof draw)(now);
          moduleMs = performance.now() - start;
          return result;
        };
        return { exports: { ...exports, draw } };
      };
      Object.assign(WebAssembly, { instantiate: timed });
      const player = await play(location.host, { predict: true, addedLatencyMs: 270 });
      const replays = [];
      for (let frame = 0; frame < 900; frame++) {
        await new Promise((resolve) => setTimeout(resolve, 16));
        const [before, start] = [player.prediction?.replayedTicks ?? 0, performance.now()];
        player.draw();
        const [ms, after] = [performance.now() - start, player.prediction];
        const ticks = (after?.replayedTicks ?? 0) - before;
        if (after && ticks > 0 && frame > 200) replays.push({ ms, moduleMs, ticks, bodies: after.bodies });
      }
      return replays;
    }, "/arbiter-client.js");
    clearInterval(pester);
    const quantile = (key: keyof (typeof frames)[0], share: number): number =>
      must(frames.map((frame) => frame[key]).sort((a, b) => a - b)[Math.floor(share * frames.length)]);
    const times = (key: "ms" | "moduleMs"): string => [0.5, 0.9].map((at) => quantile(key, at).toFixed(1)).join(" / ");
    const [ticks, bodies] = [quantile("ticks", 0.5), quantile("bodies", 0.5)];
    console.log(`Chromium, on ${name}: ${frames.length} replays of ${ticks} ticks and ${bodies} bodies`);
    console.log(`The module takes ${times("moduleMs")} ms, and all of draw() ${times("ms")} (median / p90)`);
  });
}

async function replay(): Promise<void> {
  const [square, round] = [{ type: "box", size: [12, 0.2, 12] }, { type: "cylinder", radius: 6, height: 0.2 }];
  await replayOn("a ferry", { shape: square, velocity: [1.5, 0, 0] });
  await replayOn("a square turntable", { shape: square, angular_velocity: [0, 0.3, 0] });
  await replayOn("a round turntable", { shape: round, angular_velocity: [0, 0.3, 0] });
  const module = readFileSync(inProject("client/web/dist/arbiter-predictor.wasm"));
  console.log(`The module has ${module.length} bytes, and ${gzipSync(module, { level: 9 }).length} with gzip`);
}

for (const [name, measure] of Object.entries({ feel, levels, replay })) {
  if (process.argv.length === 2 || process.argv.includes(name)) await measure();
}
