// Which panels a site gets, and how they are grouped.

import type { Outline } from "../../protocol.js";
import type { Group, Panel } from "../panel.js";
import { itemWord, titleOf } from "../words.js";
import { activeUsers } from "./active-users.js";
import { cohorts } from "./cohorts.js";
import { funnel } from "./funnel.js";
import { breakdown, events, itemRankings } from "./rankings.js";
import { totals } from "./totals.js";
import { trend } from "./trend.js";
import { values } from "./values.js";

/** The usual dimensions of a web site or a shop, in the order of their tabs. Any other goes under "Properties". */
const FAMILIES: Record<string, string[]> = {
  Sources: ["source", "referrer", "referer", "channel", "medium", "campaign", "term", "content"],
  Locations: ["country", "region", "state", "city", "language"],
  Devices: ["browser", "os", "device", "platform", "screen"],
};

const plainNameOf = (dimension: string): string => dimension.toLowerCase().replace(/^utm[ _-]?/, "");

const group = (title: string, ...panels: (Panel | false)[]): Group => ({
  id: title.toLowerCase(),
  title,
  panels: panels.filter((panel) => panel !== false),
});

function dimensionGroups({ dimensions }: Outline): Group[] {
  const families = Object.entries(FAMILIES).map(([title, names]) => ({
    title,
    members: names.flatMap((name) => dimensions.filter((each) => plainNameOf(each) === name)),
  }));
  const others = dimensions.filter((each) => !families.some(({ members }) => members.includes(each)));
  return [...families, { title: "Properties", members: others }].map(({ title, members }) =>
    group(title, ...members.map(breakdown)),
  );
}

export function groupsFor(outline: Outline): Record<"headline" | "rankings" | "wide", Group[]> {
  const { hasUsers, counting, keepsEvents } = outline;
  const canFollow = hasUsers && counting !== "hll";
  const hasSteps = outline.events.length > 1 || (keepsEvents && outline.hasPages);
  const filled = (groups: Group[]): Group[] => groups.filter(({ panels }) => panels.length > 0);
  return {
    headline: [group("Totals", totals), group("Chart", trend)],
    rankings: filled([
      group(`${titleOf(itemWord(outline))}s`, ...itemRankings(outline)),
      ...dimensionGroups(outline),
      group("Events", outline.events.length > 0 && events, outline.values && values),
    ]),
    wide: filled([
      group("Funnel", canFollow && hasSteps && funnel()),
      canFollow ? group("Retention", cohorts, activeUsers) : group("Activity", hasUsers && activeUsers),
    ]),
  };
}
