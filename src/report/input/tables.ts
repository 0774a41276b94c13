// Opens a source as a table: its columns, and the parts in which it can be read.
import { toText } from "../../bytes.js";
import { EmptyFile, NoEvents, ReportError } from "../errors.js";
import { FORMATS, isJsonArray, layoutOf } from "../formats/detect.js";
import { jsonLinesLayout } from "../formats/json-lines.js";
import { sampleOf } from "../formats/text-cutter.js";
import type { Scanner } from "../scanner/scanner.js";
import type { ReadOptions, Source, SourceFile, Table, TextLayout } from "../types.js";
import { adviceFor, isBinary, PARQUET_START } from "./binary.js";
import {
  afterLines,
  ByteQueue,
  fileParts,
  lastLineEnd,
  longLine,
  PART_BYTES,
  streamParts,
  workOf,
} from "./parts.js";

const LARGEST_UNPACKED_PARQUET = 2 ** 31;

interface Head {
  /** The first part. */
  bytes: Uint8Array;
  /** The same, with every line ended by a line feed alone. */
  text: string;
}

async function takeHead(queue: ByteQueue): Promise<Head> {
  const start = await queue.take(PART_BYTES + 1);
  const end = start.length > PART_BYTES ? lastLineEnd(start) : start.length;
  if (start.length > 0 && end === 0) throw longLine();
  queue.putBack(start.subarray(end));
  const bytes = start.subarray(0, end);
  return {
    bytes,
    text: `${toText(bytes)
      .replace(/^\uFEFF/, "")
      .replace(/\r\n?/g, "\n")}\n`,
  };
}

/** `file` is given if the rest of the text can be read from there. */
function textTable(
  scanner: Scanner,
  layout: TextLayout,
  head: Head,
  queue: ByteQueue,
  file?: SourceFile,
): Table {
  const { syntax, linesAbove = 0 } = layout;
  const bytes = head.bytes.subarray(afterLines(head.bytes, linesAbove));
  return {
    ...layout,
    file,
    work: file && workOf({ bytes: file.byteLength }),
    sample: (field) => sampleOf(scanner, syntax, bytes, field),
    async *parts() {
      yield { bytes };
      yield* file ? fileParts(file, head.bytes.length) : streamParts(queue);
    },
  };
}

async function isParquet(file: SourceFile): Promise<boolean> {
  const start = new Uint8Array(PARQUET_START.length);
  if (file.byteLength >= 12) await file.read(start, 0);
  return toText(start) === PARQUET_START;
}

/** Parquet is read from its end, so one that is packed as a whole is unpacked into memory. */
async function inMemory(queue: ByteQueue): Promise<SourceFile> {
  const chunks: Uint8Array[] = [];
  let byteLength = 0;
  for await (const chunk of queue) {
    chunks.push(chunk);
    byteLength += chunk.length;
    if (byteLength > LARGEST_UNPACKED_PARQUET)
      throw new ReportError(
        "this is Parquet of more than 2 GiB in a pipe or an archive: save it as a plain file",
      );
  }
  async function read(target: Uint8Array, position: number): Promise<void> {
    for (let done = 0; done < target.length; ) {
      const [chunk, at] = [
        chunks[Math.floor((position + done) / PART_BYTES)],
        (position + done) % PART_BYTES,
      ];
      const piece = chunk.subarray(at, at + target.length - done);
      target.set(piece, done);
      done += piece.length;
    }
  }
  return { byteLength, read };
}

/** The readers of Parquet and JSON arrays load only when they are needed. */
async function tableOf(
  scanner: Scanner,
  source: Source,
  queue: ByteQueue,
  options: ReadOptions,
): Promise<Table> {
  const parquet = async (file: SourceFile) =>
    (await import("../formats/parquet/table.js")).parquetTable(file);
  if (source.file && (await isParquet(source.file))) return parquet(source.file);
  const first = await queue.take(PART_BYTES);
  queue.putBack(first);
  const start = toText(first).replace(/^\uFEFF/, "");
  if (start.startsWith(PARQUET_START)) return parquet(await inMemory(queue));
  const advice = adviceFor(first, start, source.name);
  if (advice) throw new ReportError(advice);
  if (isBinary(start))
    throw new NoEvents(`the format is unknown, and it is not UTF-8 text (see --encoding). ${FORMATS}`);

  if (options.logFormat === undefined && isJsonArray(start)) {
    const { elementLines } = await import("../formats/json-array.js");
    const lines = new ByteQueue(elementLines(queue));
    const head = await takeHead(lines);
    return textTable(scanner, { ...jsonLinesLayout(head.text), format: "JSON array" }, head, lines);
  }
  const head = await takeHead(queue);
  if (head.text.trim() === "") throw new EmptyFile("the file is empty");
  const countRows = async ({ syntax }: TextLayout) => (await sampleOf(scanner, syntax, head.bytes, 0)).length;
  const layout = await layoutOf(head.text, options, countRows);
  return textTable(scanner, layout, head, queue, source.isPlain ? source.file : undefined);
}

/** Opens a source for as long as `work` takes. */
export async function withTable<T>(
  scanner: Scanner,
  source: Source,
  options: ReadOptions,
  work: (table: Table) => Promise<T>,
): Promise<T> {
  const queue = new ByteQueue(source.open());
  try {
    return await work(await tableOf(scanner, source, queue, options));
  } finally {
    await queue.close();
  }
}
