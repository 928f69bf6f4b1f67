// A race against the clock. Run it with `./dev play examples/course`.

import { control } from "arbiter-client";

/** @typedef {import("arbiter-client").Vec3} Vec3 */

const { ARBITER_ADDRESS = "127.0.0.1:7777", ARBITER_CONTROLLER_SECRET } = process.env;
export const game = await control(ARBITER_ADDRESS, { secret: ARBITER_CONTROLLER_SECRET });

/** @type {Vec3} */
const START = [0, 1, 2];
/** @type {Map<string, { startTick: number, checkpoint: Vec3 }>} */
const runs = new Map();
let bridgeDown = false;

game.on("join", ({ player }) => game.send({ message: { player, text: "Reach the golden gate." } }));
game.on("leave", ({ player }) => runs.delete(player));

game.on("trigger_enter", async ({ a: trigger, b: body, tick }) => {
  if (!body.player) return;
  const player = body.name;
  const run = runs.get(player);
  if (trigger.name === "start line") {
    runs.set(player, { startTick: tick, checkpoint: START });
  } else if (trigger.name === "pit") {
    await game.send({ move: { player, position: run?.checkpoint ?? START } });
  } else if (run && trigger.name.startsWith("checkpoint") && trigger.position[2] < run.checkpoint[2]) {
    run.checkpoint = trigger.position;
    const text = trigger.name === "checkpoint.0" ? "Checkpoint! Point at the red target, and press F." : "Checkpoint!";
    await game.send({ message: { player, text } });
  } else if (run && trigger.name === "finish") {
    runs.delete(player);
    const seconds = (tick - run.startTick) / game.tickRate;
    const best = Math.min(seconds, parseFloat(game.world.values.get("Best time") ?? "Infinity"));
    await game.send([
      { set_value: { key: "Best time", value: `${best.toFixed(2)} s` } },
      { message: { text: `${player} finished in ${seconds.toFixed(2)} s` } },
      { move: { player, position: START } },
    ]);
  }
});

game.on("input", async ({ player, pressed, look }) => {
  const shooter = game.world.find(player);
  if (!(pressed & 1) || !shooter || Math.hypot(...look) === 0) return;
  // The target has moved on since the player saw it, so the ray is cast in the world that was on the screen.
  const shot = await game.send({
    raycast: { origin: shooter.position, direction: look, max_distance: 15, as_seen_by: player },
  });
  if (shot.type === "hit" && shot.body === "target" && !bridgeDown) await lowerBridge();
});

async function lowerBridge() {
  bridgeDown = true;
  await game.send([{ remove_joint: { joint: "winch" } }, { set_value: { key: "color:target", value: "#2fe0a0" } }]);
  await game.wait(8);
  await raiseBridge();
}

async function raiseBridge() {
  const winch = { name: "winch", a: "drawbridge", motor_speed: -0.5, motor_force: 15000 };
  await game.send([
    { add_joint: { ...winch, type: "hinge", anchor: [0, -0.15, -47.7], axis: [1, 0, 0] } },
    { set_value: { key: "color:target", value: "" } },
  ]);
  bridgeDown = false;
}

/** Moves a kinematic body to and fro, with a second's rest at each end, until the game closes. */
async function shuttle(/** @type {string} */ body, /** @type {Vec3} */ from, /** @type {Vec3} */ to, seconds = 2) {
  // A request can be lost with the connection. The next leg starts afresh, and makes up for it.
  const report = (/** @type {unknown} */ error) => console.error(`The ${body} missed a move:`, error);
  for (; ; [from, to] = [to, from]) {
    await game.wait(1);
    const speed = (/** @type {0 | 1 | 2} */ axis) => (to[axis] - from[axis]) / seconds;
    await game.send({ set: { body, position: from, velocity: [speed(0), speed(1), speed(2)] } }).catch(report);
    await game.wait(seconds);
    await game.send({ set: { body, velocity: [0, 0, 0] } }).catch(report);
  }
}

// The rules may have been restarted while the bridge was down.
if (game.world.values.has("color:target")) await raiseBridge();
void Promise.allSettled([
  shuttle("ferry", [0, -0.2, -5.6], [0, -0.2, -12.3], 3),
  shuttle("target", [-7, 2, -43], [7, 2, -43], 3),
]);
