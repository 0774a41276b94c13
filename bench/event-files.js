// The month of events.js in each form that the report is timed on, with the SQL by which DuckDB loads it.
import { closeSync, fsyncSync, openSync, readFileSync, writeSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { fileWriter, ParquetWriter } from "hyparquet-writer";
import { Dice } from "../test/support/random/dice.js";
import { numbered } from "./data.js";
import { chunksOf, MONTH, START } from "./events.js";

/** The system would otherwise write the file out during the first side's turn. */
function writeAll(path, pieces) {
  const file = openSync(path, "w");
  for (const piece of pieces) writeSync(file, piece);
  fsyncSync(file);
  closeSync(file);
}

/** Spelling a time takes longer than all the rest, so each minute is spelt once. */
function byMinute(spell) {
  const minutes = new Map();
  return (time) => {
    const minute = time - (time % 60_000);
    if (!minutes.has(minute)) minutes.set(minute, spell(new Date(minute)));
    return `${minutes.get(minute)}:${String((time % 60_000) / 1000).padStart(2, "0")}`;
  };
}

const isoClock = byMinute((date) => date.toISOString().slice(0, 16));
const logClock = byMinute((date) =>
  date.toUTCString().replace(/^.{5}(..) (...) (....) (.{5}).*/, "$1/$2/$3:$4"),
);

const AGENTS = [
  "Windows NT 10.0; Win64; x64",
  "Macintosh; Intel Mac OS X 10.15",
  "X11; Linux x86_64",
  "Android 15; Mobile",
].flatMap((system) =>
  numbered(50, (age) => `Mozilla/5.0 (${system}; rv:${150 - age}.0) Gecko/20100101 Firefox/${150 - age}.0`),
);
const REFERRERS = [
  "-",
  "-",
  "https://example.org/",
  "https://search.example/?q=café",
  "https://news.example/story",
];

/** One public address for each user. */
function addressOf(user) {
  const number = Number(user.slice(5));
  return `${11 + ((number >>> 24) % 80)}.${(number >>> 16) & 255}.${(number >>> 8) & 255}.${number & 255}`;
}

const text = (head, line) => (path, count) => {
  const dice = new Dice(3);
  function* pieces() {
    yield head;
    for (const chunk of chunksOf(count)) yield chunk.map((event) => `${line(event, dice)}\n`).join("");
  }
  writeAll(path, pieces());
};

const HEAD = "time,user,item,event\n";
const plainRow = ({ time, user, item, event }) => `${isoClock(time)}Z,${user},${item},${event}`;
const writeCsv = text(HEAD, plainRow);

const ROWS_A_GROUP = 1_000_000;
const SCHEMA = [
  { name: "events", num_children: 4 },
  { name: "time", type: "INT64", converted_type: "TIMESTAMP_MICROS", repetition_type: "OPTIONAL" },
  ...["user", "item", "event"].map((name) => ({
    name,
    type: "BYTE_ARRAY",
    converted_type: "UTF8",
    repetition_type: "OPTIONAL",
  })),
];

/** Packed with Snappy. */
function writeParquet(path, count) {
  const writer = new ParquetWriter({ writer: fileWriter(path), schema: SCHEMA });
  let group = [];
  function writeGroup() {
    const columnData = SCHEMA.slice(1).map(({ name }) => ({
      name,
      data: group.map((event) => (name === "time" ? 1000n * BigInt(event.time) : event[name])),
    }));
    writer.write({ columnData, rowGroupSize: ROWS_A_GROUP });
    group = [];
  }
  for (const chunk of chunksOf(count)) if (group.push(...chunk) >= ROWS_A_GROUP) writeGroup();
  if (group.length > 0) writeGroup();
  writer.finish();
  writeAll(path, [readFileSync(path)]);
}

const COLUMNS = "'time': 'TIMESTAMP', 'user': 'VARCHAR', 'item': 'VARCHAR', 'event': 'VARCHAR'";
const fromCsv = (more = "") => `read_csv($1, header = true, columns = { ${COLUMNS}${more} })`;
const LOG_COLUMNS = "client ident login stamp zone request status size referrer agent".split(" ");

/** DuckDB is told each column's type, and keeps only the columns that the questions need. */
export const FORMS = {
  CSV: { name: "events.csv", write: writeCsv, sql: `FROM ${fromCsv()}` },
  "shuffled CSV": {
    name: "shuffled.csv",
    write: text(HEAD, (event, dice) => plainRow({ ...event, time: START + 1000 * dice.below(MONTH / 1000) })),
    sql: `FROM ${fromCsv()}`,
  },
  "quoted CSV": {
    name: "quoted.csv",
    write: text(
      '"time","user","item","event","agent","note"\n',
      ({ time, user, item, event }, dice) =>
        `"${isoClock(time)}Z","${user}","Café ""${item}"", large","${event}","${dice.pick(AGENTS)}","${dice.pick(REFERRERS)}"`,
    ),
    sql: `SELECT time, "user", item, event FROM ${fromCsv(", 'agent': 'VARCHAR', 'note': 'VARCHAR'")}`,
  },
  "CSV with --by and --value": {
    name: "detailed.csv",
    write: text(
      "time,user,item,event,country,price\n",
      (event, dice) =>
        `${plainRow(event)},c${Math.floor(200 * dice.fraction() ** 4)},${Math.round(100 + 50_000 * dice.fraction() ** 3) / 100}`,
    ),
    flags: ["--by", "country", "--value", "price"],
    sql: `FROM ${fromCsv(", 'country': 'VARCHAR', 'price': 'DOUBLE'")}`,
  },
  ".csv.gz": {
    name: "events.csv.gz",
    write(path, count) {
      writeCsv(path, count);
      writeAll(path, [gzipSync(readFileSync(path))]);
    },
    sql: `FROM ${fromCsv()}`,
  },
  Parquet: { name: "events.parquet", write: writeParquet, sql: "FROM read_parquet($1)" },
  "JSON Lines": {
    name: "events.jsonl",
    write: text(
      "",
      ({ time, user, item, event }, dice) =>
        `{"time":"${isoClock(time)}Z","user":"${user}","item":"${item}","event":"${event}",` +
        `"context":{"agent":"${dice.pick(AGENTS)}","width":${320 + dice.below(2000)},"consent":true}}`,
    ),
    sql: `FROM read_json($1, format = 'newline_delimited', columns = { ${COLUMNS} })`,
  },
  "Combined log": {
    name: "access.log",
    write: text(
      "",
      ({ time, user, item }, dice) =>
        `${addressOf(user)} - - [${logClock(time)} +0000] "GET /${item}${dice.oneIn(5) ? `?from=${dice.below(1e6)}` : ""} HTTP/1.1" ` +
        `200 ${dice.below(90_000)} "${dice.pick(REFERRERS)}" "${dice.pick(AGENTS)}"`,
    ),
    sql: `SELECT strptime(stamp, '[%d/%b/%Y:%H:%M:%S') AS time, client AS "user",
        split_part(split_part(request, ' ', 2), '?', 1) AS item, NULL::VARCHAR AS event
      FROM read_csv($1, delim = ' ', quote = '"', header = false, auto_detect = false, strict_mode = false,
        columns = { ${LOG_COLUMNS.map((name) => `'${name}': 'VARCHAR'`)} })`,
  },
};

/** A CSV file or a Combined log of one's own, with its rows a hundred times over. `columns` are the report's for it. */
export function repeatedForm(original, { format, columns }) {
  const isLog = format === "web log";
  const bytes = readFileSync(original);
  const head = bytes.subarray(0, isLog ? 0 : bytes.indexOf("\n") + 1);
  const ending = head.includes("\r") ? "\r\n" : "\n";
  // DuckDB drops a line that is cut short inside its quotes, so neither side gets one.
  const isWhole = (line) => !isLog || line.split('"').length % 2 === 1;
  const lines = String(bytes.subarray(head.length)).trimEnd().split(ending).filter(isWhole);
  const rows = Buffer.from(lines.join(ending) + ending);
  const column = (role) => (columns[role] ? `"${columns[role]}"` : "NULL::VARCHAR");
  return {
    name: isLog ? "repeated.log" : "repeated.csv",
    write: (path) => writeAll(path, [head, ...numbered(100, () => rows)]),
    flags: ["--all-requests", "--cohorts", "day"],
    sql: isLog
      ? FORMS["Combined log"].sql
      : `SELECT ${column("time")} AS time, ${column("user")} AS "user", ${column("item")} AS item, ${column("event")} AS event
        FROM read_csv($1, timestampformat = '${/^.*\b\d{8}\b/.test(rows) ? "%Y%m%d" : "%Y-%m-%d %H:%M:%S"}',
          types = { '${columns.time}': 'TIMESTAMP', '${columns.user}': 'VARCHAR' })`,
  };
}
