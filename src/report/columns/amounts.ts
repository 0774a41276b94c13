// The numbers of a value column, as programs and spreadsheets write them.
import { LARGEST_VALUE } from "../../analytics/sums.js";
import { quoted, ReportError } from "../errors.js";
import type { DecimalMark } from "../types.js";

const NOTHING = /^(-|null|none|nan|na|n\/a|\\N)?$/i;
const LONGEST = 400;
/** Thousands may be set off by spaces or apostrophes under either mark. */
const SPELLINGS = {
  point:
    /^[+-]?(?:(?:\d+|[1-9]\d{0,2}(?:(?:,\d\d)*(?:,\d{3})+|(?:[\s'’]\d{3})+))(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i,
  comma: /^[+-]?(?:(?:\d+|[1-9]\d{0,2}(?:[.\s'’]\d{3})+)(?:,\d*)?|,\d+)(?:e[+-]?\d+)?$/i,
};
const PLAIN = /^-?\d{1,30}(?:\.\d+)?$/;

/** With no currency sign, and with one minus sign in front, however accountants put it. */
const bare = (text: string): string =>
  text
    .replace(/\s?\p{Sc}\s?/u, "")
    .replace("\u2212", "-")
    .replace(/^\((.*)\)$|^(\d.*)-$/, "-$1$2");

/** NaN for a cell with no value, and undefined for one that is no number. It throws if the decimal mark is in doubt. */
export function amountIn(cell: string, mark: DecimalMark | undefined): number | undefined {
  if (mark !== "comma" && PLAIN.test(cell)) return Number(cell);
  if (cell.length > LONGEST) return undefined;
  const text = bare(cell.trim());
  if (NOTHING.test(text)) return Number.NaN;
  const [byPoint, byComma] = [SPELLINGS.point.test(text), SPELLINGS.comma.test(text)];
  if (!byPoint && !byComma) return undefined;
  if (mark === undefined && byComma && (!byPoint || text.includes(","))) {
    const advice = byPoint ? "has two readings: pass --decimal point or" : "has a decimal comma: pass";
    throw new ReportError(`the value ${quoted(cell)} ${advice} --decimal comma`);
  }
  if (!(mark === "comma" ? byComma : byPoint))
    throw new ReportError(`the value ${quoted(cell)} does not fit --decimal ${mark}`);
  const digits = text.replace(mark === "comma" ? /[.\s'’]/g : /[,\s'’]/g, "");
  const amount = Number(digits.replace(",", "."));
  return Math.abs(amount) <= LARGEST_VALUE ? amount : undefined;
}
