// What a reader must know besides the figures: where they came from, and what was left out.
import { ROLES } from "../columns/claims.js";
import { placeIn, quoted } from "../errors.js";
import type { Report, RowCounts, SourceSummary, UnreadFile } from "../types.js";
import { counted, percent, whole } from "./figures.js";

const MOST_NAMED = 3;
const MOST_UNREAD_NAMED = 10;
const FIRST_PARTS = { dmy: "day-first", mdy: "month-first", ymd: "year-first" };

/** A line for each source. A folder's files that were read alike share one. */
export function describeSources({ sources }: Pick<Report, "sources">): string[] {
  const alike = new Map<string, { first: SourceSummary; how: string; count: number }>();
  for (const [at, source] of sources.entries()) {
    const used = ROLES.filter((role) => source.columns[role]).map(
      (role) => `${role}: ${source.columns[role]}`,
    );
    const how = `${source.format}; ${used.join(", ")}`;
    const key = JSON.stringify([source.folder ?? at, how]);
    const group = alike.get(key) ?? { first: source, how, count: 0 };
    group.count++;
    alike.set(key, group);
  }
  return Array.from(alike.values(), ({ first, how, count }) =>
    count === 1 ? `${first.name} (${how})` : `${first.folder}, ${whole(count)} files (${how})`,
  );
}

/** Nothing, if it is so of every source. */
function among(some: SourceSummary[], all: SourceSummary[]): string {
  if (some.length === all.length) return "";
  const more = some.length > MOST_NAMED ? ` and ${whole(some.length - MOST_NAMED)} more` : "";
  return ` in ${some
    .slice(0, MOST_NAMED)
    .map(({ name }) => name)
    .join(", ")}${more}`;
}

type Noted = Pick<Report, "sources" | "eventsWithoutUser" | "unreadFiles">;

const eventsIn = ({ sources }: Noted): number => sources.reduce((sum, { events }) => sum + events, 0);

export function noUsersWarning(report: Noted): string[] {
  if (report.eventsWithoutUser < eventsIn(report)) return [];
  const columns = [...new Set(report.sources.flatMap(({ columns }) => columns.user ?? []))];
  const cause =
    columns.length > 0 ? `the column ${columns.map(quoted).join(", ")} is empty` : "no user column was read";
  return [`Warning: no event has a user, because ${cause}. Name the users' column with --user.`];
}

const NOTES_ON_ROWS: Record<keyof RowCounts, (rows: number) => string> = {
  placeholders: (rows) =>
    `In ${counted(rows, "event")}, the user is a word for none, such as NULL or "(not set)", and counts as none.`,
  roundedIds: (rows) =>
    `In ${counted(rows, "event")}, the user is a number that a spreadsheet has rounded, such as 1.58292E+18. ` +
    "Different users may count as one: export the file again, with that column as text.",
  forwarded: (rows) =>
    `${counted(rows, "request")} came through a proxy, so the visitor is the first address in X-Forwarded-For or a header like it. ` +
    "Pass --user client to count the peers instead.",
  unforwarded: (rows) =>
    `${counted(rows, "request")} came from a private address with no X-Forwarded-For. ` +
    "If that is a proxy, all its visitors count as one user: have the server log that header.",
  crawlers: (rows) =>
    `Left out: ${counted(rows, "request")} from crawlers. Pass --all-requests to count them.`,
  assets: (rows) =>
    `Left out: ${counted(rows, "request")} for styles, scripts, images and fonts. Pass --all-requests to count them.`,
  otherLines: (rows) => `Left out: ${counted(rows, "line")} of the server's own messages.`,
};

function notesOnUnread(files: UnreadFile[]): string[] {
  const noteOn = ({ name, sameAs, reason = "" }: UnreadFile): string =>
    sameAs === undefined
      ? `${name} was passed over, since it holds no events: ${reason.replace(/\. [A-Z].*/s, "")}.`
      : `${name} ${name === sameAs ? "is named twice" : `has the same content as ${sameAs}`}, so it was read once.`;
  const more = files.length - MOST_UNREAD_NAMED;
  return [
    ...files.slice(0, MOST_UNREAD_NAMED).map(noteOn),
    ...(more > 0
      ? [
          `${counted(more, "more file")} with no events or no new content ${more === 1 ? "was" : "were"} passed over.`,
        ]
      : []),
  ];
}

/** It takes a report, or what `loadSources` gives. */
export function notesOn(report: Noted): string[] {
  const { sources, eventsWithoutUser: count } = report;
  const notes = noUsersWarning(report);
  if (count > 0) {
    notes.push(
      `${counted(count, "event")} (${percent(count, eventsIn(report))}) ${count === 1 ? "has" : "have"} no user: ` +
        "counted as events and for items, but not in users, retention or cohorts.",
    );
  }
  const userless = sources.filter(({ columns }) => !columns.user);
  if (userless.length > 0 && userless.length < sources.length)
    notes.push(`No user column was found${among(userless, sources)}.`);
  for (const { name, mixedDateOrders } of sources
    .filter((source) => source.mixedDateOrders)
    .slice(0, MOST_NAMED)) {
    const orders = mixedDateOrders?.map((order) => FIRST_PARTS[order]).join(" and some ");
    notes.push(
      `Warning: ${name} has some dates ${orders}. Each was read in the only way that fits it, so some may be wrong.`,
    );
  }
  const itemless = sources.filter(({ columns }) => !columns.item);
  if (itemless.length > 0)
    notes.push(`No item column was found${among(itemless, sources)}: name one with --item.`);
  for (const [kind, noteOn] of Object.entries(NOTES_ON_ROWS)) {
    const rows = sources.reduce((sum, source) => sum + (source[kind as keyof RowCounts] ?? 0), 0);
    if (rows > 0) notes.push(noteOn(rows));
  }
  notes.push(...notesOnUnread(report.unreadFiles ?? []));
  for (const { name, format, unreadValues: unread } of sources) {
    if (!unread) continue;
    notes.push(
      `${name} has ${counted(unread.count, "value")} that could not be read as a number, such as ${quoted(unread.text)} ` +
        `in ${placeIn(format, unread.line)}: counted as events, but not in sums or percentiles.`,
    );
  }
  for (const { passedOver = {}, columns } of sources) {
    for (const role of ROLES) {
      const [name, used = ""] = [passedOver[role], columns[role]];
      if (name) notes.push(`The first rows have no ${role} in ${quoted(name)}, so ${quoted(used)} is used.`);
    }
  }
  return [...new Set(notes)];
}
