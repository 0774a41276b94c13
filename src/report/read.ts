// From a source's text to events.
import { CsvReader } from "./csv.js";
import { ReportError } from "./errors.js";
import { jsonLinesReader, parseObject } from "./json-lines.js";
import { blocksOf } from "./lines.js";
import { type TimeReader, whyUnreadable } from "./times.js";
import type { ColumnNames, FormatReader, RowSink, Source, SourceSummary } from "./types.js";
import { isLogLine, webLogReader } from "./web-log.js";

const LINES_SAMPLED = 20;
const SKIPS_LISTED = 5;
/** Below U+0300, text has one spelling and no trace of a failed decoding. */
const NEEDS_A_LOOK = /[\u0300-\uffff]/;

export interface Event {
  time: number;
  user: string;
  item: string;
  event: string;
}

function readerFor(head: string, wanted: ColumnNames, sink: RowSink): FormatReader {
  const lines = head
    .trimStart()
    .split("\n", LINES_SAMPLED)
    .map((line) => line.trim())
    .filter((line) => line !== "");
  if (lines.length === 0) throw new ReportError("the file is empty");
  if (lines.slice(0, 3).join("").split("\0", 4).length > 3 && /\0[^\0]|\uFFFD/.test(lines[0])) {
    throw new ReportError(
      "this is not UTF-8 text: if it is UTF-16, a workbook or an archive, save or unpack it as UTF-8",
    );
  }
  const isCommon = (test: (line: string) => unknown): boolean =>
    4 * lines.filter(test).length >= lines.length;
  if (isCommon(parseObject)) return jsonLinesReader(head, wanted, sink);
  if (isCommon(isLogLine)) return webLogReader(wanted, sink);
  if (/^(\[\s*)?\{\s*"/.test(lines.join(""))) {
    throw new ReportError(
      "this is JSON, but not one whole object a line: convert it to JSON Lines, as with jq -c '.[]'",
    );
  }
  return new CsvReader(head, wanted, sink);
}

/** An accent typed as a character of its own names the same user. Undefined if bytes were lost in decoding. */
function cleanName(text: string): string | undefined {
  if (text === "") return text;
  if (!NEEDS_A_LOOK.test(text)) return text.trim();
  return text.includes("\uFFFD") ? undefined : text.trim().normalize();
}

/** Reads one source, and keeps the account of its rows. */
export class SourceReader implements RowSink {
  readonly summary: SourceSummary;
  readonly #source: Source;
  readonly #times: TimeReader;
  #events: Event[] = [];

  constructor(source: Source, times: TimeReader) {
    this.#source = source;
    this.#times = times;
    this.summary = { name: source.name, format: "", columns: {}, events: 0, skipped: 0, firstSkipped: [] };
  }

  async *batches(wanted: ColumnNames): AsyncGenerator<Event[]> {
    try {
      let reader: FormatReader | undefined;
      for await (const block of blocksOf(this.#source.open())) {
        reader ??= readerFor(block, wanted, this);
        reader.read(block);
        yield this.#drain();
      }
      if (!reader) throw new ReportError("the file is empty");
      reader.end?.();
      yield this.#drain();
      this.summary.format = reader.format;
      this.summary.columns = reader.columns;
      this.#requireEvents();
    } catch (error) {
      if (error instanceof ReportError) error.message = `${this.#source.name}: ${error.message}`;
      throw error;
    }
  }

  add(line: number, timeText: string, userText: string, itemText: string, eventText: string): void {
    const time = this.#timeAt(line, timeText);
    const user = cleanName(userText);
    const item = cleanName(itemText);
    const event = cleanName(eventText);
    if (Number.isNaN(time)) this.skip(line, whyUnreadable(timeText));
    else if (user === undefined || item === undefined || event === undefined) {
      this.skip(line, "it is not UTF-8: save the file in that encoding");
    } else this.#events.push({ time, user, item, event });
  }

  skip(line: number, reason: string): void {
    if (this.summary.skipped++ < SKIPS_LISTED) this.summary.firstSkipped.push({ line, reason });
  }

  #timeAt(line: number, text: string): number {
    try {
      return this.#times.read(text);
    } catch (error) {
      if (error instanceof ReportError) error.message = `line ${line}: ${error.message}`;
      throw error;
    }
  }

  #drain(): Event[] {
    const events = this.#events;
    this.#events = [];
    this.summary.events += events.length;
    return events;
  }

  #requireEvents(): void {
    const { events, firstSkipped } = this.summary;
    if (events > 0) return;
    if (firstSkipped.length === 0) throw new ReportError("there is no row below the header");
    throw new ReportError(`no row is readable. Line ${firstSkipped[0].line}: ${firstSkipped[0].reason}`);
  }
}
