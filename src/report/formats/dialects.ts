// For each kind of text: which of the scanner's cutters it takes, what a span of it means, and why a row is skipped.

import { encoder } from "../../bytes.js";
import { ENDING } from "../scanner/layout.js";
import type { Address, Arena } from "../scanner/scanner.js";
import type { JsonSyntax, LogFormatSyntax, TextSyntax, Verdict } from "./cutter.js";
import { DelimitedDialect } from "./delimited.js";

export interface Dialect {
  /** As in `Carry`. Only delimited text has one. */
  readonly order?: readonly number[];
  reorder?(order: readonly number[] | undefined): void;
  cut(): number;
  textOf(span: string, field: number): string | undefined;
  review(line: string, fault: number, timeText: string): Verdict;
}

export const NO_LOG_LINE = "it is not a Common or Combined log line";

/** A number that is no plain integer has other spellings: 1.0 and 1e0 are 1. */
const OTHER_NUMBER = /^-?\d+[.eE][\d.eE+-]*$/;

function jsonText(span: string, isHeader: boolean): string | undefined {
  if (span[0] === '"') return span.includes("\\") ? JSON.parse(span) : span.slice(1, -1);
  if (span[0] === "[" && isHeader)
    return (span.match(/"(?:[^"\\]|\\.)*"/g) ?? []).map((each) => JSON.parse(each)).join();
  if (span[0] === "[" || span[0] === "{") return undefined;
  // Two large numbers can round to one double, so they stay as they are written.
  return OTHER_NUMBER.test(span) && Math.abs(Number(span)) <= Number.MAX_SAFE_INTEGER
    ? String(Number(span))
    : span;
}

interface Wanted {
  path: readonly string[];
  slot: number;
  isSpare: boolean;
}

/** Builds the list of `Key`s that assembly/scan/json.ts takes, for one level of nesting. */
function putKeys(arena: Arena, wanted: Wanted[], depth: number): Address {
  const here = wanted.filter(({ path }) => path.length > depth);
  let next = 0;
  for (const name of new Set(here.map(({ path }) => path[depth]))) {
    const under = here.filter(({ path }) => path[depth] === name);
    const own = under.find(({ path }) => path.length === depth + 1);
    const units = Uint16Array.from(name.split(""), (unit) => unit.charCodeAt(0));
    const bytes = encoder.encode(name);
    next = arena.putWords([
      arena.putBytes(new Uint8Array(units.buffer)),
      units.length,
      arena.putBytes(bytes),
      bytes.length,
      own?.slot ?? -1,
      Number(own?.isSpare ?? false),
      putKeys(arena, under, depth + 1),
      next,
    ]);
  }
  return next;
}

function jsonDialect({ paths, headers }: JsonSyntax, arena: Arena, fields: readonly number[]): Dialect {
  const wanted = fields.flatMap((field, slot) =>
    paths[field].map((path, at) => ({ path, slot, isSpare: at > 0 })),
  );
  const keys = putKeys(arena, wanted, 0);
  return {
    cut: () => arena.scanner.exports.cutJsonLines(keys),
    textOf: (span, field) => jsonText(span, headers.includes(field)),
    review: (line, fault) =>
      fault === 0 ? "keep" : /^\s*[[\]]\s*$/.test(line) ? "ignore" : { reason: "it is not a JSON object" },
  };
}

const logDialect = (cut: () => number, reason: string): Dialect => ({
  cut,
  // In a log, a dash stands for nothing.
  textOf: (span) => (span === "-" ? "" : span),
  review: (line, fault) => (fault === 0 ? "keep" : line.trim() === "" ? "ignore" : { reason }),
});

function logFormatDialect(syntax: LogFormatSyntax, arena: Arena, fields: readonly number[]): Dialect {
  /** A `Step` of assembly/scan/log-format.ts. */
  function putStep(shape: number, slot: number, closing: string, next: Address): Address {
    const bytes = encoder.encode(closing);
    return arena.putWords([shape, slot, arena.putBytes(bytes), bytes.length, next]);
  }
  const { opening, variables, fault } = syntax;
  const first = variables.reduceRight(
    (next, { shape, closing }, field) => putStep(shape, fields.indexOf(field), closing, next),
    0,
  );
  const steps = putStep(0, -1, opening, first);
  const [method, path] = [fields.indexOf(variables.length), fields.indexOf(variables.length + 1)];
  return logDialect(() => arena.scanner.exports.cutFormattedLog(steps, method, path), fault);
}

/** A field's slot is its place in `fields`. */
export function dialectOf(
  syntax: TextSyntax,
  arena: Arena,
  fields: readonly number[],
  hasTime: boolean,
): Dialect {
  if (syntax.kind === "JSON") return jsonDialect(syntax, arena, fields);
  if (syntax.kind === "log format") return logFormatDialect(syntax, arena, fields);
  if (syntax.kind !== "web log") return new DelimitedDialect(syntax, arena, fields, hasTime);
  const slots = arena.putWords(Array.from({ length: ENDING + 1 }, (_, field) => fields.indexOf(field)));
  return logDialect(() => arena.scanner.exports.cutWebLog(slots), NO_LOG_LINE);
}
