import type { WorldEvent } from "./world.js";

/** Picks the events that pass all of its tests. A contact or a stay in a trigger is judged once, as it begins. */
export interface EventFilter {
  /** Any, if absent. */
  types?: readonly WorldEvent["type"][];
  /**
   * One of the event's bodies must be the player's or the vehicle that it drives, be among `bodies`, or be in one of
   * `layers`. If none of the three is set, any body will do.
   */
  own?: boolean;
  /** By name, or as `#ID`. */
  bodies?: readonly string[];
  layers?: number;
  /** For collisions: the least speed of approach of their `collision_enter`, in m/s. */
  minSpeed?: number;
  /** Likewise the least impulse, in N s. */
  minImpulse?: number;
}

export interface Options {
  /** The main room, if absent. Joining another opens it. */
  room?: string | undefined;
  /** For a server with a join secret. It supplies `name` and `room`, if they are absent. */
  joinToken?: string | undefined;
  /** For a `tls://` address in Node: the PEM text of certificates to trust, in place of Node's own. */
  ca?: string | undefined;
  /**
   * `packed` by default, and `compact` has the same values in fewer bytes. A controller's default is `plain`, which has
   * exact poses and velocities.
   */
  encoding?: "packed" | "compact" | "plain";
  /** Snapshots a second. By default the server chooses: 20, or every tick for a controller. */
  snapshotRate?: number;
  /** The most bytes a second. */
  byteBudget?: number;
  /** The server sends only the events that one of these picks, and so none for an empty list. By default, all. */
  events?: readonly EventFilter[] | undefined;
  /** Whether to fetch hulls, meshes, compounds and height fields. True by default, but not for a controller. */
  geometry?: boolean;
  /** How long to keep trying to reconnect. 10 by default, and Infinity for a controller. It may be 0. */
  reconnectSeconds?: number;
  /** To try a worse link: so many milliseconds are added to the round trip. */
  addedLatencyMs?: number | undefined;
  /** And up to so many more, at random. */
  addedJitterMs?: number | undefined;
}

export interface PlayerOptions extends Options {
  /** The server picks one, if absent. */
  name?: string | undefined;
  /** An earlier player's `resumeToken`, with its name and room, to take up its body if that is still there. */
  resumeToken?: string | undefined;
  /** `draw` shows the player, and the bodies near it, as its input will leave them. This loads the server's engine. */
  predict?: boolean | undefined;
  /** Where `arbiter-predictor.wasm` is, if not beside the library. */
  predictorUrl?: string | URL | undefined;
}

export interface ControllerOptions extends Options {
  /** The server's controller secret. */
  secret: string | undefined;
}

/** @internal */
export interface Settings extends PlayerOptions, Partial<ControllerOptions> {
  role: "spectator" | "player" | "controller";
}
