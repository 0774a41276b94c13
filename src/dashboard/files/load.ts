// Makes event files the subject of a dashboard.

import { lastPart, withoutFolders } from "../../report/input/folders.js";
import { type Loaded, type LoadOptions, loadSources } from "../../report/load.js";
import { counted, describeSkips, describeStrays } from "../../report/render/figures.js";
import { notesOn } from "../../report/render/notes.js";
import { ONLINE_MINUTES, type Source } from "../../report/types.js";
import type { Subject } from "../subject.js";

const MOST_NAMED = 3;
const PAGE = /^(\/|https?:\/\/)/;

function titleOf(sources: Source[]): string {
  const paths = new Set(sources.map(({ name, folder = name }) => folder));
  const names = [...paths].map(lastPart);
  const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : "";
  return names.slice(0, MOST_NAMED).join(", ") + more;
}

/** What the load left out or assumed. Each kind of fault comes with its first case. */
function notesFor(loaded: Loaded): string[] {
  const skips = loaded.sources.map(describeSkips).filter((lines) => lines.length > 0);
  const faults = [...skips.slice(0, MOST_NAMED), describeStrays(loaded)].filter((lines) => lines.length > 0);
  const more = loaded.sources.filter(({ skipped }) => skipped > 0).slice(MOST_NAMED);
  const rows = more.reduce((sum, { skipped }) => sum + skipped, 0);
  return [
    ...faults.map(([summary, first]) => `${summary} (${first.trim()}).`),
    ...(rows > 0 ? [`Skipped ${counted(rows, "more row")} in ${counted(more.length, "other file")}.`] : []),
    ...notesOn(loaded),
  ];
}

export async function loadSubject(
  sources: Source[],
  options: LoadOptions,
): Promise<{ subject: Subject; loaded: Loaded }> {
  const loaded = await loadSources(sources, {
    ...options,
    analytics: { keepEvents: true },
  });
  const { site, range, online } = loaded;
  const notes = notesFor(withoutFolders(loaded));
  const items = await site.top();
  const facts = {
    range,
    notes,
    online: { users: online, minutes: ONLINE_MINUTES },
    hasUsers: loaded.sources.reduce((sum, { events }) => sum + events, 0) > loaded.eventsWithoutUser,
    hasPages: items.length > 0 && items.every(({ item }) => PAGE.test(item)),
  };
  return { subject: { site, title: titleOf(sources), isStill: true, loaded: facts }, loaded };
}
