// A Durable Object in real workerd: one durable event beside one insert into the object's own SQLite, and opening.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { binaryIn, inCheckout } from "../test/runtimes/support/tools.js";
import { alternate, compared, median, timeOnce } from "./timing.js";

const REQUESTS_A_ROUND = 1000;

async function startWorkerd(folder) {
  cpSync(inCheckout("bench/edge-worker"), folder, { recursive: true });
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(inCheckout(""), join(folder, "node_modules/tallykv"));
  const args = ["serve", "wrangler.json", "--socket-addr", "http=127.0.0.1:0", "--control-fd", "1"];
  const env = { ...process.env, WORKERD_ESBUILD: inCheckout("node_modules/.bin/esbuild") };
  const child = spawn(binaryIn("@cloudflare", "bin/workerd"), args, {
    cwd: folder,
    env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const port = /"port":(\d+)/.exec((await once(child.stdout, "data"))[0])[1];
  async function ask(path) {
    const response = await fetch(`http://127.0.0.1:${port}/${path}`);
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    return response.json();
  }
  return { child, ask };
}

async function measure(ask, users) {
  const object = `site-${users}`;
  await ask(`${object}/fill/${users}`);
  let next = users;
  const perRequest = (method) => async () => {
    const { milliseconds } = await timeOnce(async () => {
      for (let count = 0; count < REQUESTS_A_ROUND; count++) await ask(`${object}/${method}/${next++}`);
    });
    return milliseconds / REQUESTS_A_ROUND;
  };
  const [ours, theirs] = await alternate([perRequest("track"), perRequest("insert")], 5);
  const size = `${users.toLocaleString("en")} users`;
  const rows = [
    {
      work: `A durable event beside ${size}`,
      unit: "ms",
      against: "A SQLite insert",
      ...compared("ms", ours, theirs),
    },
  ];
  for (const [state, method] of [
    ["the longest log", "lengthenLog"],
    ["no log", "emptyLog"],
  ]) {
    await ask(`${object}/${method}`);
    const [times] = await alternate([
      async () => (await timeOnce(() => ask(`${object}/reopen`))).milliseconds,
    ]);
    rows.push({ work: `Opening ${size}, with ${state}`, unit: "ms", ours: median(times) });
  }
  return rows;
}

export async function run() {
  const folder = mkdtempSync(join(tmpdir(), "tallykv-bench-"));
  const { child, ask } = await startWorkerd(folder);
  try {
    return [...(await measure(ask, 1000)), ...(await measure(ask, 100_000))];
  } finally {
    child.kill();
    await once(child, "exit");
    rmSync(folder, { recursive: true });
  }
}
