// Writes the tables and the chart of docs/performance.md from `npm run bench -- --json`, read on standard input.
import { readFileSync, writeFileSync } from "node:fs";
import { figure, ratioOf, table } from "./table.js";

const PAGE = new URL("../docs/performance.md", import.meta.url);
const CHART = new URL("../docs/images/speed.svg", import.meta.url);

const WIDTH = 820;
const LABEL_WIDTH = 290;
const ROW_HEIGHT = 22;
const TOP = 62;
const TICKS = [0.5, 1, 2, 5, 10, 100, 1000];

/** Bars on a log scale, from Redis's speed to ours. */
function chart(rows) {
  const shown = [...TICKS, ...rows.map(ratioOf)];
  const [low, high] = [Math.min(...shown) * 0.8, Math.max(...shown) * 2.5].map(Math.log);
  const x = (ratio) =>
    Math.round(LABEL_WIDTH + ((Math.log(ratio) - low) / (high - low)) * (WIDTH - LABEL_WIDTH));
  const height = TOP + rows.length * ROW_HEIGHT + 10;
  const grid = TICKS.map(
    (tick) =>
      `<path d="M${x(tick)} ${TOP - 4}V${height - 8}" stroke="${tick === 1 ? "#333" : "#ddd"}"/>` +
      `<text x="${x(tick)}" y="${TOP - 10}" text-anchor="middle">${tick}×</text>`,
  );
  const bars = rows.map((row, index) => {
    const y = TOP + index * ROW_HEIGHT;
    const [start, end] = [x(1), x(ratioOf(row))].sort((a, b) => a - b);
    return (
      `<text x="${LABEL_WIDTH - 8}" y="${y + 13}" text-anchor="end">${row.work}</text>` +
      `<rect x="${start}" y="${y + 2}" width="${end - start}" height="14" fill="${ratioOf(row) >= 1 ? "#2a7ab0" : "#d9822b"}"/>` +
      `<text x="${end + 6}" y="${y + 13}">${figure(ratioOf(row))}×</text>`
    );
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" font-family="sans-serif" font-size="12">`,
    "<title>Times faster than Redis</title>",
    `<rect width="${WIDTH}" height="${height}" fill="#fff"/>`,
    `<text x="12" y="24" font-size="15">Times faster than Redis's own execution (log scale). Orange is slower.</text>`,
    ...grid,
    ...bars,
    "</svg>\n",
  ].join("\n");
}

const { suites } = JSON.parse(readFileSync(0, "utf8"));
const page = readFileSync(PAGE, "utf8").replace(/(<!-- (\w+) -->\n\n)(?:\|.*\n)+/g, (old, marker, suite) =>
  suites[suite] ? `${marker}${table(suites[suite])}\n` : old,
);
writeFileSync(PAGE, page);
if (suites.commands)
  writeFileSync(CHART, chart(suites.commands.filter(({ against }) => against === "Redis")));
