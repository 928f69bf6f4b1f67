import type { Client, Picture } from "arbiter-client";
import { element, part, setPairs, setText } from "./dom.js";
import { EventLog } from "./log.js";
import { PAINT_PREFIX } from "./looks.js";
import { showError } from "./notices.js";
import { Scrubber } from "./scrubber.js";

const REFRESH_MS = 100;
const ROOMY_PIXELS = 900;

/** The text round the picture. */
export class Panels {
  readonly log = new EventLog();
  private readonly scrubber = new Scrubber(showError);
  private refreshed = -Infinity;

  constructor() {
    element("overview", HTMLDetailsElement).open = innerWidth >= ROOMY_PIXELS;
  }

  /** Returns whether the text was refreshed, which it is far less often than the picture. */
  update(client: Client, { world, events }: Picture, timeMs: number): boolean {
    this.log.add(events);
    this.scrubber.update(client, world.tick);
    if (timeMs - this.refreshed < REFRESH_MS) return false;
    this.refreshed = timeMs;

    let awake = 0;
    for (const body of world.bodies.values()) awake += Number(body.motion !== "static" && !body.asleep);
    setText(part("counts"), `Tick ${Math.floor(world.tick)} · ${world.bodies.size} bodies · ${awake} awake`);
    const values = [...world.values].filter(([key]) => !key.startsWith(PAINT_PREFIX));
    values.sort(([a], [b]) => a.localeCompare(b));
    part("values").hidden = values.length === 0;
    setPairs(part("values"), values);
    this.log.show();
    return true;
  }
}
