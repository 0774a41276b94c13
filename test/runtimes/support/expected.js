import { Tally } from "../../../dist/index.js";
import { replayCases } from "../../support/replay.js";
import { readRecordings } from "./consumer.js";

/** What apps/checks.js gives in a runtime where everything works. */
export const passedChecks = {
  replay: { checked: replayCases(Tally, readRecordings()).checked, failures: [] },
  errorCode: "WRONGTYPE",
  restored: [["sku-1", 2]],
  uniquesInTokyo: [1, 2],
};
