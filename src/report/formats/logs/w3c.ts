// W3C extended logs, as IIS and CloudFront write them. A #Fields line names the columns of the lines below it, and IIS
// writes a new one when it restarts, perhaps with other fields.
import { TOOLS } from "../../columns/known-names.js";
import type { TextLayout } from "../../types.js";
import { w3cNamesIn } from "../delimited.js";

export const isW3cLog = (lines: string[]): boolean => lines[0].startsWith("#") && lines.some(w3cNamesIn);

export function w3cLayout(head: string): TextLayout {
  const lists = (head.match(/^\s*#.*/gm) ?? []).map(w3cNamesIn).filter((list) => list !== undefined);
  const names = [...new Set(lists.flat())];
  const separator = /^[^#\s].*/m.exec(head)?.[0].includes("\t") ? "\t" : " ";
  const order = lists[0].map((name) => names.indexOf(name));
  const syntax = { kind: "W3C", separator, names, order, skipsSpaces: separator === " " } as const;
  return { format: "W3C log", syntax, names, tool: TOOLS.W3C };
}
