import { readAscii, writeAscii } from "../ascii.js";
import { type Bulk, encoder, MAX_UTF8_BYTES_A_UNIT, toBytes } from "../bytes.js";
import { stringTooLong, textTooLong } from "../errors.js";
import { MAX_DATA_BYTES, MAX_STRING_BYTES, MAX_TEXT_BYTES } from "../limits.js";
import type { Steps } from "../steps.js";
import type { Address, AnalyticsExports, CoreExports } from "./exports.js";
import { instantiate } from "./instantiate.js";
import { ENCODING_COUNT, LONG_NAME, STAGE_BYTES } from "./layout.js";

/**
 * Thrown through the core when an allocation does not fit. It is not an Error, which would take time to record a stack.
 */
export class MemoryFull {
  constructor(readonly bytes: number) {}
}

/** Thrown when a command has read more out of linear memory than `readSpace`. */
export class ReadTooLarge {}

/** Thrown when what a command is about to read would not fit in `replyRoom`. */
export class ReplyTooLarge {}

/** The fewest bytes that RESP puts around a bulk string. */
export const FRAMING_BYTES = 6;

export interface ReadLimits {
  /** How many bytes of long values the command has copied out so far. */
  readBytes: number;
  /** The most that the command may copy out. It stops a small command from asking for terabytes. */
  readonly readSpace: number;
  /** How many more bytes the reply may have. Every string that is read counts, unless it is read `aside`. */
  replyRoom: number;
  /**
   * Whether the reply will become JS strings. A value too long for one is then refused as it is read, before a pop
   * would lose it.
   */
  readonly wantsText: boolean;
}

const BYTES_A_STEP = 2 ** 20;
/** Beyond this length, TextEncoder beats a loop, though it allocates its result. */
const SHORT_ARGUMENT = 32;

/** One instance of the wasm core, and the way bytes get into and out of it. */
export class Core {
  readonly wasm: CoreExports;
  /** The analytics functions, once `kernelsOf` has loaded them. */
  analytics: AnalyticsExports | undefined = undefined;
  readonly host = {
    full(bytes: number): never {
      throw new MemoryFull(bytes);
    },
    grew: (): void => this.attach(),
  };
  private buffer!: ArrayBufferLike;
  bytes!: Uint8Array;
  words!: Uint32Array;
  view!: DataView;
  /** Where the last call of `stage` put its bytes. */
  staged: Address = 0;
  /** The running command's limits on reading. */
  limits: ReadLimits = { readBytes: 0, readSpace: Infinity, replyRoom: Infinity, wantsText: false };
  /** One reusable handle for each encoding, so that most commands allocate none. See `Value`. */
  readonly spareHandles: unknown[] = Array.from({ length: ENCODING_COUNT });
  /** A bit for each spare handle that the running command has taken. */
  takenHandles = 0;
  /** The settings `stream-node-max-entries` and `stream-node-max-bytes`. In each, 0 means no limit. */
  readonly streamNodeLimits = { entries: 100, bytes: 4096 };

  readonly firstStage: Address;
  readonly secondStage: Address;
  readonly union: Address;
  private readonly output: Address;
  private readonly unfinished: Address;
  private readonly fragmented: Address;
  private readonly usage: Address;
  private readonly pendingFlag: Address;
  private readonly isChecked: boolean;
  private firstWindow!: Uint8Array;
  private limit = 0;
  /** Working space that takes the place of the first stage for arguments that are too long for it. */
  private loan: Address = 0;
  private loanBytes = 0;

  constructor() {
    this.wasm = instantiate(this.host);
    this.firstStage = this.wasm.firstStage.value;
    this.secondStage = this.wasm.secondStage.value;
    this.union = this.wasm.union.value;
    this.output = this.wasm.output.value;
    this.unfinished = this.wasm.unfinished.value;
    this.usage = this.wasm.usage.value;
    this.fragmented = this.wasm.fragmented.value;
    this.pendingFlag = this.wasm.hasPendingFrees.value;
    this.isChecked = "checkInvariants" in this.wasm;
    this.attach();
    this.setLimit(MAX_DATA_BYTES);
  }

