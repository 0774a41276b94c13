// Feeds days of kept events, or of sequences, to a scan: a window of bytes at a time.

import { DAY_BITS, LISTS_ROWS } from "../../../wasm/event-layout.js";
import type { ScanColumn, ScanPlan } from "../../../wasm/event-scan.js";
import { EventScan } from "../../../wasm/event-scan.js";
import { shown } from "../../checks.js";
import { NotCoveredError } from "../../errors.js";
import { allFinished, pagesOf } from "../../lists.js";
import type { ShardKeys } from "../../schema/keys.js";
import type { Namespace } from "../../schema/namespace.js";
import { HEADER_BYTES } from "../../store/log-header.js";
import type { Log } from "../../store/port.js";
import { dayName } from "../../time/days.js";
import { Turn } from "../../turn.js";
import { eventCountsOn } from "../counters.js";
import { PART_BYTES } from "./blocks.js";
import { shardBitsOf } from "./ids.js";
import { heirsAfter, readMoves } from "./moves.js";

const WINDOW_BYTES = 2 ** 20;
/** Logs are opened for so many days at once, which hides most of a server's latency. */
const LOGS_AT_ONCE = 64;

export interface ReaderPlan extends Partial<Omit<ScanPlan, "shardBits">> {
  listsRows?: boolean;
}

export interface Reading {
  /** Reads the sequences of these event names in place of the kept events. Each passes the tests of its mask. */
  sequences?: Map<string, number>;
  shards?: readonly ShardKeys[];
  /** Calls `startDay` on the scan. By default a day is one period. */
  startDay?(day: number, at: number): void;
  /** Whether a day that has events and no log in any shard is an error. */
  needsEvents?: boolean;
}

export const WHOLE_DAY = [0, 2 ** DAY_BITS];
export const anyName = (dimension = "", keepsNames = false, otherMask = 1): ScanColumn => ({
  dimension,
  masks: new Map(),
  otherMask,
  keepsNames,
});

/** The parts of one day's log of events. */
export async function openEvents(space: Namespace, shard: ShardKeys, day: number): Promise<Log[]> {
  const parts: Log[] = [];
  do parts.push(await space.port.openLog(shard.of(day).events(parts.length), day));
  while (parts[parts.length - 1].length >= PART_BYTES);
  return parts.filter(({ length }) => length > 0);
}

async function refuseMissing(space: Namespace, day: number): Promise<void> {
  // A day that has just been deleted has no events left to miss.
  if ((await eventCountsOn(space, day)).size === 0) return;
  const message = `The events of ${dayName(day)} are gone from the store, which may have evicted them`;
  throw new NotCoveredError(message, "keepEvents", dayName(day + 1));
}

function logOfBytes(key: string, bytes: Uint8Array): Log {
  async function read(start: number, target: Uint8Array): Promise<boolean> {
    target.set(bytes.subarray(start, start + target.length));
    return true;
  }
  return { key, length: bytes.length, read };
}

/** What the scan has just taken bytes of. */
export interface Progress {
  day: number;
  shard: ShardKeys;
  key: string;
}

export class EventReader {
  readonly scan: EventScan;
  readonly turn = new Turn();

  constructor(
    private readonly space: Namespace,
    { listsRows, ...plan }: ReaderPlan,
  ) {
    this.scan = new EventScan({
      testCount: 1,
      columns: [anyName(), anyName()],
      ...plan,
      shardBits: shardBitsOf(space),
    });
    if (listsRows) this.scan.measure(LISTS_ROWS);
  }

  /** Yields after each window, so that the caller can take the scan's results. */
  async *read(days: readonly number[], reading: Reading = {}): AsyncGenerator<Progress> {
    const { space, scan } = this;
    const { sequences, shards = space.shards, startDay = () => scan.startDay(0, 0, WHOLE_DAY) } = reading;
    const open = async (day: number) => ({
      day,
      moves: await readMoves(space, day),
      logs: sequences ? [] : await allFinished(shards.map((shard) => openEvents(space, shard, day))),
    });
    let at = 0;
    for (const page of pagesOf(days, Math.ceil(LOGS_AT_ONCE / shards.length))) {
      for (const { day, moves, logs } of await allFinished(page.map(open))) {
        if (reading.needsEvents && logs.flat().length === 0) await refuseMissing(space, day);
        for (const [id, heir] of heirsAfter(moves)) scan.setHeir(id, heir);
        startDay(day, at++);
        for (const [index, shard] of shards.entries()) {
          scan.startShard(shard.number);
          for (const log of logs[index] ?? [])
            yield* this.#feed(log, HEADER_BYTES, { day, shard, key: log.key });
          for (const [event, mask] of sequences ?? []) {
            const key = shard.of(day).sequence(event);
            const [bytes] = await space.port.readBytes([key]);
            if (bytes) yield* this.#feed(logOfBytes(key, bytes), 0, { day, shard, key }, mask);
          }
        }
      }
    }
  }

  async *#feed(log: Log, start: number, progress: Progress, mask?: number): AsyncGenerator<Progress> {
    let most = WINDOW_BYTES;
    for (let position = start; position < log.length; ) {
      const length = Math.min(most, log.length - position);
      if (!(await log.read(position, this.scan.window(length)))) return;
      const taken = this.scan.take(length, position, mask);
      if (taken < 0 || (taken === 0 && position + length === log.length))
        throw new Error(`The key ${shown(log.key)} is damaged, or holds something that is no events`);
      // The next block is longer than the window.
      if (taken === 0) most *= 2;
      position += taken;
      yield progress;
      await this.turn.breathe();
    }
  }
}
