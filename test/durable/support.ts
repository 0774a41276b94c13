import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished, vi } from "vitest";
import { ReplyError } from "../../src/index.js";
import { open } from "../../src/node/index.js";
import { randomCommands } from "../support/random-commands.js";

const cli = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
const built = new URL("../../dist/node/index.js", import.meta.url).href;

export function newDir() {
  const dir = mkdtempSync(join(tmpdir(), "tallykv-durable-"));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

/** Closed when the test ends, if not before. */
export async function openForTest(dir, options?) {
  const db = await open(dir, options);
  onTestFinished(() => db.close());
  return db;
}

export async function using(dir, use, options?) {
  const db = await open(dir, options);
  try {
    return await use(db);
  } finally {
    db.close();
  }
}

export const inFolder = (dir, name = "") => join(dir, "appendonlydir", name);
export const namesIn = (dir) => readdirSync(inFolder(dir)).sort();
export const logOf = (dir) =>
  inFolder(
    dir,
    namesIn(dir).findLast((name) => name.endsWith(".incr.aof")),
  );
export const filesOf = (dir) =>
  namesIn(dir).map((name) => [name, readFileSync(inFolder(dir, name), "latin1")]);

/** What a killed process would leave at this moment. */
export function crashImage(dir) {
  const image = newDir();
  cpSync(inFolder(dir), inFolder(image), { recursive: true });
  return image;
}

export const resp = (...lines) =>
  lines
    .map((line) => line.split(" "))
    .map((words) => `*${words.length}\r\n${words.map((word) => `$${word.length}\r\n${word}\r\n`).join("")}`)
    .join("");

export const infoOf = (db) =>
  Object.fromEntries(
    db
      .info("persistence")
      .split("\r\n")
      .map((line) => line.split(":")),
  );

export function catchWarnings() {
  const warnings: string[] = [];
  const spy = vi.spyOn(process, "emitWarning").mockImplementation((text) => void warnings.push(String(text)));
  onTestFinished(() => spy.mockRestore());
  return warnings;
}

/** Gives a function that runs the next so many random commands, leaving no transaction open. */
export function randomWriter(seed, accepts = (_command) => true) {
  const commands = randomCommands(seed);
  return (db, count) => {
    const session = db.session();
    for (let done = 0; done < count; done++) {
      const command = commands.next().value;
      try {
        if (accepts(command)) session.bytes.call(...command);
      } catch (thrown) {
        if (!(thrown instanceof ReplyError)) throw thrown;
      }
    }
  };
}

/** Runs `tallykv serve` on a free port of 127.0.0.1. */
export async function startTallykv(...flags) {
  const child = spawn(process.execPath, [cli, "serve", "--port", "0", ...flags]);
  const ended = watch(child);
  const failed = ended.then(({ stderr }) => Promise.reject(new Error(stderr)));
  const [ready] = await Promise.race([once(child.stdout, "data"), failed]);
  return { child, ended, port: Number(/:(\d+)/.exec(ready)[1]) };
}

/** Runs a script, with `open` and `dir` in scope, on the built package. */
export function startScript(dir, script, { fileBlocks = "unlimited" } = {}) {
  const source = `import { open } from "${built}"; const dir = ${JSON.stringify(dir)}; ${script}`;
  const node = [process.execPath, "--input-type=module", "-e", source];
  const child = spawn("sh", ["-c", `ulimit -f ${fileBlocks} && exec "$@"`, "sh", ...node]);
  return { child, ended: watch(child) };
}

function watch(child) {
  onTestFinished(() => void child.kill("SIGKILL"));
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].on("data", (chunk) => (output[name] += chunk));
  return once(child, "close").then(([code, signal]) => ({ code, signal, ...output }));
}
