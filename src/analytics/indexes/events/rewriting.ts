// Takes the columns of dropped dimensions out of a day's kept events, beside running writers. blocks.ts draws the format.
//
// The new log is built in scratch keys. One transaction then appends what writers have added meanwhile, which has no dropped
// column, and puts it in the old one's place. Rows keep their order.

import { toText } from "../../../bytes.js";
import {
  CONTINUES_RUN,
  DECLARATIONS,
  FIRST_DIMENSION,
  FLAG_BITS,
  HAS_VALUES,
} from "../../../wasm/event-layout.js";
import type { ShardKeys } from "../../schema/keys.js";
import type { Namespace } from "../../schema/namespace.js";
import { APPEND_TAIL } from "../../store/commit.js";
import { HEADER_BYTES, newHeader } from "../../store/log-header.js";
import type { Command, Log } from "../../store/port.js";
import { Turn } from "../../turn.js";
import { Output, PART_BYTES, varintBytes, widthFor } from "./blocks.js";
import { openEvents } from "./reader.js";

const BYTES_A_WRITE = 2 ** 20;

interface RunColumn {
  nameCount: number;
  /** Its number in the new log, or undefined if it is dropped. */
  heir: number | undefined;
}

/** Copies a log's blocks, less some columns. */
class ColumnDropper {
  readonly output = new Output();
  hasDropped = false;
  readonly #names = new Output();
  #columns: RunColumn[] = [];
  #at = HEADER_BYTES;

  constructor(
    private readonly bytes: Uint8Array,
    private readonly isKept: (dimension: string) => boolean,
  ) {}

  get isDone(): boolean {
    return this.#at >= this.bytes.length;
  }

  copyBlock(): void {
    const { bytes, output } = this;
    if (this.#varint() === 0) return;
    const head = this.#varint();
    const rows = head >>> FLAG_BITS;
    if (!(head & CONTINUES_RUN))
      this.#columns = Array.from({ length: FIRST_DIMENSION }, (_, heir) => ({ nameCount: 0, heir }));
    const nameCount = this.#copyNames();
    const pieces = [
      this.#names.bytes.subarray(0, this.#names.length),
      this.#take(rows * (head & HAS_VALUES ? 16 : 8)),
    ];
    for (const { nameCount, heir } of this.#columns) {
      const codes = this.#take(rows * widthFor(nameCount));
      if (heir !== undefined) pieces.push(codes);
    }
    if (this.#at > bytes.length) throw new Error("A day's kept events are damaged");
    const size = pieces.reduce((sum, { length }) => sum + length, varintBytes(head) + varintBytes(nameCount));
    output.reserve(varintBytes(size) + size);
    for (const number of [size, head, nameCount]) output.putVarint(number);
    for (const piece of pieces) output.putBytes(piece, 0, piece.length);
  }

  /** Gives how many of the block's names are kept. */
  #copyNames(): number {
    const [names, columns] = [this.#names, this.#columns];
    let kept = 0;
    names.length = 0;
    for (let left = this.#varint(); left > 0; left--) {
      const index = this.bytes[this.#at++];
      const name = this.#take(this.#varint());
      let { heir } = columns[index];
      if (index !== DECLARATIONS) columns[index].nameCount++;
      else {
        if (!this.isKept(toText(name))) heir = undefined;
        const next = columns.filter((column) => column.heir !== undefined).length;
        columns.push({ nameCount: 0, heir: heir === undefined ? undefined : next });
      }
      this.hasDropped ||= heir === undefined;
      if (heir === undefined) continue;
      names.reserve(1 + varintBytes(name.length) + name.length);
      names.bytes[names.length++] = heir;
      names.putVarint(name.length);
      names.putBytes(name, 0, name.length);
      kept++;
    }
    return kept;
  }

  #take(length: number): Uint8Array {
    this.#at += length;
    return this.bytes.subarray(this.#at - length, this.#at);
  }

  #varint(): number {
    let value = 0;
    for (let scale = 1; ; scale *= 0x80) {
      const byte = this.bytes[this.#at++] ?? 0;
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) return value;
    }
  }
}

/** A part's blocks, less the dropped columns. It gives undefined if the day was deleted meanwhile. */
async function withoutDropped(space: Namespace, part: Log): Promise<ColumnDropper | undefined> {
  const bytes = new Uint8Array(part.length);
  if (!(await part.read(0, bytes))) return undefined;
  const dropper = new ColumnDropper(bytes, (name) => space.features.dimensions.includes(name));
  const turn = new Turn();
  for (let blocks = 1; !dropper.isDone; blocks++) {
    dropper.copyBlock();
    if (blocks % 64 === 0) await turn.breathe();
  }
  return dropper;
}

/** Tells whether it is done, which it is not if the log has been edited meanwhile, or has gained a part. */
async function tryToDrop(space: Namespace, shard: ShardKeys, day: number): Promise<boolean> {
  const { commands } = space;
  const keys = shard.of(day);
  const [header] = await commands.run(shard, [["getrange", keys.events(0), 0, HEADER_BYTES - 1]]);
  const parts = await openEvents(space, shard, day);
  const droppers: ColumnDropper[] = [];
  for (const part of parts) {
    const dropper = await withoutDropped(space, part);
    if (!dropper) return false;
    droppers.push(dropper);
  }
  if (!droppers.some(({ hasDropped }) => hasDropped)) return true;

  // Readers stop at the first part that is not full, so parts that have shrunk are joined.
  const drafts: string[] = [];
  let length = PART_BYTES;
  for (const { output } of droppers) {
    if (length >= PART_BYTES) {
      drafts.push(keys.draft(drafts.length));
      await commands.remove(shard, [["set", drafts[drafts.length - 1], newHeader()]]);
      length = HEADER_BYTES;
    }
    for (let at = 0; at < output.length; at += BYTES_A_WRITE) {
      const piece = output.bytes.subarray(at, Math.min(output.length, at + BYTES_A_WRITE));
      await commands.remove(shard, [["append", drafts[drafts.length - 1], piece]]);
    }
    length += output.length;
  }
  const last = parts[parts.length - 1];
  const lifetime = space.retention.lifetimeOfEvents(day, space.now());
  const replies = await commands.commit(shard, {
    isRemoval: true,
    expected: [
      [["getrange", keys.events(0), 0, HEADER_BYTES - 1], String(header)],
      [["exists", keys.events(parts.length)], "0"],
      [["strlen", drafts[drafts.length - 1]], String(length)],
    ],
    writes: [
      [APPEND_TAIL, drafts[drafts.length - 1], last.key, last.length],
      ["del", parts.map(({ key }) => key)],
      ...drafts.map((draft, part): Command => ["rename", draft, keys.events(part)]),
      ...(lifetime === undefined
        ? []
        : drafts.map((_, part): Command => ["pexpire", keys.events(part), lifetime])),
      // A writer may have chosen a part already, and must choose again.
      ["incr", shard.revision],
    ],
  });
  return replies !== undefined;
}

export async function dropColumns(space: Namespace, shard: ShardKeys, day: number): Promise<void> {
  while (!(await tryToDrop(space, shard, day)));
}
