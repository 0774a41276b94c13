import type { Engine } from "../../kernel/engine.js";
import type { Family } from "../../kernel/family.js";
import { bounded, parseInteger, parseMemory } from "../../kernel/settings.js";
import { addingCommands } from "./adding.js";
import { pendingCommands } from "./pending.js";
import { readingCommands } from "./reading.js";
import { removingCommands } from "./removing.js";
import { streamType } from "./type.js";
import { xgroup } from "./xgroup.js";
import { xinfo } from "./xinfo.js";

function setUp({ settings, core }: Engine): void {
  settings
    .set("stream-node-max-entries", bounded(core.streamNodeLimits, "entries", parseInteger, 0))
    .set("stream-node-max-bytes", bounded(core.streamNodeLimits, "bytes", parseMemory, 0));
}

export const streamFamily: Family = {
  commands: [...addingCommands, ...removingCommands, ...readingCommands, ...pendingCommands, xgroup, xinfo],
  type: streamType,
  setUp,
};
