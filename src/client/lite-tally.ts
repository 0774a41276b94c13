import { liteFamilies } from "../families/lite.js";
import { Repertoire } from "../kernel/family.js";
import { fromSnapshot, tallyClass } from "./tally-class.js";
import type { LiteTallyMethods, SnapshotOptions } from "./types.js";

/** Redis's data structures, in this process, without scripts, streams and geo commands. */
export class Tally extends tallyClass<LiteTallyMethods>(new Repertoire(liteFamilies)) {
  /** Opens an RDB file's bytes. A stream is an error. So is a function, array or module value, unless `onSkip` is given. */
  static fromSnapshot(bytes: Uint8Array, options?: SnapshotOptions): Tally {
    return fromSnapshot(Tally, bytes, options);
  }
}
