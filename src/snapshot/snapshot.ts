// A whole engine as the bytes of an RDB file.

import { isBytes, toBytes } from "../bytes.js";
import { USE_FULL_ENTRY } from "../kernel/absent.js";
import type { Database } from "../kernel/database.js";
import type { Engine } from "../kernel/engine.js";
import { writeName } from "../kernel/value-type.js";
import { FIELD_TTL_VERSION, Opcode, PORTABLE_VERSION, versionFor } from "../rdb/format.js";
import { describeSkipped, type OnSkip, type Skipped } from "../rdb/skipped.js";
import { concatenate, type Sink, Writer } from "../rdb/writer.js";
import { runToEnd, type Steps } from "../steps.js";
import { STREAM } from "../wasm/layout.js";
import { cellOfName, encodingOf } from "../wasm/records.js";
import type { Handle } from "../wasm/values/collection.js";
import { hasStreams } from "../wasm/values/stream.js";
import { Loader } from "./load.js";
import { writeCode } from "./payload.js";

export type { OnSkip, Skipped };

export interface LoadOptions {
  readonly onSkip?: OnSkip;
  /** For a snapshot that a log or a primary's writes follow: those may still touch such keys. */
  readonly keepExpired?: boolean;
  /** Called every so many bytes, even within one value. It must not use the engine. */
  readonly onProgress?: () => void;
}

export interface Loaded {
  /** The bytes that the snapshot took. More may follow it. */
  readonly length: number;
  readonly aux: Map<string, string>;
}

const MOST_NAMED = 5;

function* writeDatabase(writer: Writer, { core, eviction, types }: Engine, database: Database): Steps {
  const { keyspace } = database;
  const keepsIdleTime = /lr[um]$/.test(eviction.policy);
  writer.byte(Opcode.database);
  writer.length(database.index);
  writer.byte(Opcode.databaseSizes);
  writer.length(keyspace.size);
  writer.length(keyspace.volatileCount);
  function writeKey(name: Handle): Steps | undefined {
    const cell = cellOfName(name);
    const deadline = database.deadline(cell);
    if (deadline !== undefined) {
      writer.byte(Opcode.deadline);
      writer.int64(deadline);
    }
    if (keepsIdleTime) {
      writer.byte(Opcode.idleSeconds);
      writer.length(Math.floor(eviction.idleMilliseconds(cell) / 1000));
    } else if (eviction.countsUses) {
      writer.byte(Opcode.frequency);
      writer.byte(eviction.frequency(cell));
    }
    const { saved } = types.of(core, cell);
    writer.byte(saved.typeOf(core, cell));
    writeName(writer, core, name);
    return saved.save(writer, core, cell);
  }

  let position = 0;
  do {
    const names: Handle[] = [];
    position = keyspace.visitBatch(position, (name) => names.push(name));
    for (const name of names) {
      const { chunks } = writer;
      const rest = writeKey(name);
      if (rest) yield* rest;
      // Values that are each small enough for one step may together be large.
      if (writer.chunks > chunks) yield;
    }
    yield;
  } while (position !== 0);
}

/** The oldest version that has every value's form. Only streams have to be looked at one by one. */
function* findVersion({ core, types }: Engine, used: readonly Database[]): Generator<undefined, number> {
  let version = used.some(({ keyspace }) => keyspace.partlyVolatileCount > 0)
    ? FIELD_TTL_VERSION
    : PORTABLE_VERSION;
  for (const { keyspace } of hasStreams(core) ? used : []) {
    let position = 0;
    do {
      const names: Handle[] = [];
      position = keyspace.visitBatch(position, (name) => names.push(name));
      for (const cell of names.map(cellOfName)) {
        if (encodingOf(core, cell) !== STREAM) continue;
        version = Math.max(version, versionFor(types.of(core, cell).saved.typeOf(core, cell)));
      }
      yield;
    } while (position !== 0);
  }
  return version;
}

function* writeAll(engine: Engine, sink: Sink, aux: Record<string, string>): Steps {
  const used = engine.databases.filter(({ keyspace }) => keyspace.size > 0);
  const writer = new Writer(sink);
  writer.copy(toBytes(`REDIS00${yield* findVersion(engine, used)}`));
  for (const [name, value] of Object.entries(aux)) {
    writer.byte(Opcode.aux);
    writer.string(name);
    writer.string(value);
  }
  writeCode(writer, engine.code?.sources ?? []);
  for (const database of used) yield* writeDatabase(writer, engine, database);
  writer.byte(Opcode.end);
  writer.endWithChecksum();
}

/** Each chunk is the sink's to keep. The sink must not use the engine. */
export function writeSnapshot(engine: Engine, sink: Sink, aux: Record<string, string> = {}): void {
  engine.maintain(() => runToEnd(writeAll(engine, sink, aux)));
}

/** The same in short steps. Requires: nothing else uses the engine between them. */
export function* writeSnapshotInSteps(engine: Engine, sink: Sink): Steps {
  const steps = writeAll(engine, sink, {});
  while (!engine.maintain(() => steps.next().done)) yield;
}

export function snapshotBytes(engine: Engine): Uint8Array {
  const chunks: Uint8Array[] = [];
  writeSnapshot(engine, (chunk) => chunks.push(chunk));
  return concatenate(chunks);
}

function report({ code }: Engine, skipped: readonly Skipped[], onSkip: OnSkip | undefined): void {
  if (onSkip) {
    for (const each of skipped) onSkip(each);
  } else if (skipped.length > 0) {
    const named = skipped.slice(0, MOST_NAMED).map(describeSkipped);
    if (skipped.length > MOST_NAMED) named.push(`${skipped.length - MOST_NAMED} more`);
    // Only tallykv/lite keeps no code.
    if (!code && skipped.some(({ type }) => type === "function")) {
      throw new Error(`tallykv/lite cannot hold ${named.join(" or ")}. For functions, ${USE_FULL_ENTRY}`);
    }
    throw new Error(
      `tallykv cannot hold ${named.join(" or ")}. To load the rest, give onSkip (in tallykv serve, --skip-unsupported)`,
    );
  }
}

/**
 * Loads into an empty engine, and leaves it empty on failure. Nothing reaches the feed. As in Redis,
 * `maxmemory` holds back later writes, not the load: data that was saved can always be opened.
 */
export function loadSnapshot(engine: Engine, bytes: Uint8Array, options: LoadOptions = {}): Loaded {
  const loader = new Loader(engine, bytes, options.keepExpired ?? false, options.onProgress);
  const { maxmemory } = engine;
  engine.maxmemory = 0;
  try {
    const length = engine.maintain(() => loader.run(), true);
    // Only now, when the checksum has shown that these are not damage.
    loader.loadCode();
    report(engine, loader.skipped, options.onSkip);
    return { length, aux: loader.aux };
  } catch (thrown) {
    engine.clear();
    throw thrown;
  } finally {
    engine.maxmemory = maxmemory;
  }
}

/** For a caller's own bytes. What follows a snapshot is usually a log, whose writes would be lost unseen. */
export function loadWholeSnapshot(engine: Engine, bytes: Uint8Array, onSkip: OnSkip | undefined): void {
  if (!isBytes(bytes)) throw new TypeError("A snapshot must be a Uint8Array");
  if (onSkip !== undefined && typeof onSkip !== "function") throw new TypeError("onSkip must be a function");
  const extra = bytes.length - loadSnapshot(engine, bytes, { onSkip }).length;
  if (extra > 0)
    throw new Error(`The snapshot is followed by ${extra} more bytes, so it is not a plain RDB file`);
}
