// Large values that are gone from the keyspace and not yet freed. Freeing two million members at once would
// stop every client, so the host calls `reclaim` between commands. Until then they count as used memory.

import { free, tryAllocateUnmetered } from "../base/memory";

@unmanaged
class Remains {
  next: Remains | null;
  /** The index of a function that frees a part of `root`, and returns true once all of it is gone. */
  release: u32;
  root: usize;
  /** What this entry counts for in `pendingObjects`. */
  objects: u32;
}

let latest: Remains | null = null;

/** The address of a flag that is set while `reclaim` has work to do. */
export const unreclaimed = memory.data(1);

/** A u32 that counts the large values, and the keys of flushed databases, that are yet to be freed. INFO shows it. */
export const pendingObjects = memory.data(4, 4);

export function addPendingObjects(change: i32): void {
  store<u32>(pendingObjects, load<u32>(pendingObjects) + change);
}

/** Frees a value. With `inSteps` it frees only a first part, and leaves the rest for `reclaim`. Never fails. */
export function dispose(release: u32, root: usize, inSteps: bool, objects: u32 = 1): void {
  if (call_indirect<bool>(release, root)) return;
  const remains = changetype<Remains | null>(inSteps ? tryAllocateUnmetered(offsetof<Remains>()) : 0);
  if (!remains) {
    while (!call_indirect<bool>(release, root));
    return;
  }
  remains.release = release;
  remains.root = root;
  remains.objects = objects;
  addPendingObjects(objects);
  keep(remains);
}

function keep(remains: Remains): void {
  remains.next = latest;
  latest = remains;
  store<u8>(unreclaimed, 1);
}

/** Frees one bounded part of a pending value. Returns false if there was nothing to free. */
export function reclaim(): bool {
  const remains = latest;
  if (!remains) return false;
  // Take the entry off the list first, since freeing a table of keys adds its large values to the list.
  latest = remains.next;
  if (call_indirect<bool>(remains.release, remains.root)) {
    addPendingObjects(-i32(remains.objects));
    free(changetype<usize>(remains));
  } else {
    keep(remains);
  }
  store<u8>(unreclaimed, u8(latest !== null));
  return true;
}
