// Appends files to a namespace, each event once.
//
// A file is read twice: first to find its faults and its days, and then to record it. It goes by the digest of its text, and
// each day's ledger says how many of its rows that day has. So a second run passes over what a first has recorded, and a
// file that starts with the whole of an earlier one, as a log that has grown does, adds only the rest.

import { deleteDays } from "../analytics/edits/delete-days.js";
import { Ledger } from "../analytics/edits/ledger.js";
import type { Batch } from "../analytics/ingest/batch.js";
import { allFinished, sumOf } from "../analytics/lists.js";
import { Roster } from "../analytics/people/roster.js";
import type { Namespace } from "../analytics/schema/namespace.js";
import { toBytes } from "../bytes.js";
import type { Precedents } from "./columns/chooser.js";
import { EmptyFile, NoEvents, naming, ReportError } from "./errors.js";
import { pathKeyOf } from "./input/repeats.js";
import { Intake } from "./intake.js";
import { readSource } from "./read.js";
import type { ReadOptions, Source, SourceSummary } from "./types.js";

/** Rows in no order are written a day at a time, so many are gathered first. */
const ROWS_AT_ONCE = 2 ** 19;

/** As Node's `crypto` has it. */
export interface Hash {
  update(bytes: Uint8Array): unknown;
  copy(): Hash;
  digest(encoding: "base64url"): string;
}

export interface ImportOptions extends ReadOptions {
  /** Whether the days that the files have are deleted first. */
  replacesDays: boolean;
  newHash(): Hash;
  onFile(outcome: FileOutcome): void;
}

export type FileOutcome =
  | { name: string; passedOver: string }
  /** Of its events, `added` are new, and `expired` are older than `keepDays`. */
  | { name: string; summary: SourceSummary; added: number; expired: number };

/** What the hash `imports` of the first shard has for a file, under its digest. */
interface FileRecord {
  /** Its name in the ledgers. It is that of the earlier file, if it starts with one. */
  token: string;
  length: number;
  /** The options that decide which rows are events, and on which day. */
  reading: string;
  rowsByDay: [day: number, rows: number][];
}

interface Job {
  source: Source;
  digest: string;
  record: FileRecord;
}

class Import {
  readonly #precedents: Precedents = new Map();
  readonly #reading: string;

  constructor(
    private readonly space: Namespace,
    private readonly options: ImportOptions,
    private readonly records: Map<string, FileRecord>,
  ) {
    const { columns, dateOrder, logFormat, allRequests = false } = options;
    this.#reading = JSON.stringify([columns?.time, dateOrder, logFormat, allRequests]);
  }

  /** Reads a file through, and writes nothing. It gives the reason if there is nothing to import. */
  async survey(source: Source): Promise<Job | string> {
    const { digest, length, earlier } = await this.#identify(source);
    const known = this.options.replacesDays ? undefined : earlier;
    if (known?.length === length && (await this.#lackedRows(known)) === 0) return "it was imported already";
    if (known && known.reading !== this.#reading)
      throw new ReportError(
        "a part of it was imported with another --time, --date-order, --log-format or --all-requests: " +
          "pass the same ones, or --replace-days",
      );
    const rowsByDay = new Map<number, number>();
    try {
      await this.#read(source, async ({ days }) => {
        for (const { number, rows } of days)
          rowsByDay.set(number, (rowsByDay.get(number) ?? 0) + rows.length);
      });
    } catch (error) {
      if (error instanceof EmptyFile || (error instanceof NoEvents && source.folder !== undefined))
        return error.message;
      throw error;
    }
    const record = {
      token: earlier?.token ?? digest,
      length,
      reading: this.#reading,
      rowsByDay: [...rowsByDay],
    };
    this.records.set(digest, record);
    return { source, digest, record };
  }

  async record({ source, digest, record }: Job): Promise<FileOutcome> {
    const { space } = this;
    const { name } = source;
    const [home] = space.shards;
    const added = await this.#lackedRows(record);
    await space.commands.run(home, [["hset", home.imports, digest, JSON.stringify(record)]]);
    const roster = new Roster(space);
    const rowsRead = new Map<number, number>();
    const summary = await this.#read(source, async (batch) => {
      for (const day of batch.days) {
        const first = rowsRead.get(day.number) ?? 0;
        await new Ledger(space, day.number, record.token).addRows(roster, batch, batch.inOrder(day), first);
        rowsRead.set(day.number, first + day.rows.length);
      }
    });
    const expired = summary.events - sumOf(this.#keptDaysOf(record).map(([, rows]) => rows));
    return added === 0 && expired < summary.events
      ? { name, passedOver: "it was imported already" }
      : { name, summary, added, expired };
  }

  /** Gives the file's digest and length, and the longest imported file that it starts with, which may be itself. */
  async #identify(source: Source): Promise<{ digest: string; length: number; earlier?: FileRecord }> {
    const ends = [...new Set(Array.from(this.records.values(), ({ length }) => length))].sort(
      (a, b) => b - a,
    );
    const hash = this.options.newHash();
    const digestSoFar = (): string => hash.copy().digest("base64url").slice(0, 22);
    hash.update(toBytes(pathKeyOf(source.name)));
    let length = 0;
    let earlier: FileRecord | undefined;
    for await (let chunk of source.open()) {
      for (let end = ends.at(-1); end !== undefined && end <= length + chunk.length; end = ends.at(-1)) {
        hash.update(chunk.subarray(0, end - length));
        chunk = chunk.subarray(end - length);
        length = Number(ends.pop());
        earlier = this.records.get(digestSoFar()) ?? earlier;
      }
      hash.update(chunk);
      length += chunk.length;
    }
    return { digest: digestSoFar(), length, earlier };
  }

  #keptDaysOf({ rowsByDay }: FileRecord): FileRecord["rowsByDay"] {
    const oldest = this.space.retention.oldestKeptDay(this.space.now());
    return rowsByDay.filter(([day]) => day >= oldest);
  }

  async #lackedRows(record: FileRecord): Promise<number> {
    const lacked = this.#keptDaysOf(record).map(async ([day, rows]) =>
      Math.max(0, rows - Math.min(...(await new Ledger(this.space, day, record.token).rowsByShard()))),
    );
    return sumOf(await allFinished(lacked));
  }

  async #read(source: Source, take: (batch: Batch) => Promise<void>): Promise<SourceSummary> {
    const intake = new Intake(this.space, { rowsFor: () => ROWS_AT_ONCE, take });
    const summary = await readSource(source, this.options, intake, this.#precedents, () => {});
    await intake.flush();
    return summary;
  }
}

/** If any file has a fault, nothing is written. Requires: each source can be opened again. */
export async function importSources(
  space: Namespace,
  sources: Source[],
  options: ImportOptions,
): Promise<void> {
  await space.open("read");
  const [home] = space.shards;
  const stored = await space.commands.readHash(home, home.imports);
  const work = new Import(
    space,
    options,
    new Map(Array.from(stored, ([digest, text]) => [digest, JSON.parse(text)])),
  );
  const jobs: Job[] = [];
  for (const source of sources) {
    const job = await naming(source.name, () => work.survey(source));
    if (typeof job === "string") options.onFile({ name: source.name, passedOver: job });
    else jobs.push(job);
  }
  if (jobs.length === 0) return;
  await space.open("write");
  const days = new Set(jobs.flatMap(({ record }) => record.rowsByDay.map(([day]) => day)));
  if (options.replacesDays)
    await deleteDays(
      space,
      Array.from(days, (day) => ({ first: day, last: day })),
    );
  for (const job of jobs) options.onFile(await naming(job.source.name, () => work.record(job)));
}
