// TALLYKV_COMMANDS and TALLYKV_SEED choose another run.
import { afterAll, expect, test } from "vitest";
import { Tally } from "../../src/index.js";
import { serve } from "../../src/node/index.js";
import { startReference } from "../support/cases.js";
import { inProcess } from "../support/differential/in-process.js";
import { compare } from "../support/differential/run.js";
import { connectRaw } from "../support/resp-client.js";

const count = Number(process.env.TALLYKV_COMMANDS ?? 200_000);
const seed = Number(process.env.TALLYKV_SEED ?? 1);
const timeout = 600_000 + count;

const server = await startReference();
afterAll(() => server.stop());

async function expectNoDifference(target, protocol, seed) {
  const redis = () => connectRaw(server.port, protocol);
  const { compared, differences } = await compare({ redis, target, seed, count });
  expect(differences).toEqual([]);
  expect(compared).toBeGreaterThanOrEqual(count);
}

test("random commands get Redis's replies and leave its state", { timeout }, async () => {
  await expectNoDifference(inProcess(new Tally()), 3, seed);
});

test.each([2, 3])("so they do over the socket, in RESP%i", { timeout }, async (protocol) => {
  const served = await serve(new Tally(), { port: 0, host: "127.0.0.1" });
  try {
    await expectNoDifference(() => connectRaw(served.port, protocol), protocol, seed + 1000 * protocol);
  } finally {
    await served.close();
  }
});
