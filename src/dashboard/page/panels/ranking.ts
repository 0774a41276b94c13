// A panel whose rows are names. A click on a row filters by it, and a click on a heading sorts by its column.

import { MAX_ROWS, type Sort } from "../../protocol.js";
import { type Ranked, rankedOf, scoreOf } from "../../scores.js";
import { button, type Child, remarks } from "../dom.js";
import { amount, duration, figure, share } from "../format.js";
import type { Context, Figures, Panel } from "../panel.js";
import { type Bar, barTable, type Head, type Sheet } from "../tables.js";
import { noneLabel } from "../words.js";

const FEW_ROWS = 8;
const MANY_ROWS = 100;

interface Column {
  sort: Exclude<Sort, "name">;
  text: string;
  /** Its heading in a download, if that differs. */
  head?: string;
  format(value: number | null): string;
}

const USERS: Column = { sort: "users", text: "Users", format: figure };
const EVENT_COLUMNS: Column[] = [
  USERS,
  { sort: "events", text: "Events", format: figure },
  { sort: "sum", text: "Sum", format: amount },
];
const VISIT_COLUMNS: Column[] = [
  { sort: "visits", text: "Visits", format: figure },
  USERS,
  { sort: "bounceRate", text: "Bounce", head: "Bounce rate", format: (ratio) => share(ratio, 0) },
  { sort: "meanDuration", text: "Duration", head: "Visit duration (ms)", format: duration },
];

export interface Ranking extends Pick<Panel, "id" | "title"> {
  topic: "top" | "entries" | "exits" | "trending" | "events" | "breakdown";
  dimension?: string;
  /** The heading of the names. */
  subject: string;
  /** The field that a row filters, if the site can filter by it. */
  field?: string;
  note?(context: Context): string;
}

/** The URL spells it as `sort.ID=users`, and the other way round as `sort.ID=-users`. */
interface Order {
  sort: Sort;
  isReversed: boolean;
}

function columnsOf({ topic }: Ranking, { outline }: Context): Column[] {
  if (topic === "entries" || topic === "exits") return VISIT_COLUMNS;
  return EVENT_COLUMNS.filter(({ sort }) =>
    sort === "users" ? outline.hasUsers : sort !== "sum" || outline.values,
  );
}

function orderOf(ranking: Ranking, context: Context): Order {
  const wanted = context.view.get(`sort.${ranking.id}`);
  const sorts: Sort[] = [...columnsOf(ranking, context).map(({ sort }) => sort), "name"];
  const sort = sorts.find((each) => wanted === each || wanted === `-${each}`);
  return { sort: sort ?? sorts[0], isReversed: wanted === `-${sort}` };
}

async function rowsOf(ranking: Ranking, context: Context, limit: number): Promise<Ranked[]> {
  const { sort, isReversed } = orderOf(ranking, context);
  const { topic, dimension } = ranking;
  const rows = await context.ask(topic, {
    dimension,
    sort,
    reverse: String(isReversed),
    limit: String(limit),
  });
  return rows.map(rankedOf);
}

/** The columns in which some row has a figure. A column of sums that are all zero is left out, unless it is sorted by. */
const filledColumns = (ranking: Ranking, context: Context, rows: Ranked[]): Column[] =>
  columnsOf(ranking, context).filter(({ sort }) => {
    const mayBeZero = sort !== "sum" || orderOf(ranking, context).sort === "sum";
    return rows.some((row) => scoreOf(row, sort) !== null && (mayBeZero || row.sum !== 0));
  });

/** The order that the rows really have: if the site lacks the figure that was asked for, they go by events. */
function orderIn(ranking: Ranking, context: Context, columns: Column[]): Order {
  const order = orderOf(ranking, context);
  const isKnown = order.sort === "name" || columns.some(({ sort }) => sort === order.sort);
  return isKnown ? order : { ...order, sort: "events" };
}

function headOf({ id }: Ranking, { go }: Context, order: Order, sort: Sort, text: string): Head {
  const isSorted = order.sort === sort;
  const direction = (sort === "name") === order.isReversed ? "descending" : "ascending";
  return {
    text,
    order: isSorted ? direction : undefined,
    sort: () => go({ [`sort.${id}`]: isSorted && !order.isReversed ? `-${sort}` : sort }),
  };
}

function barOf(
  { field }: Ranking,
  { view, outline, toggle }: Context,
  row: Ranked,
): Omit<Bar, "weight" | "figures"> {
  const value = row.name ?? "";
  const name = row.name ?? noneLabel(field ?? "", outline);
  const isSpecial = row.other || row.name === null;
  if (field === undefined || row.other) return { name, isSpecial };
  const choice = { isChosen: view.isFilteredBy(field, value), toggle: () => toggle(field, value) };
  return { name, isSpecial, choice };
}

function moreButton({ id }: Ranking, { view, go }: Context, count: number): Child {
  const open = view.params.getAll("more");
  const [text, more] = open.includes(id)
    ? ["Show fewer", open.filter((each) => each !== id)]
    : ["Show more", [...open, id]];
  return count > FEW_ROWS && button(text, () => go({ more }), { class: "quiet more", "data-key": "more" });
}

async function sheetOf(ranking: Ranking, context: Context): Promise<Sheet> {
  const rows = await rowsOf(ranking, context, MAX_ROWS);
  const columns = filledColumns(ranking, context, rows);
  const { sort } = orderIn(ranking, context, columns);
  const cut = rows.length === MAX_ROWS ? ` first ${MAX_ROWS}` : "";
  return {
    name: `${ranking.subject.toLowerCase()} by ${sort}${cut}`,
    heads: [ranking.subject, ...columns.map(({ text, head = text }) => head)],
    rows: rows.map((row) => [row.name, ...columns.map((column) => scoreOf(row, column.sort))]),
  };
}

async function load(ranking: Ranking, context: Context): Promise<Figures | undefined> {
  const { view } = context;
  const limit = view.params.getAll("more").includes(ranking.id) ? MANY_ROWS : FEW_ROWS;
  // One more than is shown tells whether there are more.
  const all = await rowsOf(ranking, context, limit + 1);
  // That no event has a value is worth a row only if the reader filtered for that, or all visits were direct.
  const saysNone =
    view.filters.some(({ field }) => field === ranking.field) || ranking.dimension === "source";
  if (all.every(({ name }) => name === null && !saysNone)) return undefined;

  const rows = all.slice(0, limit);
  const columns = filledColumns(ranking, context, rows);
  const order = orderIn(ranking, context, columns);
  const weighed = order.sort === "name" ? columns[0].sort : order.sort;
  const heads = [{ sort: "name" as const, text: ranking.subject }, ...columns].map(({ sort, text }) =>
    headOf(ranking, context, order, sort, text),
  );
  const bars = rows.map((row) => ({
    ...barOf(ranking, context, row),
    weight: scoreOf(row, weighed) ?? 0,
    figures: columns.map(({ sort, format }) => format(scoreOf(row, sort))),
  }));
  const notes = remarks(
    ranking.note?.(context),
    all.length > MANY_ROWS && `These are the first ${MANY_ROWS}. The CSV has the rest too.`,
    rows.some((row) => row.other || row.partial) &&
      'Some days had too many different values. The rarest are counted as "(other)", so a row may be short.',
  );
  return {
    answer: rows,
    content: [barTable(heads, bars), notes, moreButton(ranking, context, all.length)],
    sheet: () => sheetOf(ranking, context),
  };
}

export const rankingPanel = (ranking: Ranking): Panel => ({
  id: ranking.id,
  title: ranking.title,
  load: (context) => load(ranking, context),
});
