// TALLYKV_SCRIPTS and TALLYKV_SEED choose another run.
import { afterAll, expect, test } from "vitest";
import { Tally } from "../../src/index.js";
import { serve } from "../../src/node/index.js";
import { startReference } from "../support/cases.js";
import { Dice } from "../support/random/dice.js";
import { kinds } from "../support/random/lua.js";
import { connectRaw } from "../support/resp-client.js";

const count = Number(process.env.TALLYKV_SCRIPTS ?? 1500);
const seed = Number(process.env.TALLYKV_SEED ?? 1);
const BATCH = 50;

const servers = [await startReference(), await serve(new Tally(), { port: 0 })];
afterAll(() => Promise.all([servers[0].stop(), servers[1].close()]));

test.each(Object.keys(kinds))("generated %s give Redis's replies", async (kind) => {
  const dice = new Dice(seed);
  const differences = [];
  const distinct = new Set();
  for (let done = 0; done < count && differences.length < 5; done += BATCH) {
    const commands = Array.from({ length: BATCH }, () => {
      const [script, ...args] = kinds[kind](dice);
      return ["EVAL", script, 0, ...args];
    });
    const clients = await Promise.all(servers.map(({ port }) => connectRaw(port, 2 + ((done / BATCH) % 2))));
    const [redis, tallykv] = await Promise.all(clients.map((client) => client.run(commands)));
    for (const client of clients) client.close();
    commands.forEach(([, script, , ...args], at) => {
      distinct.add(JSON.stringify(redis[at]));
      if (JSON.stringify(redis[at]) === JSON.stringify(tallykv[at])) return;
      const body = script.slice(script.indexOf("return ...\nend\n"));
      differences.push({
        body,
        args: args.map((arg) => arg.toString("latin1")),
        redis: redis[at],
        tallykv: tallykv[at],
      });
    });
  }
  expect(differences).toEqual([]);
  // A generator whose scripts all failed alike would prove nothing.
  expect(distinct.size).toBeGreaterThan(Math.min(count / 5, 500));
});
