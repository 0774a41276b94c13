// What the options of Analytics cost: in speed, in a Redis's memory, and for an ordered funnel.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { Analytics } from "../dist/analytics/index.js";
import { Tally } from "../dist/index.js";
import { idOf, numbered } from "./data.js";
import { FORMS } from "./event-files.js";
import { chunksOf, detailedEvents, MONTH, START } from "./events.js";
import { connect, infoField } from "./redis.js";
import { alternate, checkSame, compared, timeOnce } from "./timing.js";

const now = () => START + MONTH;
const MIB = 2 ** 20;
const DAY = MONTH / 30;

async function recording() {
  const events = detailedEvents(2_000_000);
  const rateWith = (options) => async () => {
    globalThis.gc();
    const site = new Analytics({ ...options, now });
    return (1000 * events.length) / (await timeOnce(() => site.trackAll(events))).milliseconds;
  };
  const all = { dimensions: ["country", "channel"], values: true };
  const withHours = (keepHours) => rateWith({ ...all, keepHours });
  const [plain, week, month] = await alternate([rateWith({}), withHours(168), withHours(720)], 5);
  const row = (work, rates) => ({
    work,
    unit: "events/s",
    against: "no options",
    ...compared("events/s", rates, plain),
  });
  return [
    row("trackAll with 2 dimensions, values and a week of hours", week),
    row("the same, with every event's hour kept", month),
  ];
}

async function sizes() {
  const events = detailedEvents(1_000_000);
  async function mibWith(options) {
    const store = new Tally({ now });
    await new Analytics({ ...options, store, now }).trackAll(events);
    return Number(/used_memory:(\d+)/.exec(store.info("memory"))[1]) / MIB;
  }
  const theirs = await mibWith({});
  const rows = [];
  for (const [name, options] of Object.entries({
    "5 channels": { dimensions: ["channel"] },
    "200 countries": { dimensions: ["country"] },
    values: { values: true },
    "a week of hours": { keepHours: 168 },
    "3 hours of minutes": { keepMinutes: 180 },
    sequences: { sequences: true },
  })) {
    const ours = await mibWith(options);
    rows.push({
      work: `memory for 1M events, with ${name}`,
      unit: "MiB",
      ours,
      against: "no options",
      theirs,
    });
  }
  return rows;
}

/** One day on which each of a million users comes once, from one of 200 countries that are all as common. */
async function countries(redis) {
  const client = connect(redis);
  const events = numbered(1_000_000, (user) => ({
    user: idOf(user),
    event: "view",
    time: START,
    props: { country: `c${user % 200}` },
  }));
  async function bytesWith(options) {
    await client.flushall();
    const before = await infoField(client, "used_memory");
    await new Analytics({ ...options, store: client, now }).trackAll(events);
    return (await infoField(client, "used_memory")) - before;
  }
  const plain = await bytesWith({});
  const ours = (await bytesWith({ dimensions: ["country"] })) - plain;
  const { length } = await client.getBuffer("analytics:{analytics:0}:users:2026-01-01");
  await client.flushall();
  client.disconnect();
  return [
    {
      work: "200 countries over 1M users, a day on Redis",
      unit: "MiB",
      ours: ours / MIB,
      against: "a bitmap each",
      theirs: (200 * length) / MIB,
    },
  ];
}

/** For each event, the latest start of a chain that reaches its step: the same walk, in window functions. */
const FUNNEL_SQL = `
  WITH second AS (
    SELECT *, max(time) FILTER (event = 'view') OVER earlier AS start FROM events
    WINDOW earlier AS (PARTITION BY "user" ORDER BY time RANGE BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)),
  third AS (
    SELECT *, max(start) FILTER (event = 'cart') OVER earlier AS carted FROM second WHERE event != 'view'
    WINDOW earlier AS (PARTITION BY "user" ORDER BY time RANGE BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING))
  SELECT (SELECT count(DISTINCT "user") FROM events WHERE event = 'view'),
    count(DISTINCT "user") FILTER (event = 'cart' AND time - start <= ${DAY}),
    count(DISTINCT "user") FILTER (event = 'purchase' AND time - carted <= ${DAY}) FROM third`;

/** The same by joins. Whichever is quicker counts. */
const FUNNEL_BY_JOINS = `
  WITH views AS (FROM events WHERE event = 'view'),
  carts AS (SELECT c."user", c.time, v.time AS start FROM (FROM events WHERE event = 'cart') c
    JOIN views v ON v."user" = c."user" AND v.time < c.time AND c.time - v.time <= ${DAY})
  SELECT (SELECT count(DISTINCT "user") FROM views), (SELECT count(DISTINCT "user") FROM carts),
    (SELECT count(DISTINCT p."user") FROM (FROM events WHERE event = 'purchase') p
      JOIN carts c ON c."user" = p."user" AND c.time < p.time AND p.time - c.start <= ${DAY})`;

async function funnel() {
  const count = 10_000_000;
  const site = new Analytics({ sequences: true, now });
  for (const chunk of chunksOf(count)) await site.trackAll(chunk);
  const folder = mkdtempSync(join(tmpdir(), "tallykv-bench-"));
  const instance = await DuckDBInstance.create(":memory:", {
    threads: "1",
    autoinstall_known_extensions: "false",
  });
  const connection = await instance.connect();
  const path = join(folder, FORMS.CSV.name);
  FORMS.CSV.write(path, count);
  await connection.run(
    `CREATE TABLE events AS SELECT epoch_ms(time) AS time, "user", event FROM read_csv($1, header = true,
       columns = { 'time': 'TIMESTAMP', 'user': 'VARCHAR', 'item': 'VARCHAR', 'event': 'VARCHAR' })`,
    [path],
  );
  rmSync(folder, { recursive: true });
  const ask = (sql) => () => timeOnce(async () => (await connection.runAndReadAll(sql)).getRowsJS()[0]);
  const [ours, ...theirs] = await alternate([
    () => timeOnce(() => site.funnel({ events: ["view", "cart", "purchase"], ordered: true, within: DAY })),
    ask(FUNNEL_SQL),
    ask(FUNNEL_BY_JOINS),
  ]);
  connection.closeSync();
  instance.closeSync();
  for (const [{ result }] of theirs) checkSame("The funnel", ours[0].result.join(), result.join());
  const quicker = ours.map((_, round) => Math.min(...theirs.map((rounds) => rounds[round].milliseconds)));
  const times = compared(
    "ms",
    ours.map(({ milliseconds }) => milliseconds),
    quicker,
  );
  return [
    {
      work: "ordered funnel over 10M events",
      unit: "ms",
      against: "DuckDB, one thread",
      ...times,
    },
  ];
}

export async function run({ redis, isWanted }) {
  return [
    ...(isWanted("dimensions") ? await recording() : []),
    ...(isWanted("option sizes") ? await sizes() : []),
    ...(redis && isWanted("200 countries") ? await countries(redis) : []),
    ...(isWanted("ordered funnel") ? await funnel() : []),
  ];
}
