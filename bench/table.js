// Rows as Markdown, for the terminal and for docs/performance.md.

export const figure = (value) =>
  value === undefined
    ? ""
    : value.toLocaleString(
        "en",
        value >= 1000 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 },
      );

/** A share of the other side's memory, or how many times as fast as it. */
export function ratioOf({ unit, ours, theirs }) {
  if (theirs === undefined || unit === "%" || unit === "keys") return undefined;
  return unit === "MiB" || unit.endsWith("/s") ? ours / theirs : theirs / ours;
}

const COLUMNS = {
  Work: ({ work }) => work,
  Unit: ({ unit }) => unit,
  tallykv: ({ ours }) => figure(ours),
  Against: ({ against }) => against ?? "",
  Theirs: ({ against, theirs }) => figure(against && theirs),
  Redis: ({ against, theirs }) => (against ? "" : figure(theirs)),
  Ratio: (row) => figure(ratioOf(row)),
  Spread: ({ spread }) => spread?.map(figure).join("–") ?? "",
  "ioredis pipelined": ({ pipelined }) => figure(pipelined),
  "ioredis awaited": ({ awaited }) => figure(awaited),
  "npm or built in": ({ peer, peerName }) => (peer ? `${figure(peer)} (${peerName})` : ""),
  "ioredis-mock": ({ mock }) => figure(mock),
};

export function table(rows) {
  const columns = Object.entries(COLUMNS)
    .map(([title, cell]) => [title, ...rows.map(cell)])
    .filter((cells) => cells.slice(1).some(Boolean))
    .map(([title, ...cells]) => {
      const width = Math.max(title.length, ...cells.map(({ length }) => length));
      return [title, "-".repeat(width), ...cells].map((cell) => cell.padEnd(width));
    });
  return columns[0].map((_, line) => `| ${columns.map((cells) => cells[line]).join(" | ")} |`).join("\n");
}
