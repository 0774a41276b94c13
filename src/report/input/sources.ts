// Makes a source of a file's bytes, on a disk or in a page: unpacked if its name says so, and in UTF-8.
import { encoder } from "../../bytes.js";
import { quoted, ReportError } from "../errors.js";
import type { Chunks, Source, SourceFile } from "../types.js";

const CHUNK_BYTES = 2 ** 18;

export type Unpacker = (packed: Chunks) => Chunks;

function decoderFor(encoding?: string): TextDecoder {
  try {
    return new TextDecoder(encoding);
  } catch (cause) {
    throw new ReportError(`there is no encoding ${quoted(String(encoding))}: try windows-1252 or utf-16le`, {
      cause,
    });
  }
}

/** Throws unless `TextDecoder` knows the label. */
export const encodingNamed = (label: string): string => decoderFor(label).encoding;

async function* transcoded(chunks: Chunks, encoding: string): AsyncGenerator<Uint8Array> {
  const decoder = decoderFor(encoding);
  for await (const chunk of chunks) yield encoder.encode(decoder.decode(chunk, { stream: true }));
  yield encoder.encode(decoder.decode());
}

export const inUtf8 = (chunks: Chunks, encoding = "utf-8"): Chunks =>
  encoding === "utf-8" ? chunks : transcoded(chunks, encoding);

/** An unpacker for a library that takes chunks and calls back with what they unpack to. */
export const pushing = (
  open: (
    onData: (bytes: Uint8Array) => void,
  ) => Promise<{ push(chunk: Uint8Array, isLast: boolean): unknown }>,
): Unpacker =>
  async function* (packed) {
    const ready: Uint8Array[] = [];
    const stream = await open((bytes) => ready.push(bytes));
    // Small pieces bound what one push can unpack to.
    const PIECE_BYTES = 2 ** 14;
    for await (const chunk of packed) {
      for (let at = 0; at < chunk.length; at += PIECE_BYTES) {
        stream.push(chunk.subarray(at, at + PIECE_BYTES), false);
        yield* ready.splice(0);
      }
    }
    stream.push(new Uint8Array(0), true);
    yield* ready;
  };

const unzstd = pushing(async (onData) => new (await import("fzstd")).Decompress(onData));

async function* unpacked(chunks: Chunks, packing: string, unpack: Unpacker): AsyncGenerator<Uint8Array> {
  try {
    yield* unpack(chunks);
  } catch (cause) {
    if (cause instanceof ReportError) throw cause;
    throw new ReportError(`it cannot be unpacked as ${packing} (${(cause as Error).message})`, { cause });
  }
}

/** The text of a stream of bytes that has this name. */
export function textOf(name: string, chunks: Chunks, gunzip: Unpacker, encoding?: string): Chunks {
  if (/\.gz$/i.test(name)) return inUtf8(unpacked(chunks, "gzip", gunzip), encoding);
  return inUtf8(/\.zstd?$/i.test(name) ? unpacked(chunks, "zstd", unzstd) : chunks, encoding);
}

async function* chunksOf(file: SourceFile): AsyncGenerator<Uint8Array> {
  for (let at = 0; at < file.byteLength; at += CHUNK_BYTES) {
    const chunk = new Uint8Array(Math.min(CHUNK_BYTES, file.byteLength - at));
    await file.read(chunk, at);
    yield chunk;
  }
}

export const fileSource = (name: string, file: SourceFile, gunzip: Unpacker, encoding = "utf-8"): Source => ({
  name,
  file,
  isPlain: encoding === "utf-8" && !/\.(gz|zstd?)$/i.test(name),
  open: () => textOf(name, chunksOf(file), gunzip, encoding),
});

/** A source whose text is made as it is read. */
export const generatedSource = (name: string, texts: () => Iterable<string>): Source => ({
  name,
  *open() {
    for (const text of texts()) yield encoder.encode(text);
  },
});
