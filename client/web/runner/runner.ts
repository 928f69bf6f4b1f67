// The program that the server starts for a game: `node - RULES.js`. It calls the rules for each room.

import { ArbiterError, control, type Game } from "arbiter-client";
import { describe } from "./faults.js";
import { loadRules, type Rules } from "./loader.js";

/** For the rules to store their results, once the last room has closed. */
const LINGER_MS = 1000;
/** The reasons for which a room ends. Any other means that this process has fallen out of step. */
const ENDINGS = ["finished", "stopping"];

const { ARBITER_ADDRESS: address = "", ARBITER_CONTROLLER_SECRET: secret } = process.env;
const games = new Set<Game>();
/** The room that each refusal came from, since the process hears of those that nobody awaited. */
const senders = new WeakMap<object, Game>();
let main: Game | undefined;

const isEnding = (error: unknown): boolean => error instanceof ArbiterError && ENDINGS.includes(error.reason);

function report(error: unknown, game = (error instanceof Object && senders.get(error)) || main): void {
  // What is on its way when a room closes is rejected, and that is nobody's fault.
  if (isEnding(error)) return;
  const text = describe(error);
  if (game?.reportFault(text) || main?.reportFault(text)) return;
  console.error(text);
  process.exitCode = 1;
}

function crash(error: unknown): never {
  console.error(error instanceof ArbiterError ? error.message : describe(error));
  process.exit(1);
}

function noteRefusals(game: Game): void {
  const send = game.send.bind(game) as (steps: unknown) => Promise<unknown>;
  const blame = (error: unknown): never => {
    if (error instanceof Object) senders.set(error, game);
    throw error;
  };
  game.send = ((steps: unknown) => send(steps).catch(blame)) as Game["send"];
}

async function run(rules: Rules, room?: string): Promise<void> {
  const game = await control(address, { secret, room, events: rules.events });
  games.add(game);
  main ??= game;
  noteRefusals(game);
  game.close = () => {
    throw new Error("rules cannot leave their room; to end it, send { close: {} }");
  };
  game.on("error", (error) => report(error, game));
  game.on("room_open", (opened) => start(rules, opened.room));
  game.on("close", (cause) => {
    if (!isEnding(cause)) crash(cause);
    games.delete(game);
    if (games.size === 0) setTimeout(() => process.exit(), LINGER_MS).unref();
  });
  try {
    await rules.start(game);
  } catch (error) {
    report(error, game);
  }
}

function start(rules: Rules, room?: string): void {
  run(rules, room).catch((error: unknown) => {
    if (!isEnding(error)) crash(error);
  });
}

// Node itself reports a failure to load, since only it knows the line of a syntax error.
void loadRules(process.argv[2] ?? "").then((rules) => {
  process.on("uncaughtException", (error) => report(error));
  process.on("unhandledRejection", (error) => report(error));
  start(rules);
});