  get usedBytes(): number {
    return this.view.getFloat64(this.usage, true);
  }

  /** Whether any large value has been removed and is not yet freed. */
  get hasPendingFrees(): boolean {
    return this.bytes[this.pendingFlag] !== 0;
  }

  /** How many large values, and keys of flushed databases, are yet to be freed. */
  get pendingObjects(): number {
    return this.view.getUint32(this.wasm.pendingObjects.value, true);
  }

  /** Whether the heap has so many holes that it is about to outgrow the limit by too much. */
  get isFragmented(): boolean {
    return this.bytes[this.fragmented] !== 0;
  }

  /** Sets the limit on used bytes. `allowed` is above `intended` only while one command is let past `maxmemory`. */
  setLimit(intended: number, allowed = intended): void {
    this.limit = allowed;
    this.wasm.setLimit(allowed, intended);
  }

  /** Frees a bounded part of the values that are waiting to be freed. Returns false if there were none. */
  reclaim(): boolean {
    return this.hasPendingFrees && this.wasm.reclaim() === 1;
  }

  /**
   * Slides all blocks together, so every address is invalid afterwards. Requires: no command has looked a key up yet.
   */
  closeHoles(): void {
    this.wasm.closeHoles();
  }

  /**
   * Touches, in steps, the memory that a later `copyFrom` will fill. The page faults cost more than the copying itself.
   */
  *prepareToCopy(source: Core): Steps {
    for (let done = this.bytes.length; done < source.wasm.prepareCopy() >>> 0; done += BYTES_A_STEP) {
      this.makeRoomForCopy(done + BYTES_A_STEP);
      this.bytes.fill(0, done, done + BYTES_A_STEP);
      yield;
    }
  }

  /**
   * Makes this core a read-only copy of another. Requires: no command on the source holds a draft or has journal
   * entries.
   */
  copyFrom(source: Core): void {
    const length = source.wasm.prepareCopy() >>> 0;
    this.makeRoomForCopy(length);
    this.bytes.set(source.bytes.subarray(0, length));
    this.wasm.adoptCopy(length);
  }

  /** Makes the command's changes so far final. Nothing that may fail can follow. */
  commit(): void {
    this.wasm.commit();
  }

  /**
   * Call this with each change that the host makes in place, so that the checked build knows that it cannot be undone.
   */
  passPointOfNoReturn(owner: Address): void {
    if (this.isChecked) this.wasm.passPointOfNoReturn(owner);
  }

  /** Undoes the command's changes, and frees its drafts and working space. */
  rollBack(): void {
    this.wasm.rollBack();
    this.finish();
  }

  /** Commits the journal, and frees drafts and working space. */
  finish(): void {
    if (this.bytes[this.unfinished] === 0) return;
    this.wasm.finish();
    this.loanBytes = 0;
  }

  /** Copies a value into linear memory, sets `staged` to its address, and returns its length in bytes. */
  stage(value: Bulk, buffer: Address = this.firstStage): number {
    const text = typeof value === "number" ? String(value) : value;
    this.staged = buffer;
    return typeof text === "string" && text.length <= SHORT_ARGUMENT && writeAscii(this.view, buffer, text)
      ? text.length
      : this.stageAny(text, buffer);
  }

  /** Makes sure that staging any of these values cannot fail. Call it before changes that a rollback would not undo. */
  prepareToStage(values: readonly Bulk[]): void {
    for (const value of values) {
      if (typeof value !== "number" && value.length * MAX_UTF8_BYTES_A_UNIT > STAGE_BYTES) this.stage(value);
    }
  }

  /** Copies bytes out of linear memory. Short ASCII comes as a string, which is exact and far cheaper than an array. */
  read(address: Address, length: number, isCharged = true): string | Uint8Array {
    const text = readAscii(this.view, address, length);
    if (text !== undefined) {
      if (isCharged) this.chargeReply(length + FRAMING_BYTES);
      return text;
    }
    if (isCharged) this.chargeRead(length);
    return this.bytes.slice(address, address + length);
  }

