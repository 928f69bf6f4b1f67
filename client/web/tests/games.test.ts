import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { MATCHES } from "./matches.js";
import { inFolder, inProject, PROGRAM } from "./server.js";

for (const [name, play] of Object.entries(MATCHES)) {
  test(`a match of ${name} is played to its end, and replays without its rules`, () =>
    inFolder(async (folder) => {
      const file = join(folder, "match.arb");
      await play(["--record", file]);
      execFileSync(PROGRAM, ["replay", "--strict", file], { stdio: "pipe" });
    }));
}

test("the tutorial's code is the football game's", () => {
  const read = (path: string): string => readFileSync(inProject(path), "utf8");
  const game = read("examples/football/rules.js") + read("examples/football/scene.json");
  const blocks = [...read("docs/tutorial.md").matchAll(/```(?:js|jsonc)\n(.*?)```/gs)];
  assert(blocks.length > 0);
  for (const [, code = ""] of blocks) {
    for (const line of code.split("\n")) assert(game.includes(line.trim()), `the game lacks: ${line}`);
  }
});
