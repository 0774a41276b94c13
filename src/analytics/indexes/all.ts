import { countersIndex } from "./counters.js";
import { eventIdsIndex } from "./event-ids.js";
import { eventsIndex, movesIndex } from "./events/index.js";
import type { Index } from "./index-type.js";
import { itemsIndex } from "./items.js";
import { presenceIndex } from "./presence.js";
import { sequencesIndex } from "./sequences.js";
import { stampsIndex } from "./stamps.js";
import { summariesIndex } from "./summaries/index.js";
import { usersIndex } from "./users.js";

/** The counters come first, since they name the keys of others. The users come next, since others need their numbers. */
export const INDEXES: readonly Index[] = [
  countersIndex,
  usersIndex,
  itemsIndex,
  sequencesIndex,
  summariesIndex,
  eventsIndex,
  movesIndex,
  presenceIndex,
  eventIdsIndex,
  stampsIndex,
];
