import { recordedDays } from "../indexes/calendar.js";
import { freeEventIds } from "../indexes/event-ids.js";
import { sweep } from "../people/sweep.js";
import type { Namespace } from "../schema/namespace.js";
import type { Span } from "../time/days.js";
import { removeListed } from "./listed-keys.js";
import { keysOfDay, removeExpired } from "./upkeep.js";

/** Removes days whole, and the ids that only they used. */
export async function deleteDays(space: Namespace, spans: readonly Span[]): Promise<void> {
  await space.open("read");
  if (space.settings.text === null) return;
  await removeExpired(space);
  for (const span of spans) {
    for (const day of await recordedDays(space, span)) await removeListed(space, keysOfDay(space, day));
    await freeEventIds(space, span);
  }
  await sweep(space);
}
