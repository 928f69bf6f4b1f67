import type { WorldEvent } from "arbiter-client";
import { checkbox, element, make, part } from "./dom.js";

const MAX_LINES = 100;

function describe(event: WorldEvent): string {
  switch (event.type) {
    case "collision_enter":
      return `${event.a.name} hit ${event.b.name} at ${event.speed.toFixed(1)} m/s`;
    case "collision_stay":
      return `${event.a.name} touches ${event.b.name}`;
    case "collision_exit":
      return `${event.a.name} parted from ${event.b.name}`;
    case "trigger_enter":
      return `${event.b.name} entered ${event.a.name}`;
    case "trigger_stay":
      return `${event.b.name} is in ${event.a.name}`;
    case "trigger_exit":
      return `${event.b.name} left ${event.a.name}`;
    case "joint_break":
      return `the joint ${event.joint} broke`;
    case "out_of_world":
      return `${event.body.name} fell out of the world`;
  }
}

/** The latest events, newest first. */
export class EventLog {
  private readonly panel = element("events", HTMLDetailsElement);
  private readonly collisions = checkbox("log-collisions");
  private readonly list = part("log");
  private unshown: WorldEvent[] = [];

  constructor() {
    this.collisions.onchange = () => this.clear();
  }

  add(events: readonly WorldEvent[]): void {
    const real = events.filter((event) => !("ofView" in event && event.ofView));
    const wanted = this.collisions.checked ? real : real.filter(({ type }) => !type.startsWith("collision"));
    if (wanted.length > 0) this.unshown = [...this.unshown, ...wanted].slice(-MAX_LINES);
  }

  /** It holds still under the pointer, so that it can be read. */
  show(): void {
    if (!this.panel.open || this.list.matches(":hover")) return;
    for (const event of this.unshown.splice(0)) this.list.prepend(make("li", `${event.tick} · ${describe(event)}`));
    while (this.list.childElementCount > MAX_LINES) this.list.lastElementChild?.remove();
  }

  clear(): void {
    this.unshown = [];
    this.list.replaceChildren();
  }
}
