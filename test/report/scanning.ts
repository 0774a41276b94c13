// Reads a text through the scanner in parts of the test's choosing, with stand-ins for other threads.
import { toText } from "../../src/bytes.js";
import { termOf } from "../../src/report/columns/terms.js";
import { blocksOf } from "../../src/report/input/blocks.js";
import { PartReader } from "../../src/report/input/part-reader.js";
import { Scanner } from "../../src/report/scanner/scanner.js";

const scanners = [new Scanner(), new Scanner(), new Scanner()];

export const tableSyntax = (separator, names) => ({
  kind: "table",
  separator,
  names,
  order: [...names.keys()],
  skipsSpaces: false,
});

export const planOf = (syntax, time, names, more = {}) => ({
  syntax,
  constants: [],
  time: { label: '"time"', terms: [termOf(time)] },
  names: names.map((field) => ({ label: `field ${field}`, terms: [termOf(field)] })),
  checks: [],
  clockZone: "UTC",
  ...more,
});

/** Cuts after each line end for which `cutsHere` says so. */
export function partsOf(bytes, cutsHere) {
  const parts = [];
  let start = 0;
  for (let at = 0; at < bytes.length; at++) {
    const endsLine = bytes[at] === 10 || (bytes[at] === 13 && bytes[at + 1] !== 10);
    if (at < bytes.length - 1 && !(endsLine && cutsHere())) continue;
    parts.push({ bytes: bytes.subarray(start, at + 1) });
    start = at + 1;
  }
  return parts;
}

/** Jobs and blocks are copied, as they are between real threads. */
function otherThread(scanner, readers) {
  let turn = Promise.resolve();
  let reader: PartReader | undefined;
  return {
    read(plan, _path, job) {
      turn = turn.then(async () => {
        if (!reader) {
          reader = await PartReader.open(scanner, structuredClone(plan));
          readers.push(reader);
        }
        return structuredClone(await reader.read(structuredClone(job)));
      });
      return turn;
    },
  };
}

/** Gives the rows as [line, time, ...names, value], with lines from 1, and the account of the others. */
export async function scan(plan, parts, otherThreads = 0) {
  const readers = [];
  const others = scanners.slice(1, 1 + otherThreads).map((scanner) => otherThread(scanner, readers));
  const table = {
    work: 5 + parts.length,
    async *parts() {
      yield* parts;
    },
  };
  const namesByReader = [];
  function receive({ vocabulary: { isFresh, lists } }, reader) {
    if (isFresh) namesByReader[reader] = lists.map(() => [""]);
    for (const [at, { bytes, starts, ends }] of lists.entries())
      starts.forEach((start, code) =>
        namesByReader[reader][at].push(toText(bytes.subarray(start, ends[code]))),
      );
    return namesByReader[reader];
  }
  const threads = { others, listen: async () => {} };
  const result = { rows: [], skipped: 0, firstSkipped: [], failure: undefined };
  let firstLine = 1;
  for await (const { block, received } of blocksOf({
    scanner: scanners[0],
    table,
    plan,
    threads,
    nameCount: () => 0,
    receive,
  })) {
    if (block.failure) {
      return { failure: `${firstLine + block.failure.line}: ${block.failure.message}` };
    }
    for (let row = 0; row < block.size; row++) {
      const names = block.codes.map((codes, at) => received[at][codes[row]]);
      result.rows.push([
        firstLine + block.lines[row],
        block.times[row],
        ...names,
        ...(block.values ? [block.values[row]] : []),
      ]);
    }
    result.skipped += block.skipped;
    result.firstSkipped.push(...block.firstSkipped.map(({ line, reason }) => [firstLine + line, reason]));
    firstLine += block.lineCount;
  }
  for (const reader of readers) reader.free();
  return { ...result, firstSkipped: result.firstSkipped.slice(0, 5), lineCount: firstLine - 1 };
}
