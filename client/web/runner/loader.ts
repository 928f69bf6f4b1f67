import { realpathSync } from "node:fs";
import modules from "node:module";
import { pathToFileURL } from "node:url";
import type { EventFilter, Game } from "arbiter-client";

export interface Rules {
  start: (game: Game) => unknown;
  /** The events that they want; all, if absent. */
  events: readonly EventFilter[] | undefined;
}

const COMMONJS_NAMES = ["require", "module", "exports", "__filename", "__dirname"];

/** Makes ES modules of the game's own .js files, whatever a package.json says or lacks. */
const hooksFor = (folder: string): string => `
  export function load(url, context, next) {
    const own = url.startsWith(${JSON.stringify(folder)}) && url.endsWith(".js") && !url.includes("/node_modules/");
    return next(url, own ? { ...context, format: "module" } : context);
  }`;

function refuse(problem: string): never {
  console.error(problem);
  process.exit(1);
}

export async function loadRules(file: string): Promise<Rules> {
  if (!("register" in modules)) refuse(`${file} needs Node.js 18.19 or later, and this is ${process.version}`);
  // A script from stdin has these as globals, which would make packages take themselves for CommonJS.
  for (const name of COMMONJS_NAMES) Reflect.deleteProperty(globalThis, name);

  const url = pathToFileURL(realpathSync(file));
  modules.register(`data:text/javascript,${encodeURIComponent(hooksFor(new URL(".", url).href))}`);
  const { default: start, events } = (await import(url.href)) as { default?: unknown; events?: unknown };
  if (typeof start !== "function") refuse(`${file} must have \`export default function (game) { … }\``);
  return { start, events } as Rules;
}
