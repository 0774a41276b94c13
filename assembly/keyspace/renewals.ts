// A renewal replaces a key's deadline. A cache does that all the time, and reaching each key's entry in the queue is a
// CPU cache miss. So renewals wait here, and are applied in batches, whose misses overlap.
//
// Invariants:
// - They are applied before a queue is read or changed, and before a cell is freed or moved.
// - No waiting renewal is before its queue's `earliest`, so the host may go on reading that.

import { prefetch } from "../base/memory";
import { Cell } from "./cell";
import { DeadlineQueue } from "./deadline-queue";

@unmanaged
class Renewal {
  time: f64;
  queue: DeadlineQueue;
  cell: Cell;
}

const MOST_WAITING: u32 = 16;
const waiting = memory.data(MOST_WAITING * offsetof<Renewal>(), 8);
/** The count is in linear memory and not a global, since a copy of the memory needs it too. */
const waitingCount = memory.data(4, 4);

function renewalAt(index: u32): Renewal {
  return changetype<Renewal>(waiting + index * offsetof<Renewal>());
}

export function applyRenewals(): void {
  const count = load<u32>(waitingCount);
  store<u32>(waitingCount, 0);
  for (let index: u32 = 0; index < count; index++) {
    const renewal = renewalAt(index);
    prefetch(changetype<usize>(renewal.queue.at(renewal.cell.deadlineSlot)));
  }
  for (let index: u32 = 0; index < count; index++) {
    const renewal = renewalAt(index);
    renewal.queue.schedule(i64(renewal.time), renewal.cell, renewal.cell.deadlineSlotAddress);
  }
}

/** Records a new deadline for a key, to be applied later. Requires: the key is in the queue. */
export function renew(queue: DeadlineQueue, cell: Cell, time: f64): void {
  const count = load<u32>(waitingCount);
  const renewal = renewalAt(count);
  renewal.time = time;
  renewal.queue = queue;
  renewal.cell = cell;
  store<u32>(waitingCount, count + 1);
  if (count + 1 === MOST_WAITING || time < queue.earliest) applyRenewals();
}
