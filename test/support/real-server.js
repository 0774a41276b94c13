// Starts real Redis or Valkey on loopback, for the interop tests, the recorder and the benchmarks.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = process.env.TALLYKV_SERVERS ?? fileURLToPath(new URL("../../.servers", import.meta.url));

export const isInstalled = (flavor = "redis") => existsSync(join(root, flavor, "bin", `${flavor}-server`));

/** The path of one of a flavor's programs, such as redis-cli. */
export function program(name, flavor = "redis") {
  if (!isInstalled(flavor)) throw new Error(`${flavor} is not installed: run scripts/install-servers.sh`);
  return join(root, flavor, "bin", name);
}

export async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

/** Resolves once the server accepts connections. A `dir` that the caller gives is left in place. */
export async function startServer({ flavor = "redis", args = [], dir, port } = {}) {
  const folder = dir ?? mkdtempSync(join(tmpdir(), "tallykv-server-"));
  port ??= await freePort();
  const settings = ["--bind", "127.0.0.1", "--port", String(port), "--dir", folder, "--save", ""];
  const child = spawn(program(`${flavor}-server`, flavor), [
    ...settings,
    "--enable-debug-command",
    "yes",
    ...args,
  ]);
  const kill = () => child.kill("SIGKILL");
  process.once("exit", kill);
  const exited = once(child, "exit").then(() => {
    process.off("exit", kill);
    if (!dir) rmSync(folder, { recursive: true, force: true });
  });

  let log = "";
  await new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (chunk) => {
        log += chunk;
        if (log.includes("Ready to accept connections")) resolve();
      });
    }
    exited.then(() => reject(new Error(`${flavor} did not start:\n${log}`)), reject);
  });

  return {
    port,
    pid: child.pid,
    dir: folder,
    log: () => log,
    stop() {
      kill();
      return exited;
    },
  };
}
