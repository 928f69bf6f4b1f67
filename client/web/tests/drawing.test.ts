// What the viewer draws of players, vehicles, changed bodies, fields and height fields, in a browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Step } from "arbiter-client";
import { browse, onDesktopAndPhone, picture, sees, shows, VIEWPORT } from "./browser.js";
import { block, CAR, FLOOR, WALKER } from "./scenes.js";

onDesktopAndPhone("a crouch, a new shape, a new tag and a body's values show, and a wall hides a name", (phone) =>
  browse(
    { player: WALKER, bodies: [FLOOR, block("sign", [1, 1, 1], [1.5, 1, -2], { tag: "Red" })] },
    [],
    async (open, server) => {
      const game = await server.control();
      const page = await open("play=Ann", phone);
      await shows(page, phone ? "#buttons" : "#keys", "crouch");
      const sign = await sees(page, "red", ({ area }) => area > 0);
      await game.send({ set: { body: "sign", tag: "blue", shape: { type: "box", size: [2, 2, 2] } } });
      await sees(page, "blue", ({ area }) => area > 3 * sign.area);
      await sees(page, "red", ({ area }) => area === 0);

      const standing = await sees(page, "magenta", ({ area }) => area > 0);
      await page.keyboard.down("c");
      await sees(page, "magenta", ({ top, bottom }) => bottom - top < 0.8 * (standing.bottom - standing.top));

      await game.send({ set_value: { body: "Ann", key: "p1", value: "10", to: ["Ann"] } });
      await shows(page, "#own-values dt", /^p1$/);
      await game.send([
        { set_value: { body: "Ann", key: "p1", value: "" } },
        { set_value: { body: "Ann", key: "p11", value: "0" } },
      ]);
      await shows(page, "#own-values dt", /^p11$/);

      const label = page.locator("#labels span", { hasText: "Bob" });
      await game.send({ join: { player: "Bob", position: [0, 0.91, -9] } });
      await label.waitFor();
      await game.send({ spawn: block("wall", [9, 9, 1], [0, 4, -6]) });
      await label.waitFor({ state: "hidden" });
    },
  ));

test("a look, a wheel, a belt and water each change the picture by themselves", () => {
  const bodies = [FLOOR, { ...CAR, position: [1.8, 0.55, 0] }, block("slab", [2, 0.4, 4], [-2, 0.2, 0])];
  return browse({ player: WALKER, bodies }, ["--paused"], async (open, server) => {
    const game = await server.control();
    await game.send([
      { join: { player: "Ann", position: [0, 0.91, 0] } },
      { drive: { body: "car", brake: 1 } },
      { step: 240 },
    ]);
    const page = await open("inspect");
    await shows(page, "#labels", "Ann");
    const changes = async (what: string, ...steps: Step[]): Promise<void> => {
      const before = await picture(page);
      await game.send([...steps, { step: 20 }]);
      await shows(page, "#counts", `Tick ${game.world.tick} `);
      assert.equal(before !== (await picture(page)), what !== "nothing", what);
    };
    await changes("nothing");
    await changes("a look", { input: { player: "Ann", look: [0, 0, 1] } });
    await changes("a belt", { set: { body: "slab", surface_velocity: [0, 0, 1] } });
    await changes("the belt's motion");
    await changes("water", { set: { body: "slab", surface_velocity: [0, 0, 0], trigger: true, field: { fluid: {} } } });
    await changes("the water's motion");
    await changes("a removal", { remove: { body: "slab" } });
    await changes("steering", { drive: { body: "car", brake: 1, steer: 1 } });
  });
});

test("a height field is drawn, and picked", () => {
  const heights = Array.from({ length: 150 * 150 }, (_, i) => 3 * Math.sin((i % 150) / 9) * Math.sin(i / 1500));
  const shape = { type: "heightfield", columns: 150, rows: 150, spacing: [1, 1], heights };
  return browse({ bodies: [{ name: "hills", tag: "red", motion: "static", shape }] }, [], async (open) => {
    const page = await open("inspect");
    await sees(page, "red", ({ area }) => area > 0.1);
    await picture(page);
    await page.mouse.click(VIEWPORT.width / 2, VIEWPORT.height / 2);
    await shows(page, "#facts", "heightfield");
  });
});
