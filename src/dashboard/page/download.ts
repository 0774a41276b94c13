import Papa from "papaparse";
import { h } from "./dom.js";
import type { Sheet } from "./tables.js";
import type { View } from "./view.js";
import { describeFilter } from "./words.js";

/** Text that starts so would run in a spreadsheet, and gets an apostrophe before it. */
const FORMULA = /^[=+\-@\t\r]/;
/** Without it, Excel does not read UTF-8. */
const BYTE_ORDER_MARK = "\ufeff";
const KEPT_MS = 60_000;

export const csvOf = ({ heads, rows }: Omit<Sheet, "name">): string =>
  `${BYTE_ORDER_MARK}${Papa.unparse([heads, ...rows], { escapeFormulae: FORMULA })}\r\n`;

/** File systems allow 255, and a browser adds to the name while it downloads. */
const LONGEST_NAME_IN_BYTES = 200;

/** Says what a file holds, and for which days and filters. Only letters and digits of the users' text get into it. */
export function fileNameOf({ range, filters, outline }: View, what: string, extension: string): string {
  const words = [
    what,
    range.from,
    range.to,
    ...filters.map((filter) => describeFilter(filter, outline).join(" ")),
  ];
  const name = words.join(" ").replace(/[^\p{L}\p{N}]+/gu, "-");
  const { read } = new TextEncoder().encodeInto(name, new Uint8Array(LONGEST_NAME_IN_BYTES));
  return `${name.slice(0, read).replace(/^-|-$/g, "")}.${extension}`;
}

export function download(name: string, type: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
}
