import { toBytes } from "../../bytes.js";
import { kernelsOf } from "../analytics-kernels.js";
import type { Core } from "../core.js";
import { CHUNKED_STRING, INTEGER_STRING, STAGE_BYTES } from "../layout.js";
import { type Cell, encodingOf, rootOf } from "../records.js";

/** Any text of up to this many UTF-16 units fits in a stage. */
const LONGEST_NAME = Math.floor(STAGE_BYTES / 3);

/** Packs fields' names for `SingleKeys.count`: each is a u32 length and then its bytes. */
export function packedNames(names: readonly string[]): Uint8Array {
  const parts = names.map(toBytes);
  const packed = new Uint8Array(parts.reduce((length, part) => length + 4 + part.length, 0));
  const view = new DataView(packed.buffer);
  let at = 0;
  for (const part of parts) {
    view.setUint32(at, part.length, true);
    packed.set(part, at + 4);
    at += 4 + part.length;
  }
  return packed;
}

/**
 * The cells of the keys that one event is written to. If the event has no name or no item, the keys for those are 0.
 */
export class SingleKeys {
  ids: Cell = 0;
  nextOffset: Cell = 0;
  anyUsers: Cell = 0;
  eventUsers: Cell = 0;
  online: Cell = 0;
  items: Cell = 0;
  eventItems: Cell = 0;
  counters: Cell = 0;

  /**
   * Returns whether `record` can be used: the names fit in a stage, and the strings have the encodings that it expects.
   * Requires: the keys' types are right.
   */
  fit(core: Core, user: string, item: string): boolean {
    return (
      Math.max(user.length, item.length) <= LONGEST_NAME &&
      encodingOf(core, this.nextOffset) === INTEGER_STRING &&
      encodingOf(core, this.anyUsers) === CHUNKED_STRING &&
      (this.eventUsers === 0 || encodingOf(core, this.eventUsers) === CHUNKED_STRING)
    );
  }

  /** Adds 1 to each of these counters. Returns false, with nothing changed, if one is missing or holds no count. */
  count(core: Core, names: Uint8Array): boolean {
    if (names.length > STAGE_BYTES) return false;
    core.bytes.set(names, core.firstStage);
    return kernelsOf(core).countSingle(rootOf(core, this.counters), names.length) === 1;
  }

  /**
   * Records the event. Returns the user's bit offset, or -1 if that or the item's count is not a u32. It may pass the
   * point of no return.
   */
  record(core: Core, user: string, item: string, time: number): number {
    const { ids, nextOffset, anyUsers, eventUsers, online, items, eventItems } = this;
    const userLength = core.stage(user);
    const itemLength = core.stage(item, core.secondStage);
    return kernelsOf(core).recordSingle(
      ids,
      nextOffset,
      anyUsers,
      eventUsers,
      online,
      items,
      eventItems,
      userLength,
      itemLength,
      time,
    );
  }
}
