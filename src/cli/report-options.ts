import { parseArgs } from "node:util";
import { oneOf, wholeNumber } from "../analytics/checks.js";
import { MAX_LIMIT } from "../analytics/query/limits.js";
import { choicesIn, Features, MAX_FACETS } from "../analytics/schema/features.js";
import { PERIODS } from "../analytics/time/days.js";
import { TimeZone } from "../analytics/time/time-zone.js";
import { logFormatLayout } from "../report/formats/logs/log-format.js";
import { encodingNamed } from "../report/input/sources.js";
import { DEFAULT_NAMESPACE } from "../report/load.js";
import type { ReportOptions } from "../report/report.js";
import { DATE_ORDERS, DECIMAL_MARKS } from "../report/types.js";
import { redisUrl } from "./redis.js";
import { UsageError } from "./usage-error.js";

export const INPUT_USAGE = `Input (columns with obvious names need no flag; --item= means "none";
a table's columns also go by their numbers, from 1):
  --user COL          who did it
  --time COL          when
  --item COL          what it was done to
  --event COL         what was done
  --by COL            a column to break the figures down by (repeatable)
  --value COL         a number to sum and take percentiles of, such as a price
  --decimal MARK      point or comma, for values such as 1,234
  --tz ZONE           the IANA zone of days, and of times with no offset (default UTC)
  --date-order ORDER  dmy, mdy or ymd, for dates such as 01/02/2026
  --encoding NAME     such as windows-1252 or utf-16le (default utf-8)
  --log-format TEXT   an nginx log_format string, for a log in no known format
  --all-requests      in a web log, also count crawlers, styles, scripts and images`;

export const reportUsage = `Usage: tallykv report FILE... [OPTIONS]

Reports users, retention and top items from CSV, TSV, JSON, Parquet or web logs,
plain, .gz or .zst. A FILE may be a folder, or - for standard input.

${INPUT_USAGE}
  --sample            read a generated sample instead of files

Output:
  --top N             how many items, events and --by rows to list (default 10)
  --cohorts PERIOD    day, week or month (default: by the length of the data)
  --json              print only JSON
  --html FILE         also write a self-contained page
  --csv DIR           also write each table as a CSV file

Store:
  --redis URL         record the events on Redis or Redis Cluster (needs ioredis)
  --namespace NAME    the start of every key there (default ${DEFAULT_NAMESPACE})
`;

const TEXT = { type: "string" } as const;
const SWITCH = { type: "boolean" } as const;
export const FLAGS = {
  user: TEXT,
  time: TEXT,
  item: TEXT,
  event: TEXT,
  by: { type: "string", multiple: true } as const,
  value: TEXT,
  decimal: TEXT,
  tz: TEXT,
  "date-order": TEXT,
  encoding: TEXT,
  "log-format": TEXT,
  "all-requests": SWITCH,
  sample: SWITCH,
  top: TEXT,
  cohorts: TEXT,
  json: SWITCH,
  html: TEXT,
  csv: TEXT,
  redis: TEXT,
  namespace: TEXT,
};

export interface ReportRequest {
  /** None stands for the sample. */
  files: string[];
  options: ReportOptions;
  encoding?: string;
  json: boolean;
  html?: string;
  csv?: string;
  redis?: URL;
  namespace: string;
}

function checkedLogFormat(text: string): string {
  logFormatLayout(text);
  return text;
}

function checkedDimensions(dimensions: string[] = []): string[] {
  try {
    new Features(choicesIn({ dimensions }));
  } catch (cause) {
    throw new RangeError(`--by takes up to ${MAX_FACETS} columns, each with a name of 1 to 100 characters`, {
      cause,
    });
  }
  return dimensions;
}

const ifGiven = <T>(text: string | undefined, read: (text: string) => T): T | undefined =>
  text === undefined ? undefined : read(text);

export function parseReportRequest(argv: string[]): ReportRequest {
  const { values, positionals: files } = parseArgs({ args: argv, options: FLAGS, allowPositionals: true });
  const { user, time, item, event, value, json = false, sample = false, html, csv, namespace } = values;
  if (sample === files.length > 0)
    throw new UsageError("give either files (- is standard input) or --sample");
  if (files.indexOf("-") !== files.lastIndexOf("-"))
    throw new UsageError("standard input can be read only once");
  if (sample && (values.encoding ?? values["log-format"]) !== undefined)
    throw new UsageError("--encoding and --log-format are for files, not for --sample");
  if (namespace !== undefined && values.redis === undefined)
    throw new UsageError("--namespace needs --redis");
  if (values.decimal !== undefined && value === undefined) throw new UsageError("--decimal needs --value");
  for (const [flag, name] of Object.entries({ time, value, html, csv, namespace })) {
    if (name === "") throw new UsageError(`--${flag} needs a name`);
  }
  try {
    const options: ReportOptions = {
      columns: { user, time, item, event },
      by: checkedDimensions(values.by),
      value,
      decimal: ifGiven(values.decimal, (text) => oneOf(text.toLowerCase(), "--decimal", DECIMAL_MARKS)),
      timeZone: ifGiven(values.tz, (name) => new TimeZone(name).name),
      dateOrder: ifGiven(values["date-order"], (text) =>
        oneOf(text.toLowerCase(), "--date-order", DATE_ORDERS),
      ),
      logFormat: ifGiven(values["log-format"], checkedLogFormat),
      allRequests: values["all-requests"],
      cohortsBy: ifGiven(values.cohorts, (text) => oneOf(text.toLowerCase(), "--cohorts", PERIODS)),
      top: ifGiven(values.top, (text) =>
        wholeNumber(/^\d+$/.test(text) ? Number(text) : text, "--top", MAX_LIMIT),
      ),
    };
    const redis = ifGiven(values.redis, redisUrl);
    const encoding = ifGiven(values.encoding, encodingNamed);
    return { files, options, encoding, json, html, csv, redis, namespace: namespace ?? DEFAULT_NAMESPACE };
  } catch (cause) {
    throw new UsageError((cause as Error).message, { cause });
  }
}
