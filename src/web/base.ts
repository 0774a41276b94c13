// Takes the snapshot that a log will follow.

import type { Engine } from "../kernel/engine.js";
import { concatenate } from "../rdb/writer.js";
import { freeze, isQuickToSave } from "../snapshot/frozen.js";
import { writeSnapshotInSteps } from "../snapshot/snapshot.js";
import { runToEnd, type Steps } from "../steps.js";
import { HEADER_KEY } from "./format.js";
import type { TallyStorage } from "./storage.js";

/** A page stays responsive with tasks of this length. */
const SLICE_MS = 8;

/** `atMoment` is called at the moment that the snapshot shows. */
function* partsOf(
  engine: Engine,
  partBytes: number,
  isAtOnce: boolean,
  atMoment: () => void,
): Steps<Uint8Array[]> {
  const source = isAtOnce ? engine : yield* freeze(engine);
  atMoment();
  const parts: Uint8Array[] = [];
  let pieces: Uint8Array[] = [];
  let room = partBytes;
  yield* writeSnapshotInSteps(source, (chunk) => {
    for (let at = 0; at < chunk.length; ) {
      const piece = chunk.subarray(at, at + room);
      pieces.push(piece);
      at += piece.length;
      room -= piece.length;
      if (room > 0) continue;
      parts.push(concatenate(pieces));
      [pieces, room] = [[], partBytes];
    }
  });
  return pieces.length > 0 ? [...parts, concatenate(pieces)] : parts;
}

/**
 * In a page, a large engine is copied, and the copy is written in slices while commands go on. Elsewhere it is written at
 * once, since there is no page to keep responsive, and an edge worker has no memory to spare for the copy.
 */
export async function takeParts(
  engine: Engine,
  storage: TallyStorage,
  atMoment: () => void,
): Promise<Uint8Array[]> {
  const isAtOnce = isQuickToSave(engine) || !("document" in globalThis);
  const steps = partsOf(engine, storage.partBytes, isAtOnce, atMoment);
  if (isAtOnce) return runToEnd(steps);
  for (let end = performance.now() + SLICE_MS; ; ) {
    const { done, value } = steps.next();
    if (done) return value;
    if (performance.now() < end) continue;
    // This ends the task. A timer would too, but a hidden tab runs those only once a second.
    await storage.transaction("readonly", (records) => records.get(HEADER_KEY));
    end = performance.now() + SLICE_MS;
  }
}
