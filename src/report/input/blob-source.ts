// A source for a page's `File`, or any `Blob`.
import { ReportError } from "../errors.js";
import type { Source } from "../types.js";
import { fileSource, pushing } from "./sources.js";

export interface BlobOptions {
  /** By default, the file's own. A name that ends in .gz or .zst is unpacked. */
  name?: string;
  /** A label that `TextDecoder` knows. By default, UTF-8. */
  encoding?: string;
  /** Hears of each piece that is read. Parts of a file may be read twice or, in Parquet, never. */
  onBytes?(count: number): void;
}

/** A browser's own DecompressionStream refuses a file of several members, such as `cat a.gz b.gz` makes. */
const gunzip = pushing(async (onData) => new (await import("fflate")).Gunzip(onData));

export function sourceOf(blob: Blob & { name?: string }, options: BlobOptions = {}): Source {
  const { name = blob.name ?? "events", encoding, onBytes } = options;
  async function read(target: Uint8Array, position: number): Promise<void> {
    try {
      target.set(new Uint8Array(await blob.slice(position, position + target.length).arrayBuffer()));
    } catch (cause) {
      throw new ReportError("it cannot be read: it is a folder, or has been moved or changed", { cause });
    }
    onBytes?.(target.length);
  }
  return fileSource(name, { byteLength: blob.size, read }, gunzip, encoding);
}
