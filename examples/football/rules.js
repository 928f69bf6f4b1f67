// Ball football: the first team to three goals wins. Run it with `./dev play examples/football`.

import { control } from "arbiter-client";

const { ARBITER_ADDRESS = "127.0.0.1:7777", ARBITER_CONTROLLER_SECRET } = process.env;
export const game = await control(ARBITER_ADDRESS, { secret: ARBITER_CONTROLLER_SECRET });

/** @typedef {{ name: string, color: string, side: number }} Team */
const BLUE = { name: "Blue", color: "#2f8fff", side: -1 };
const RED = { name: "Red", color: "#ff4f5e", side: 1 };
const GOALS_TO_WIN = 3;

// The score and the teams are kept in shared values. Every client gets them, and so do restarted rules.
/** @param {string} key @param {string | number} value */
const share = (key, value) => ({ set_value: { key, value: String(value) } });
/** @param {Team} team */
const goals = (team) => Number(game.world.values.get(team.name) ?? 0);

/** @type {Map<string, Team>} */
const teams = new Map();
/** @param {Team} team */
const members = (team) => [...teams.keys()].filter((player) => teams.get(player) === team);
for (const player of game.players.keys()) {
  const team = [BLUE, RED].find(({ color }) => color === game.world.values.get(`color:${player}`));
  if (team) teams.set(player, team);
}

/** @param {string} player @param {Team} team @returns {import("arbiter-client").Step} */
function lineUp(player, team) {
  const place = members(team).indexOf(player);
  const z = [0, -3, 3, -6, 6][place % 5] ?? 0;
  return { move: { player, position: [team.side * (6 + 2 * (Math.floor(place / 5) % 4)), 0.6, z] } };
}

game.on("join", async ({ player }) => {
  if (teams.has(player)) return;
  const team = members(BLUE).length <= members(RED).length ? BLUE : RED;
  teams.set(player, team);
  const text = `You play for ${team.name}. F kicks the ball.`;
  await game.send([share(`color:${player}`, team.color), lineUp(player, team), { message: { player, text } }]);
});

game.on("leave", async ({ player }) => {
  teams.delete(player);
  await game.send(share(`color:${player}`, ""));
});

game.on("input", async ({ player, pressed }) => {
  const [kicker, ball] = [game.world.find(player), game.world.find("ball")];
  if (!(pressed & 1) || !kicker || !ball) return;
  const [x, z] = [ball.position[0] - kicker.position[0], ball.position[2] - kicker.position[2]];
  const distance = Math.hypot(x, z);
  if (distance > 2.5 || distance < 0.1 || Math.abs(ball.position[1] - kicker.position[1]) > 2) return;
  await game.send({ impulse: { body: "ball", impulse: [(70 * x) / distance, 8, (70 * z) / distance] } });
});

let celebrating = false;

game.on("trigger_enter", async ({ a: goal, b: body, ofView }) => {
  if (body.name !== "ball" || celebrating) return;
  celebrating = true;
  try {
    const team = goal.name === "Blue goal" ? RED : BLUE;
    // Restarted rules also hear of a ball that is in the net already. That is no new goal.
    const score = goals(team) + (ofView ? 0 : 1);
    const won = score >= GOALS_TO_WIN;
    await game.send([share(team.name, score), { message: { text: `${team.name} ${won ? "wins" : "scores"}!` } }]);
    await game.wait(2);
    await game.send([
      { set: { body: "ball", position: [0, 3, 0], velocity: [0, 0, 0], angular_velocity: [0, 0, 0] } },
      ...[BLUE, RED].flatMap((side) => members(side).map((player) => lineUp(player, side))),
      ...(won ? [share(BLUE.name, 0), share(RED.name, 0)] : []),
    ]);
  } finally {
    celebrating = false;
  }
});

await game.send([BLUE, RED].map((team) => share(team.name, goals(team))));
