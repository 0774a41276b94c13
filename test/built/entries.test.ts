import { expect, test } from "vitest";
import { Tally } from "../../src/index.js";
import { serve } from "../../src/node/index.js";

test("the tests of this project get dist/ where they import src/", async () => {
  const built = (path) => import(new URL(`../../dist/${path}`, import.meta.url).href);
  expect(Tally).toBe((await built("index.js")).Tally);
  expect(serve).toBe((await built("node/index.js")).serve);
});
