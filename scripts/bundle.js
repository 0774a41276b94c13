// Bundles the modules that tsc has written into dist/, with source maps that lead back to src/.
import { existsSync, readFileSync } from "node:fs";
import { isAbsolute, resolve, sep } from "node:path";
import * as esbuild from "esbuild";
import { rollup } from "rollup";
import { INNER_ENTRIES, PUBLIC_ENTRIES } from "./entries.js";

const compiled = (name) => resolve(`build/modules/${name}.js`);

/**
 * Each chunk holds its modules and all that they import, unless an earlier chunk has that already. V8 reads an
 * imported name afresh at each use, so code that runs together is kept in one chunk. A user's bundler drops the chunks
 * that a program does not import, which is how tallykv/lite leaves "full" behind.
 */
const CHUNKS = {
  engine: ["client/lite-tally", "client/internals"],
  resp: ["resp/writer", "resp/replies", "resp/request-parser", "resp/inline", "resp/protocol-error"],
  full: ["client/tally"],
  analytics: ["analytics/index"],
  connection: ["connection/hub"],
};

/** Hands Rollup the map that tsc wrote beside each module. */
const compilerMaps = {
  name: "compiler-maps",
  load: (id) =>
    existsSync(`${id}.map`)
      ? { code: readFileSync(id, "utf8"), map: readFileSync(`${id}.map`, "utf8") }
      : null,
};

/** `inlined` gives the files to bundle for names that would otherwise be left to package.json's `imports`. */
async function bundle(entries, output, inlined = {}) {
  const build = await rollup({
    input: Object.fromEntries(entries.map((name) => [name, compiled(name)])),
    external: (id) => !id.startsWith(".") && !isAbsolute(id) && !(id in inlined),
    plugins: [compilerMaps, { name: "inlined", resolveId: (id) => inlined[id] }],
    onwarn({ message }) {
      throw new Error(message);
    },
  });
  await build.write({
    chunkFileNames: "chunks/[name].js",
    generatedCode: "es2015",
    hoistTransitiveImports: false,
    minifyInternalExports: false,
    sourcemap: true,
    // The package has src/ itself, so the maps need not repeat it.
    sourcemapExcludeSources: true,
    ...output,
  });
  await build.close();
}

const manualChunks = Object.fromEntries(
  Object.entries(CHUNKS).map(([chunk, names]) => [chunk, names.map(compiled)]),
);

export async function bundleModules() {
  // The commands' chunks stay beside the reading thread, which they find by a relative URL.
  const chunkFileNames = ({ moduleIds }) =>
    moduleIds.some((id) => id.startsWith(resolve("build/modules/cli") + sep))
      ? "cli/[name].js"
      : "chunks/[name].js";
  await bundle([...PUBLIC_ENTRIES, ...INNER_ENTRIES, "cli/main"], {
    dir: "dist",
    manualChunks,
    chunkFileNames,
  });
  // The thread is bundled alone, since a helper that it shared with the engine would make it load the engine.
  await bundle(["cli/reading-thread"], { dir: "dist", chunkFileNames: "cli/reading-thread/[name].js" });
}

/** For Jest and for Node before 20.19. A Node that can require ES modules gets those, and so one copy. */
export function bundleCommonJs() {
  // dist/cjs/package.json hides the root's `imports`, whose files are ES modules in any case.
  const inlined = {
    "#wasm": resolve("dist/core/inline.js"),
    "#dashboard-page": resolve("dist/dashboard/bundled.js"),
  };
  return bundle(PUBLIC_ENTRIES, { dir: "dist/cjs", format: "cjs", esModule: true, manualChunks }, inlined);
}

/** One file for pages with no bundler. It is copied out of the package, so its map holds the sources' text. */
export async function bundleSingleFile() {
  const entries = ["index", "analytics/index", "web/index"];
  await esbuild.build({
    stdin: {
      contents: entries.map((name) => `export * from "./${name}.js";`).join("\n"),
      resolveDir: "build/modules",
    },
    outfile: "dist/tallykv.min.js",
    format: "esm",
    target: "es2022",
    bundle: true,
    minify: true,
    sourcemap: true,
    // The root tsconfig.json points #wasm at its type declarations.
    tsconfigRaw: {},
  });
}
