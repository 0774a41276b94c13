// Questions over kept events, beside DuckDB on two threads with its table loaded. The answers are checked against each other.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { Analytics } from "../dist/analytics/index.js";
import { detailedEvents, MONTH, START } from "./events.js";
import { alternate, checkSame, compared, timeOnce } from "./timing.js";

const DAY = MONTH / 30;
const EARLIER = `WINDOW earlier AS (PARTITION BY "user" ORDER BY time RANGE BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)`;
const CHOSEN = "WITH chosen AS (FROM events WHERE channel != 'ads')";

/** Where there are two ways to ask DuckDB, the quicker counts. */
const QUESTIONS = [
  {
    work: "users by country, under two filters",
    ask: async (site) =>
      (await site.breakdown({ by: "country", event: "view", where: { channel: ["search", "direct"] } })).map(
        (row) => [row.name, row.events, row.users],
      ),
    sql: [
      `SELECT country, count(*), count(DISTINCT "user"), sum(value) FROM events
       WHERE event = 'view' AND channel IN ('search', 'direct') GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10`,
    ],
    width: 3,
  },
  {
    work: "top items by users",
    ask: async (site) => (await site.top({ sort: "users" })).map((row) => [row.item, row.count, row.users]),
    sql: [
      `SELECT item, count(*), count(DISTINCT "user"), sum(value) FROM events GROUP BY 1 ORDER BY 3 DESC, 1 DESC LIMIT 10`,
    ],
    width: 3,
  },
  {
    work: "visits, bounces and duration",
    ask: async (site) =>
      (await site.visits()).map((row) => [row.visits, row.users, row.bounces, row.duration]),
    sql: [
      `WITH gaps AS (SELECT "user", time - lag(time) OVER own AS before, lead(time) OVER own - time AS after FROM events
         WINDOW own AS (PARTITION BY "user", time // ${DAY} ORDER BY time)),
       marked AS (SELECT *, coalesce(before > 1800000, true) AS opens, coalesce(after > 1800000, true) AS closes FROM gaps)
       SELECT count(*) FILTER (opens), count(DISTINCT "user"), count(*) FILTER (opens AND closes), sum(before) FILTER (NOT opens) FROM marked`,
    ],
  },
  {
    work: "ordered funnel under a filter",
    ask: async (site) => [
      await site.funnel({
        events: ["view", "cart", "purchase"],
        where: { channel: { not: "ads" } },
        ordered: true,
        within: DAY,
      }),
    ],
    sql: [
      `${CHOSEN}, second AS (SELECT *, max(time) FILTER (event = 'view') OVER earlier AS start FROM chosen ${EARLIER}),
       third AS (SELECT *, max(start) FILTER (event = 'cart') OVER earlier AS carted FROM second WHERE event != 'view' ${EARLIER})
       SELECT (SELECT count(DISTINCT "user") FROM chosen WHERE event = 'view'),
         count(DISTINCT "user") FILTER (event = 'cart' AND time - start <= ${DAY}),
         count(DISTINCT "user") FILTER (event = 'purchase' AND time - carted <= ${DAY}) FROM third`,
      `${CHOSEN}, views AS (FROM chosen WHERE event = 'view'),
       carts AS (SELECT c."user", c.time, v.time AS start FROM (FROM chosen WHERE event = 'cart') c
         JOIN views v ON v."user" = c."user" AND v.time < c.time AND c.time - v.time <= ${DAY})
       SELECT (SELECT count(DISTINCT "user") FROM views), (SELECT count(DISTINCT "user") FROM carts),
         (SELECT count(DISTINCT p."user") FROM (FROM chosen WHERE event = 'purchase') p
           JOIN carts c ON c."user" = p."user" AND c.time < p.time AND p.time - c.start <= ${DAY})`,
    ],
  },
];

async function load(site, connection) {
  const events = detailedEvents(3_000_000);
  await site.trackAll(events);
  const folder = mkdtempSync(join(tmpdir(), "tallykv-bench-"));
  const path = join(folder, "events.csv");
  const lineOf = ({ time, user, item, event, value, props }) =>
    [time, user, item, event, value, props.country, props.channel].join();
  writeFileSync(path, `time,user,item,event,value,country,channel\n${events.map(lineOf).join("\n")}\n`);
  await connection.run("CREATE TABLE events AS FROM read_csv($1, header = true)", [path]);
  rmSync(folder, { recursive: true });
}

export async function run() {
  const site = new Analytics({ dimensions: ["country", "channel"], values: true, now: () => START + MONTH });
  const instance = await DuckDBInstance.create(":memory:", {
    threads: "2",
    autoinstall_known_extensions: "false",
  });
  const connection = await instance.connect();
  await load(site, connection);
  globalThis.gc();
  const rows = [];
  for (const { work, ask, sql, width } of QUESTIONS) {
    const [ours, ...theirs] = await alternate([
      () => timeOnce(() => ask(site)),
      ...sql.map((text) => () => timeOnce(async () => (await connection.runAndReadAll(text)).getRowsJS())),
    ]);
    for (const [{ result }] of theirs)
      checkSame(work, ours[0].result.join(), result.map((row) => row.slice(0, width)).join());
    const quicker = ours.map((_, round) => Math.min(...theirs.map((rounds) => rounds[round].milliseconds)));
    const times = compared(
      "ms",
      ours.map(({ milliseconds }) => milliseconds),
      quicker,
    );
    rows.push({ work, unit: "ms", against: "DuckDB, 2 threads", ...times });
  }
  connection.closeSync();
  instance.closeSync();
  return rows;
}
