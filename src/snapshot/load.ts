import { type Bulk, toBinaryString, toText } from "../bytes.js";
import { error } from "../errors.js";
import { USE_FULL_ENTRY } from "../kernel/absent.js";
import type { Database } from "../kernel/database.js";
import type { Engine } from "../kernel/engine.js";
import type { Int64 } from "../numbers/int64.js";
import { CHECKSUM_BYTES, endsInChecksum } from "../rdb/crc64.js";
import { skipForeignValue, skipModuleData } from "../rdb/foreign.js";
import {
  FIRST_VERSION_WITH_CHECKSUM,
  Malformed,
  NEWEST_REDIS_VERSION,
  Opcode,
  STREAM_TYPES,
  VALKEY_VERSION,
} from "../rdb/format.js";
import { CutShort, Reader } from "../rdb/reader.js";
import { describeSkipped, type Skipped } from "../rdb/skipped.js";
import { ReplyError } from "../reply-error.js";
import type { Cell } from "../wasm/records.js";
import type { Value } from "../wasm/values/value.js";

const HEADER_BYTES = 9;
const HEADER = /^(?:REDIS(\d{4})|VALKEY(\d{3}))$/;

const twice = (): Malformed => new Malformed("a key is there twice");

/** Whether this RDB type is a stream and the engine is tallykv/lite's. It cannot even step over one. */
export const lacksStream = ({ types }: Engine, reader: Reader, type: number): boolean =>
  STREAM_TYPES.includes(type) && !types.savedAs(type, reader);

/** Steps over a value that no family can hold, and gives undefined for any other. */
export const skipIfForeign = ({ types }: Engine, reader: Reader, type: number): Skipped | undefined =>
  types.savedAs(type, reader) ? undefined : skipForeignValue(reader, type);

/** Gives a draft, or undefined for an empty collection. */
export function readValue(
  { core, types }: Engine,
  reader: Reader,
  type: number,
  version: number,
): Value | undefined {
  const load = types.savedAs(type, reader)?.saved.loaders[type];
  if (!load) throw new Malformed(`a value has the unknown type ${type}`);
  return load(core, reader, version);
}

/** One pass over a snapshot's records. It runs inside `engine.maintain`, and commits key by key. */
export class Loader {
  readonly aux = new Map<string, string>();
  readonly skipped: Skipped[] = [];
  private readonly reader: Reader;
  private readonly sources: Bulk[] = [];
  private version = 0;
  private database: Database;
  // What the records so far have said of the next key.
  private deadline: Int64 | undefined = undefined;
  private idleSeconds: number | undefined = undefined;
  private frequency: number | undefined = undefined;

