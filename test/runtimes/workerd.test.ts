import { join } from "node:path";
import { describe, expect, test } from "vitest";
import * as format1 from "../web/format-1.js";
import { scenarios } from "../web/scenarios.js";
import { useConsumer } from "./support/consumer.js";
import { passedChecks } from "./support/expected.js";
import { startWorkerd } from "./support/service.js";

const folder = useConsumer();
const start = () => startWorkerd(join(folder, "workerd"));

describe("workerd", () => {
  test("shares an engine made at global scope among requests, without nodejs_compat", async () => {
    const { json } = await start();
    expect(await json("/shared")).toEqual({ requests: 101, hasNode: false });
    expect(await json("/shared")).toEqual({ requests: 102, hasNode: false });
  });

  test.each([
    ["a request", "/check"],
    ["a Durable Object", "/sqlite/cases/check"],
  ])("passes the recorded cases in %s", async (_name, path) => {
    expect(await (await start()).json(path)).toEqual(passedChecks);
  });
});

describe.each(["sqlite", "keyValue"])("Durable Object storage (%s)", (binding) => {
  test("passes every storage scenario", async () => {
    const { json } = await start();
    for (const [index, [name, { expected }]] of Object.entries(scenarios).entries()) {
      expect(await json(`/${binding}/${index}/scenario/${encodeURIComponent(name)}`), name).toEqual(expected);
    }
  });

  test("opens format 1", async () => {
    expect(await (await start()).json(`/${binding}/old/format1`)).toEqual(format1.expected);
  });

  test("takes the largest values that the back end does", async () => {
    expect(await (await start()).json(`/${binding}/any/partBytes`)).toBe(
      binding === "sqlite" ? 1_999_000 : 127 * 1024,
    );
  });

  test("loses no answered write when it is killed under load, with no call of save", async () => {
    let answered = 0;
    for (let round = 0; round < 6; round++) {
      const { json, crash } = await start();
      const count = () => json(`/${binding}/load/count`);
      expect(await count()).toBeGreaterThan(answered);
      const last = answered + 40 + 7 * round;
      async function load() {
        for (;;) {
          const reply = await count();
          answered = Math.max(answered, reply);
          if (answered >= last) crash();
        }
      }
      await Promise.allSettled(Array.from({ length: 8 }, load));
      expect(answered).toBeGreaterThanOrEqual(last);
    }
  });

  test("keeps a finished save across a crash, and drops an unfinished one", async () => {
    const first = await start();
    await first.json(`/${binding}/crash/write/good`);
    await first.crash();

    const second = await start();
    expect(await second.json(`/${binding}/crash/read`)).toEqual(["good", 3_000_000]);
    const unfinished = second.json(`/${binding}/crash/writeAndStall/half`).catch(() => "cut off");
    await second.printed(/stalled in a save/);
    await second.crash();
    expect(await unfinished).toBe("cut off");

    expect(await (await start()).json(`/${binding}/crash/read`)).toEqual(["good", 3_000_000]);
  });
});
