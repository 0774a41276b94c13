import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { expect, test } from "vitest";
import { engineOf } from "../../src/client/internals.js";
import { Tally } from "../../src/index.js";
import { checksumLine } from "../../src/log/checksum.js";
import { LogDamage } from "../../src/log/reader.js";
import { loadDirectory } from "../../src/node/durable/load.js";
import { LOG_STEM } from "../../src/node/durable/manifest.js";
import { catchWarnings, newDir } from "../durable/support.js";
import { checkInvariants } from "../support/checked.js";
import { campaign, TIMEOUT } from "./campaign.js";
import { mutated } from "./mutate.js";
import { requestStreams } from "./requests.js";

/** Ends each group in the checksum that the log's writer would give it. */
function sealed(groups) {
  return groups.reduce((log, group) => {
    const bytes = Buffer.concat([log, group]);
    return Buffer.concat([bytes, Buffer.from(checksumLine("0123abcd", crc32(bytes)))]);
  }, Buffer.alloc(0));
}

test("a mutated log is replayed or refused", { timeout: TIMEOUT }, () => {
  const dir = newDir();
  const warnings = catchWarnings();
  const db = new Tally({ now: () => 1000, maxmemory: 2 ** 24 });
  const outcomes = campaign("Logs", 300, (dice) => {
    const first = dice.oneIn(4) ? [] : [Buffer.alloc(0)];
    const log = sealed([...first, mutated(dice, requestStreams), dice.pick(requestStreams)]);
    writeFileSync(join(dir, LOG_STEM), dice.oneIn(10) ? log.subarray(0, dice.below(log.length)) : log);
    let outcome = "refused";
    try {
      loadDirectory(engineOf(db), dir, undefined, () => {});
      outcome = warnings.splice(0).length > 0 ? "torn" : "replayed";
    } catch (thrown) {
      if (!(thrown.cause instanceof LogDamage || thrown.message.includes("cannot be replayed"))) throw thrown;
    }
    checkInvariants(db);
    db.flushall();
    return outcome;
  });
  expect(Math.min(outcomes.replayed, outcomes.refused)).toBeGreaterThan(5);
});
