// The rankings that there are: of items, of events and of each dimension's values.

import { WHERE } from "../../filters.js";
import { type Outline, RECENT_MINUTES } from "../../protocol.js";
import { lastMinutes } from "../format.js";
import type { Panel } from "../panel.js";
import { itemWord, titleOf } from "../words.js";
import { type Ranking, rankingPanel } from "./ranking.js";

export function itemRankings(outline: Outline): Panel[] {
  const { keepsEvents, keepMinutes, hasTimes, hasUsers } = outline;
  const word = itemWord(outline);
  const hasVisits = keepsEvents && hasTimes && hasUsers;
  const minutes = Math.min(RECENT_MINUTES, keepMinutes ?? 0);
  const rankings: (Omit<Ranking, "id"> | false)[] = [
    { topic: "top", title: "Top", subject: titleOf(word) },
    hasVisits && { topic: "entries", title: "Entry", subject: `Entry ${word}` },
    hasVisits && { topic: "exits", title: "Exit", subject: `Exit ${word}` },
    hasTimes &&
      minutes > 0 && {
        topic: "trending",
        title: "Trending",
        subject: `Trending ${word}`,
        note: (context) => `In ${lastMinutes(minutes, context.outline)}, whatever the range.`,
      },
  ];
  return rankings
    .filter((ranking) => ranking !== false)
    .map((ranking) =>
      rankingPanel({ ...ranking, id: ranking.topic, field: keepsEvents ? "item" : undefined }),
    );
}

export const events = rankingPanel({
  id: "events",
  title: "Names",
  topic: "events",
  subject: "Event",
  field: "event",
});

export const breakdown = (dimension: string): Panel =>
  rankingPanel({
    id: `by-${dimension}`,
    title: titleOf(dimension),
    topic: "breakdown",
    dimension,
    subject: titleOf(dimension),
    field: WHERE + dimension,
  });
