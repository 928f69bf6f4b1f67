export { control, play, watch } from "./client.js";
export type { Client, Controller, Game, Player, Spectator } from "./client.js";
export { ArbiterError } from "./error.js";
export type { ClientEvents, ControllerEvents } from "./events.js";
export type * from "./inspection.js";
export type { ControllerOptions, EventFilter, Options, PlayerOptions } from "./options.js";
export type { BodyDescription, JointDescription, OpenStep, Result, ShapeDescription, Step } from "./steps.js";
export type * from "./world.js";
