import { repertoire } from "../families/index.js";
import { fromSnapshot, tallyClass } from "./tally-class.js";
import type { SnapshotOptions, TallyMethods } from "./types.js";

/** Redis's data structures, in this process. Each command is a synchronous method. */
export class Tally extends tallyClass<TallyMethods>(repertoire) {
  /** Opens an RDB file's bytes. An array or module value is an error unless `onSkip` is given. */
  static fromSnapshot(bytes: Uint8Array, options?: SnapshotOptions): Tally {
    return fromSnapshot(Tally, bytes, options);
  }
}
