// A handle on a t-digest, which assembly/structures/centroids.ts draws.

import { Value } from "./value.js";

/** The fields of the core's Digest, in order. */
const FIELDS = [
  "compression",
  "least",
  "greatest",
  "merged",
  "unmerged",
  "mergedWeight",
  "unmergedWeight",
  "compressions",
  "allocated",
] as const;
type Field = (typeof FIELDS)[number];

/** A compressed digest's contents. */
export interface Centroids {
  least: number;
  greatest: number;
  total: number;
  /** In order. */
  means: number[];
  weights: number[];
}

export const roomFor = (compression: number): number => 6 * compression + 10;

export class TDigest extends Value {
  get(field: Field): number {
    return this.core.view.getFloat64(this.root + 8 * FIELDS.indexOf(field), true);
  }

  /** Requires: the command has just made the value, or can no longer fail. */
  set(fields: Partial<Record<Field, number>>): this {
    for (const [at, field] of FIELDS.entries())
      this.core.view.setFloat64(this.root + 8 * at, fields[field] ?? this.get(field), true);
    return this;
  }

  /** Makes it empty. Requires: as for `set`. */
  reset(compression: number): this {
    const counts = { merged: 0, unmerged: 0, mergedWeight: 0, unmergedWeight: 0, compressions: 0 };
    return this.set({ ...counts, compression, least: Number.MAX_VALUE, greatest: -Number.MAX_VALUE });
  }

  get weight(): number {
    return this.get("mergedWeight") + this.get("unmergedWeight");
  }

  add(values: Float64Array): void {
    const { core } = this;
    const address = core.room(values.byteLength);
    core.bytes.set(new Uint8Array(values.buffer), address);
    core.wasm.digestAdd(this.cell, address, values.length);
  }

  /** Requires: this is the newest draft. */
  absorb(source: TDigest): void {
    this.core.wasm.digestCompress(source.root);
    this.core.wasm.digestAbsorb(this.cell, source.root);
  }

  /** As in Redis, reading merges the values that have come since the last time. */
  read(): Centroids {
    this.core.wasm.digestCompress(this.root);
    const [{ view }, start, length] = [this.core, this.root + 8 * FIELDS.length, this.get("merged")];
    const column = (offset: number): number[] =>
      Array.from({ length }, (_, at) => view.getFloat64(start + 16 * at + offset, true));
    return {
      least: this.get("least"),
      greatest: this.get("greatest"),
      total: this.weight,
      means: column(0),
      weights: column(8),
    };
  }

  /** Requires: this is the newest draft, and empty. */
  write({ least, greatest, total, means, weights }: Centroids): this {
    const start = (this.core.wasm.digestReserve(this.cell, means.length) >>> 0) + 8 * FIELDS.length;
    for (const [at, mean] of means.entries()) {
      this.core.view.setFloat64(start + 16 * at, mean, true);
      this.core.view.setFloat64(start + 16 * at + 8, weights[at], true);
    }
    return this.set({ least, greatest, merged: means.length, mergedWeight: total });
  }
}
