// A block of a stream's entries begins with a heading: a list of field names. Entries with the same names leave them
// out.

import type { Bulk } from "../../bytes.js";
import type { Address } from "../exports.js";
import { writeInteger, writeText } from "./stream-items.js";

const LONGEST_KEPT = 4096;

/** The heading for one list of names, encoded as it is in a block. */
class Heading {
  readonly bytes: Uint8Array;
  /** The same bytes as 32-bit words, to compare quickly. The last word may overlap the one before. */
  private readonly words: number[] = [];

  constructor(
    private readonly names: readonly Bulk[],
    most: number,
  ) {
    const view = new DataView(new ArrayBuffer(most));
    let end = writeInteger(view, 0, names.length);
    for (const name of names) end = writeText(view, end, name);
    end = writeInteger(view, end, 0);
    this.bytes = new Uint8Array(view.buffer.slice(0, end));
    for (let at = 0; at < end; at += 4) this.words.push(view.getInt32(Math.min(at, end - 4), true));
  }

  /** Returns whether the entry whose names and values start at `args[first]` has these names. */
  fits(args: readonly Bulk[], first: number): boolean {
    const { names } = this;
    if (first + 2 * names.length !== args.length) return false;
    for (let at = 0; at < names.length; at++) if (names[at] !== args[first + 2 * at]) return false;
    return true;
  }

  /**
   * Returns whether the block whose items begin at `start` has this heading. Requires: that many bytes can be read
   * there.
   */
  isAt(view: DataView, start: Address): boolean {
    const { words } = this;
    const last = words.length - 1;
    for (let at = 0; at < last; at++) if (words[at] !== view.getInt32(start + 4 * at, true)) return false;
    return words[last] === view.getInt32(start + this.bytes.length - 4, true);
  }
}

/** The last short heading that was made. It is kept because entries mostly repeat their names. */
let known: Heading | undefined;

/** Returns the heading for the entry that starts at `args[first]`. `most` is an upper bound on its size in bytes. */
export function headingOf(args: readonly Bulk[], first: number, most: number): Heading {
  if (known?.fits(args, first)) return known;
  const names = args.filter((_, at) => at >= first && (at - first) % 2 === 0);
  const heading = new Heading(names, most);
  // Keep it only if no name is a byte array, which the caller might change afterwards.
  if (heading.bytes.length < LONGEST_KEPT && names.every((name) => typeof name !== "object")) known = heading;
  return heading;
}
