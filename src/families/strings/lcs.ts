import { toBytes } from "../../bytes.js";
import { error, syntaxError } from "../../errors.js";
import { type Args, type Command, command, READ, twoKeys } from "../../kernel/command.js";
import type { Frame } from "../../kernel/frame.js";
import { MAX_LCS_CELLS } from "../../limits.js";
import { arrayOf, bulk, integer, integers, mapOf, type Result, Shaped, tuple } from "../../shape.js";
import { StringValue } from "../../wasm/values/string.js";
import { index, keyword, required } from "../shared/arguments.js";

interface Run {
  inFirst: number;
  inSecond: number;
  length: number;
}

/** The runs of a longest common subsequence, last first. It keeps a bit a cell: which way the walk back goes. */
function commonRuns(first: Uint8Array, second: Uint8Array): Run[] {
  const width = second.length;
  const goesUp = new Uint8Array(Math.ceil((first.length * width) / 8));
  // The shorter string is below 2^14 bytes, by the limit on cells.
  const lengths = new Uint16Array(first.length > 0 ? width + 1 : 0);
  for (let row = 0, cell = 0; row < first.length; row++) {
    for (let column = 0, diagonal = 0; column < width; column++, cell++) {
      const above = lengths[column + 1];
      if (first[row] === second[column]) lengths[column + 1] = diagonal + 1;
      else if (above > lengths[column]) goesUp[cell >> 3] |= 1 << (cell & 7);
      else lengths[column + 1] = lengths[column];
      diagonal = above;
    }
  }

  const runs: Run[] = [];
  for (let row = first.length - 1, column = width - 1; row >= 0 && column >= 0; ) {
    let length = 0;
    for (; row >= 0 && first[row] === second[column]; row--, column--) length++;
    const cell = row * width + column;
    if (length > 0) runs.push({ inFirst: row + 1, inSecond: column + 1, length });
    else if (goesUp[cell >> 3] & (1 << (cell & 7))) row--;
    else column--;
  }
  return runs;
}

function lcs({ db }: Frame, args: Args): Result {
  const strings = [db.find(args[0]), db.find(args[1])].map((cell) => {
    if (cell !== 0 && db.typeOf(cell).name !== "string")
      throw error("The specified keys must contain string values");
    return cell === 0 ? undefined : new StringValue(db.core, cell);
  });
  const words = new Set<string>();
  let shortest = 0;
  for (let at = 2; at < args.length; at++) {
    const word = keyword(args[at]);
    if (word === "MINMATCHLEN") shortest = index(required(args, ++at));
    else if (word === "LEN" || word === "IDX" || word === "WITHMATCHLEN") words.add(word);
    else throw syntaxError();
  }
  if (words.has("LEN") && words.has("IDX"))
    throw error("If you want both the length and indexes, please just use IDX.");
  if (strings.reduce((cells, string) => cells * ((string?.length ?? 0) + 1), 1) > MAX_LCS_CELLS) {
    throw error("Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len");
  }

  const [first, second] = strings.map((string) => toBytes(string?.core.aside(() => string.get()) ?? ""));
  const runs = commonRuns(first, second);
  const total = runs.reduce((sum, { length }) => sum + length, 0);
  if (words.has("LEN")) return new Shaped(integer, total);
  if (!words.has("IDX")) {
    return Uint8Array.from(
      runs.reverse().flatMap(({ inFirst, length }) => [...first.subarray(inFirst, inFirst + length)]),
    );
  }
  const matches = runs
    .filter(({ length }) => length >= shortest)
    .map(({ inFirst, inSecond, length }) => [
      [inFirst, inFirst + length - 1],
      [inSecond, inSecond + length - 1],
      ...(words.has("WITHMATCHLEN") ? [length] : []),
    ]);
  const matchShape = words.has("WITHMATCHLEN")
    ? tuple(integers, integers, integer)
    : tuple(integers, integers);
  return new Shaped(mapOf(bulk, integer), [
    "matches",
    new Shaped(arrayOf(matchShape), matches),
    "len",
    total,
  ]);
}

export const lcsCommand: Command = command("lcs", -3, READ, twoKeys, bulk, lcs);
