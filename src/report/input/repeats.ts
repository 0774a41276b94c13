// Finds a source whose content has been read already: a file that is named twice, or is there both plain and packed.
import { sameBytes, toBinaryString } from "../../bytes.js";
import { partitionsOf } from "../columns/catalogue.js";
import type { Source } from "../types.js";
import { ByteQueue, PART_BYTES } from "./parts.js";

const START_BYTES = 4096;
/** Spark and Hive number the parts of one table, and two of those may happen to hold equal rows. */
const PART_NUMBER = /(?:^|[/\\])(part-[^/\\.]+)[^/\\]*$/;

/** What a path adds to its file's contents. Two files are the same only if this is. */
export const pathKeyOf = (path: string): string =>
  JSON.stringify([...partitionsOf(path), PART_NUMBER.exec(path)?.[1]]);

async function withQueue<T>(source: Source, work: (queue: ByteQueue) => Promise<T>): Promise<T> {
  const queue = new ByteQueue(source.open());
  try {
    return await work(queue);
  } finally {
    await queue.close();
  }
}

function haveSameContent(first: Source, second: Source): Promise<boolean> {
  return withQueue(first, (one) =>
    withQueue(second, async (other) => {
      for (;;) {
        const [own, theirs] = [await one.take(PART_BYTES), await other.take(PART_BYTES)];
        if (!sameBytes(own, theirs)) return false;
        if (own.length === 0) return true;
      }
    }),
  );
}

export class Repeats {
  /** The sources so far, by their first bytes and by the columns that their paths give them. */
  readonly #byStart = new Map<string, Source[]>();

  /** The earlier source with the same content, if there is one. A pipe can be read only once, so it is never compared. */
  async originalOf(source: Source): Promise<Source | undefined> {
    if (!source.file) return undefined;
    // A source that cannot be opened says so when it is read.
    const start = await withQueue(source, (queue) => queue.take(START_BYTES)).catch(() => undefined);
    if (!start?.length) return undefined;
    const key = pathKeyOf(source.name) + toBinaryString(start);
    const alike = this.#byStart.get(key) ?? [];
    for (const earlier of alike) {
      const differ = earlier.isPlain && source.isPlain && earlier.file?.byteLength !== source.file.byteLength;
      if (!differ && (await haveSameContent(earlier, source))) return earlier;
    }
    this.#byStart.set(key, [...alike, source]);
    return undefined;
  }
}
