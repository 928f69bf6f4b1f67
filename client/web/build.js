// node build.js TASK...
//   schema          generates TypeScript from the FlatBuffers schemas; the other tasks need it
//   library         bundles the library into dist/
//   viewer=FOLDER   bundles the viewer, and its own page
//   game=FOLDER     bundles what a game gets: the runner of its rules, the library for its page, and the types
//   gzip=FILE       writes FILE.gz
//   tests           bundles the tests into build/

import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

process.chdir(fileURLToPath(new URL(".", import.meta.url)));

/** @type {import("esbuild").BuildOptions} */
const common = { absWorkingDir: process.cwd(), bundle: true, format: "esm", target: "es2022", logLevel: "warning" };

/** @param {string[]} packages */
function notices(...packages) {
  const texts = packages.map((name) => `${name}:\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8")}`);
  return { js: `/*! ${texts.join("\n")}*/` };
}

/**
 * The server has one copy of the library and of the viewer, which its pages import.
 * @type {import("esbuild").Plugin}
 */
const servedBeside = {
  name: "served beside",
  setup(bundler) {
    const filter = /^arbiter-(client|viewer)$/;
    bundler.onResolve({ filter }, ({ path }) => ({ path: `./${path}.js`, external: true }));
  },
};

/** @type {Record<string, (folder: string) => unknown>} */
const tasks = {
  schema() {
    rmSync("generated", { recursive: true, force: true });
    const options = ["--ts", "--gen-all", "-o", "generated", "../../schema/protocol.fbs"];
    execFileSync(process.env["FLATC"] ?? "flatc", options, { stdio: "inherit" });
    // flatc's own index leaves out the tables that no other refers to, and those are the messages.
    const files = ["arbiter/fb", "arbiter/wire"].flatMap((folder) =>
      readdirSync(`generated/${folder}`).map((name) => `./${folder}/${name.replace(/ts$/, "js")}`),
    );
    writeFileSync("generated/index.ts", files.map((file) => `export * from "${file}";\n`).join(""));
    const generator = ["-B", "-m", "generator", "typescript", `${process.cwd()}/generated`];
    execFileSync(process.env["PYTHON"] ?? "python3", generator, { cwd: "../../schema", stdio: "inherit" });
  },
  async library() {
    for (const platform of /** @type {const} */ (["node", "browser"])) {
      const outfile = `dist/${platform}.js`;
      await build({ ...common, entryPoints: ["library/index.ts"], platform, outfile, external: ["flatbuffers"] });
    }
  },
  async viewer(outdir) {
    const options = { ...common, outdir, minify: true, plugins: [servedBeside] };
    await build({
      ...options,
      entryPoints: { "arbiter-viewer": "viewer/index.ts" },
      loader: { ".html": "text", ".css": "text" },
      footer: notices("three", "three-mesh-bvh"),
    });
    await build({ ...options, entryPoints: ["viewer/page/*"], loader: { ".html": "copy", ".svg": "copy" } });
  },
  async game(folder) {
    const runner = { entryPoints: ["runner/runner.ts"], outfile: `${folder}/runner.js` };
    await build({ ...common, ...runner, platform: "node", format: "iife", define: { "import.meta.url": "undefined" } });
    const library = { entryPoints: ["library/index.ts"], outfile: `${folder}/arbiter-client.js` };
    await build({ ...common, ...library, minify: true, footer: notices("flatbuffers") });
    const { generateDtsBundle } = await import("dts-bundle-generator");
    const entry = { filePath: "library/index.ts", output: { noBanner: true, exportReferencedTypes: false } };
    const bundle = generateDtsBundle([entry], { preferredConfigPath: "tsconfig.types.json" });
    writeFileSync(`${folder}/arbiter-client.d.ts`, bundle.join(""));
    copyFileSync("viewer/api.ts", `${folder}/arbiter-viewer.d.ts`);
  },
  gzip(file) {
    writeFileSync(`${file}.gz`, gzipSync(readFileSync(file), { level: 9 }));
  },
  tests() {
    copyFileSync("dist/arbiter-predictor.wasm", "build/arbiter-predictor.wasm");
    const entryPoints = ["tests/*.test.ts", "tests/record_conversations.ts", "tests/measure_*.ts"];
    const external = ["flatbuffers", "playwright-core"];
    return build({ ...common, entryPoints, outdir: "build", platform: "node", external, sourcemap: "inline" });
  },
};

for (const argument of process.argv.slice(2)) {
  const [name = "", ...folder] = argument.split("=");
  const task = tasks[name];
  if (!task) throw new Error(`there is no task "${name}"`);
  await task(folder.join("="));
}