  chargeRead(length: number): void {
    const { limits } = this;
    if (length > MAX_TEXT_BYTES && limits.wantsText) throw textTooLong();
    limits.readBytes += length;
    if (limits.readBytes > limits.readSpace) throw new ReadTooLarge();
    this.chargeReply(length + FRAMING_BYTES);
  }

  chargeReply(bytes: number): void {
    const { limits } = this;
    limits.replyRoom -= bytes;
    if (limits.replyRoom < 0) throw new ReplyTooLarge();
  }

  /** Call this before listing the strings of a reply. It throws if they would not fit even if all were empty. */
  expectStrings(count: number): void {
    if (count * FRAMING_BYTES > this.limits.replyRoom) throw new ReplyTooLarge();
  }

  /** Runs work whose reads are not part of the reply, such as comparing or sorting. */
  aside<T>(work: () => T): T {
    const { limits } = this;
    const { replyRoom } = limits;
    limits.replyRoom = Infinity;
    try {
      return work();
    } finally {
      limits.replyRoom = replyRoom;
    }
  }

  /** Returns a view of linear memory, which is valid until the next call into the core. */
  window(address: Address, length: number): Uint8Array {
    return new Uint8Array(this.buffer, address, length);
  }

  nameLength(name: Address): number {
    const first = this.bytes[name];
    return first < LONG_NAME ? first : this.view.getUint32(name + 1, true);
  }

  nameBytes(name: Address): Address {
    return name + (this.bytes[name] < LONG_NAME ? 1 : 5);
  }

  readName(name: Address): string | Uint8Array {
    return this.read(this.nameBytes(name), this.nameLength(name));
  }

  /**
   * Like `readName`, but not counted against `readSpace`. It is for the engine's own work, which must not fail for
   * that.
   */
  copyName(name: Address): string | Uint8Array {
    return this.read(this.nameBytes(name), this.nameLength(name), false);
  }

  /** Returns the results that the last scan or range left in the output buffer. */
  takeOutput(): number[] {
    const { view, output } = this;
    const results = new Array<number>(view.getUint32(output, true));
    for (let index = 0; index < results.length; index++) {
      results[index] = view.getUint32(output + 4 + index * 4, true);
    }
    return results;
  }

  /** Lets the spare handles be taken again. Requires: none that was taken is still in use. */
  returnHandles(): void {
    this.takenHandles = 0;
  }

  /** Allocates working space, which is freed when the command ends. It does not count against the limit. */
  borrow(length: number): Address {
    return this.wasm.borrow(length) >>> 0;
  }

  /** Returns an address for `length` bytes of arguments: the stage itself if they fit, or else working space. */
  room(length: number, buffer: Address = this.firstStage): Address {
    if (length <= STAGE_BYTES) return buffer;
    if (buffer !== this.firstStage) return this.borrow(length);
    if (length > this.loanBytes) {
      this.loan = this.borrow(length);
      this.loanBytes = length;
    }
    return this.loan;
  }

  private stageAny(value: string | Uint8Array, buffer: Address): number {
    if (typeof value === "string" && value.length * MAX_UTF8_BYTES_A_UNIT <= STAGE_BYTES) {
      const window = buffer === this.firstStage ? this.firstWindow : this.window(buffer, STAGE_BYTES);
      return encoder.encodeInto(value, window).written;
    }
    const bytes = toBytes(value);
    if (bytes.length > MAX_STRING_BYTES) throw stringTooLong();
    if (bytes.length > Math.max(this.limit, STAGE_BYTES)) throw new MemoryFull(bytes.length);
    this.staged = this.room(bytes.length, buffer);
    this.bytes.set(bytes, this.staged);
    return bytes.length;
  }

  private makeRoomForCopy(length: number): void {
    if (!this.wasm.makeRoomForCopy(length)) throw new RangeError("There is no memory for a copy of the data");
  }

  private attach(): void {
    const { buffer } = this.wasm.memory;
    this.buffer = buffer;
    this.bytes = new Uint8Array(buffer);
    this.words = new Uint32Array(buffer);
    this.view = new DataView(buffer);
    this.firstWindow = this.window(this.firstStage, STAGE_BYTES);
  }
}
