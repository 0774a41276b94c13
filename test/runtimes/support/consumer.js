// A user's project: a folder outside the checkout that has installed the packed tarball.
import { execFileSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { afterAll, beforeAll } from "vitest";
import { inCheckout } from "./tools.js";

export { binaryIn, inCheckout, tool } from "./tools.js";

/** A Node that scripts/install-nodes.sh has installed. */
export function nodeBinary(major) {
  const path = join(process.env.TALLYKV_SERVERS ?? inCheckout(".servers"), `node${major}/bin/node`);
  if (!existsSync(path)) throw new Error(`Node ${major} is not at ${path}: run scripts/install-nodes.sh`);
  return path;
}

/** Gives what the program printed. If it fails, the error holds all of its output. */
export function run(cwd, program, args, env = {}) {
  try {
    return execFileSync(program, args, {
      cwd,
      env: { ...process.env, ...env },
      encoding: "utf8",
      stdio: "pipe",
    });
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`);
  }
}

/** A new folder, removed after the file's tests. Call it at the top level. */
export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "tallykv-runtimes-"));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function install(folder, specifier) {
  writeFileSync(join(folder, "package.json"), '{ "private": true, "type": "module" }');
  run(folder, "npm", ["install", "--prefer-offline", "--no-audit", specifier]);
}

/** Lets the project in `folder` use a package that is installed elsewhere. */
export const link = (folder, path) => symlinkSync(path, join(folder, "node_modules", basename(path)));

export function readRecordings() {
  const folder = inCheckout("test/cases/recorded");
  return readdirSync(folder).map((name) => JSON.parse(readFileSync(join(folder, name), "utf8")));
}

/** Gives the folder, which by the first test holds tallykv.tgz, its installation, and the apps. */
export function useConsumer() {
  const folder = temporaryFolder();
  beforeAll(() => {
    const packed = run(inCheckout(""), "npm", ["pack", "--ignore-scripts", "--pack-destination", folder]);
    cpSync(join(folder, packed.trim().split("\n").at(-1)), join(folder, "tallykv.tgz"));
    install(folder, "./tallykv.tgz");
    cpSync(inCheckout("test/runtimes/apps"), folder, { recursive: true });
    cpSync(inCheckout("examples"), join(folder, "examples"), { recursive: true });
    for (const path of ["support/replay.js", "web/scenarios.js", "web/format-1.js"]) {
      cpSync(inCheckout(`test/${path}`), join(folder, path));
    }
    const json = JSON.stringify(readRecordings());
    writeFileSync(join(folder, "recordings.js"), `export default JSON.parse(${JSON.stringify(json)});`);
  });
  return folder;
}
