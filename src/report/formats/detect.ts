// Tells a text's format from its head.
import { ENCODING_HINT, NoEvents, ReportError } from "../errors.js";
import type { ReadOptions, TextLayout } from "../types.js";
import { csvLayout } from "./csv.js";
import { jsonLinesLayout, parseObject } from "./json-lines.js";
import { awsLayout, isAwsLine, logFormatLayout } from "./logs/log-format.js";
import { isW3cLog, w3cLayout } from "./logs/w3c.js";
import { isLogLine, webLogLayout } from "./logs/web-log.js";
import { unwrappedLine, WRAPPERS } from "./wrappers.js";

const LINES_SAMPLED = 20;
/** How many lines of something else, such as a server's start, may come before the first request. */
const MOST_LINES_BEFORE = 2000;
const MOST_WRAPPERS = 3;
const LONGEST_SHOWN = 200;
export const FORMATS =
  "The report reads CSV, TSV, JSON Lines, a JSON array, Parquet, and Common, Combined, W3C and " +
  "AWS load balancer logs. For another log, pass its nginx format to --log-format";

const firstLines = (head: string, count = LINES_SAMPLED): string[] =>
  head
    .trimStart()
    .split(/[\r\n]+/, count)
    .map((line) => line.trim())
    .filter((line) => line !== "");

const isCommon = (lines: string[], test: (line: string) => unknown): boolean =>
  4 * lines.filter(test).length >= lines.length;

function unknownFormat(line: string): NoEvents {
  const shown = line.length > LONGEST_SHOWN ? `${line.slice(0, LONGEST_SHOWN)}…` : line;
  const hint = line.includes("\uFFFD") ? `. The line ${ENCODING_HINT}` : "";
  return new NoEvents(`the format is unknown. ${FORMATS}${hint}. The first line is: ${shown}`);
}

/** An array with an object on each line is read as JSON Lines, which is quicker and can skip a line. */
export function isJsonArray(head: string): boolean {
  if (!/^\s*\[\s*(\{|\]\s*$)/.test(head)) return false;
  const [first, ...others] = firstLines(head);
  return first !== "[" || others.length < 2 || !others.every((line) => line === "]" || parseObject(line));
}

/** The format with one event a line that these lines have, if any. */
function lineFormatOf(lines: string[]): ((head: string) => TextLayout) | undefined {
  if (isCommon(lines, isLogLine) && !isCommon(lines, (line) => parseObject(line) && isLogLine(line)))
    return webLogLayout;
  if (isCommon(lines, parseObject)) return jsonLinesLayout;
  return isCommon(lines, isAwsLine) ? () => awsLayout(lines.find(isAwsLine) as string) : undefined;
}

/** The same, from the first line on that could be an event. */
function lateFormatOf(lines: string[]): ((head: string) => TextLayout) | undefined {
  const first = lines.findIndex((line) => isLogLine(line) || isAwsLine(line) || parseObject(line));
  return first < 0 ? undefined : lineFormatOf(lines.slice(first, first + LINES_SAMPLED));
}

/** The wrappers that most of the lines have, the outermost first. */
function wrappersOf(lines: string[]): string[] {
  const names: string[] = [];
  while (names.length < MOST_WRAPPERS) {
    const inner = lines.map((line) => unwrappedLine(line, names));
    const name = Object.keys(WRAPPERS).find((each) => {
      return 2 * inner.filter((line) => WRAPPERS[each](line) !== undefined).length > inner.length;
    });
    if (name === undefined) break;
    names.push(name);
  }
  return names;
}

const wrapped = (layout: TextLayout, wrappers: string[]): TextLayout => ({
  ...layout,
  syntax: { ...layout.syntax, wrappers },
});

/** A prefix is taken for a wrapper only if a log lies within, since a table's first cell may look the same. */
function wrappedLayout(head: string, wrappers: string[]): TextLayout | undefined {
  if (wrappers.length === 0) return undefined;
  const inner = head.replace(/.+/g, (line) => unwrappedLine(line, wrappers));
  const layout = lateFormatOf(firstLines(inner, MOST_LINES_BEFORE))?.(inner);
  return layout && wrapped(layout, wrappers);
}

/** `countRows` tells how many of the head's lines a layout can cut. Requires: the head's lines end in line feeds. */
export async function layoutOf(
  head: string,
  options: ReadOptions,
  countRows: (layout: TextLayout) => Promise<number>,
): Promise<TextLayout> {
  const lines = firstLines(head);
  const wrappers = wrappersOf(lines);
  if (options.logFormat !== undefined) {
    const layout = logFormatLayout(options.logFormat);
    // The format may describe the prefix too, and many formats start with a time of their own.
    const bare = wrapped(layout, wrappers);
    const isWrapped = wrappers.length > 0 && wrappers[0] !== "timestamp";
    return isWrapped && (await countRows(bare)) >= Math.max(1, await countRows(layout)) ? bare : layout;
  }
  if (isW3cLog(lines)) return w3cLayout(head);
  const layout = wrappedLayout(head, wrappers) ?? lineFormatOf(lines)?.(head);
  if (layout) return layout;
  if (/^\{\s*"/.test(lines.join(""))) {
    throw new ReportError(
      "this is JSON, but neither an array nor one whole object a line: convert it to JSON Lines, as with jq -c",
    );
  }
  // Indented JSON below a line of something else has commas enough to pass for a table.
  if (isCommon(lines, (line) => /^"[^"]*":\s/.test(line))) throw unknownFormat(lines[0]);
  const table = csvLayout(head, options.columns ?? {});
  const found = table?.isCertain
    ? table
    : (lateFormatOf(firstLines(head, MOST_LINES_BEFORE))?.(head) ?? table);
  if (!found) throw unknownFormat(lines[0]);
  return found;
}
