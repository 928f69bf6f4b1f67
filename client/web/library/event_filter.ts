import type { Builder, Offset } from "flatbuffers";
import * as wire from "#wire";
import type { EventFilter } from "./options.js";

const KEYS = ["types", "own", "bodies", "layers", "minSpeed", "minImpulse"];

const isList = (value: unknown): boolean => Array.isArray(value);

/** Throws for what the wire could not carry, since a misspelt filter would silently pick other events. */
export function checkFilters(filters: readonly EventFilter[]): void {
  if (!isList(filters)) throw new TypeError("events must be a list of filters");
  for (const filter of filters) {
    const unknown = Object.keys(filter).find((key) => !KEYS.includes(key));
    if (unknown) throw new TypeError(`an event filter has no key "${unknown}"; it has ${KEYS.join(", ")}`);
    const { types = [], bodies = [] } = filter;
    if (!isList(types) || !isList(bodies)) throw new TypeError("an event filter's types and bodies are lists");
    for (const type of types) {
      if (typeof wire.EventType[type] !== "number") throw new RangeError(`"${type}" is not a type of event`);
    }
  }
}

export function writeFilters(builder: Builder, filters: readonly EventFilter[]): Offset {
  const write = ({ types = [], own = false, bodies = [], layers = 0, ...least }: EventFilter): Offset =>
    wire.EventFilter.createEventFilter(
      builder,
      wire.EventFilter.createTypesVector(builder, types.map((type) => wire.EventType[type])),
      own,
      wire.EventFilter.createBodiesVector(builder, bodies.map((name) => builder.createString(name))),
      layers,
      least.minSpeed ?? 0,
      least.minImpulse ?? 0,
    );
  return wire.Hello.createEventsVector(builder, filters.map(write));
}
