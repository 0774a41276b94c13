// Large values that are gone from the keyspace and not yet freed. Freeing two million members at once would
// stop every client, so the host calls `reclaim` between commands. Until then they count as used memory.

import { free, tryAllocateUnmetered } from "../base/memory";

@unmanaged
class PendingFree {
  next: PendingFree | null;
  /** The index of a function that frees a part of `root`, and returns true once all of it is gone. */
  release: u32;
  root: usize;
  /** What this entry counts for in `pendingObjects`. */
  objects: u32;
}

let latest: PendingFree | null = null;

/** The address of a flag that is set while `reclaim` has work to do. */
export const hasPendingFrees = memory.data(1);

/** A u32 that counts the large values, and the keys of flushed databases, that are yet to be freed. INFO shows it. */
export const pendingObjects = memory.data(4, 4);

export function addPendingObjects(change: i32): void {
  store<u32>(pendingObjects, load<u32>(pendingObjects) + change);
}

/** Frees a value. With `inSteps` it frees only a first part, and leaves the rest for `reclaim`. Never fails. */
export function dispose(release: u32, root: usize, inSteps: bool, objects: u32 = 1): void {
  if (call_indirect<bool>(release, root)) return;
  const pending = changetype<PendingFree | null>(inSteps ? tryAllocateUnmetered(offsetof<PendingFree>()) : 0);
  if (!pending) {
    while (!call_indirect<bool>(release, root));
    return;
  }
  pending.release = release;
  pending.root = root;
  pending.objects = objects;
  addPendingObjects(objects);
  keep(pending);
}

function keep(pending: PendingFree): void {
  pending.next = latest;
  latest = pending;
  store<u8>(hasPendingFrees, 1);
}

/** Frees one bounded part of a pending value. Returns false if there was nothing to free. */
export function reclaim(): bool {
  const pending = latest;
  if (!pending) return false;
  // Take the entry off the list first, since freeing a table of keys adds its large values to the list.
  latest = pending.next;
  if (call_indirect<bool>(pending.release, pending.root)) {
    addPendingObjects(-i32(pending.objects));
    free(changetype<usize>(pending));
  } else {
    keep(pending);
  }
  store<u8>(hasPendingFrees, u8(latest !== null));
  return true;
}