  constructor(
    private readonly engine: Engine,
    bytes: Uint8Array,
    private readonly keepExpired: boolean,
    onProgress?: () => void,
  ) {
    // Not a Buffer, whose views are slower to make.
    this.reader = new Reader(new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length), onProgress);
    this.database = engine.databases[0];
  }

  /** Gives how many bytes the snapshot took. */
  run(): number {
    const { reader } = this;
    try {
      this.readHeader();
      for (let code = reader.byte(); code !== Opcode.end; code = reader.byte()) this.readRecord(code);
      if (this.version >= FIRST_VERSION_WITH_CHECKSUM) this.readChecksum();
      return reader.at;
    } catch (thrown) {
      if (thrown instanceof CutShort) {
        throw new Error(
          `The snapshot is cut short or damaged: it needs more than its ${reader.bytes.length} bytes`,
        );
      }
      if (!(thrown instanceof Malformed)) throw thrown;
      throw new Error(`The snapshot is damaged before byte ${reader.at}: ${thrown.message}`);
    }
  }

  /** Loads the libraries of functions that `run` found. One that does not load counts as skipped. */
  loadCode(): void {
    const { code } = this.engine;
    for (const source of this.sources) {
      try {
        if (!code) throw error("there are no functions here");
        code.restore(source);
      } catch (thrown) {
        if (!(thrown instanceof ReplyError)) throw thrown;
        this.skipped.push({ type: "function", name: /\bname=(\S+)/i.exec(toText(source))?.[1] });
      }
    }
  }

  private readHeader(): void {
    const match = HEADER.exec(toBinaryString(this.reader.take(HEADER_BYTES)));
    if (!match) throw new Error("The snapshot is not an RDB file: it does not start with REDIS or VALKEY");
    const [header, redis, valkey] = match;
    this.version = Number(redis ?? valkey);
    if (redis ? this.version < 1 || this.version > NEWEST_REDIS_VERSION : this.version !== VALKEY_VERSION) {
      throw new Error(
        `The snapshot's version is ${header}; tallykv reads Redis's 1 to ${NEWEST_REDIS_VERSION} and Valkey's ${VALKEY_VERSION}`,
      );
    }
  }

  private readChecksum(): void {
    const { reader } = this;
    reader.skip(CHECKSUM_BYTES);
    if (!endsInChecksum(reader.bytes.subarray(0, reader.at)))
      throw new Malformed("its checksum does not match");
  }

  private readRecord(code: number): void {
    const { reader } = this;
    if (code === Opcode.slotImport && this.version === VALKEY_VERSION) {
      // The name and slot ranges of a migration under way. Its keys are saved like any others.
      reader.string();
      for (let left = 2 * reader.length(); left > 0; left--) reader.length();
      return;
    }
    switch (code) {
      case Opcode.database:
        this.select(reader.length());
        break;
      case Opcode.deadline:
        this.deadline = reader.int64();
        break;
      case Opcode.deadlineInSeconds:
        this.deadline = reader.int(4) * 1000;
        break;
      case Opcode.idleSeconds:
        this.idleSeconds = reader.length();
        break;
      case Opcode.frequency:
        this.frequency = reader.byte();
        break;
      case Opcode.aux:
        this.aux.set(toText(reader.string()), toText(reader.string()));
        break;
      case Opcode.slotSizes:
      case Opcode.databaseSizes:
        // Only hints, and not to be trusted with an allocation.
        for (let left = code === Opcode.slotSizes ? 3 : 2; left > 0; left--) reader.length();
        break;
      case Opcode.functionLibrary:
        this.sources.push(reader.string());
        break;
      case Opcode.moduleData:
        this.skipped.push(skipModuleData(reader));
        break;
      default:
        this.readKey(code);
        this.engine.core.finish();
        this.deadline = this.idleSeconds = this.frequency = undefined;
    }
  }

  private select(index: number): void {
    const { databases } = this.engine;
    if (index >= databases.length) {
      throw new Error(`The snapshot uses database ${index}; tallykv has 0 to ${databases.length - 1}`);
    }
    this.database = databases[index];
  }

  private readKey(type: number): void {
    const { engine, reader, database, deadline } = this;
    const key = reader.string();
    if (lacksStream(engine, reader, type)) {
      const stream = describeSkipped({ type: "stream", key: toText(key), database: database.index });
      throw new Error(`tallykv/lite cannot hold ${stream}: ${USE_FULL_ENTRY}`);
    }
    const isWanted = deadline === undefined || this.keepExpired || deadline >= engine.clock.now();
    const foreign = skipIfForeign(engine, reader, type);
    if (foreign) {
      if (isWanted) this.skipped.push({ ...foreign, key: toText(key), database: database.index });
      return;
    }
    const cell = this.addKey(type, key, isWanted);
    if (cell !== 0) engine.eviction.recall(cell, this.idleSeconds, this.frequency);
  }

  /** Gives 0 if the value is empty or not wanted. */
  private addKey(type: number, key: Bulk, isWanted: boolean): Cell {
    const { engine, reader, database, deadline } = this;
    const loadKey = engine.types.savedAs(type, reader)?.saved.loadKey;
    if (loadKey && isWanted) {
      const cell = loadKey(database, key, reader);
      if (cell === 0) throw twice();
      if (deadline !== undefined) database.setDeadline(cell, deadline);
      database.emit("restore", key);
      return cell;
    }
    const draft = readValue(engine, reader, type, this.version);
    if (!draft || !isWanted) return 0;
    if (database.keyspace.find(key) !== 0) throw twice();
    return database.install("restore", key, draft.cell, deadline);
  }
}
