import { Tally } from "../client/lite-tally.js";
import type { TallyOptions } from "../client/types.js";
import { openSaved, type Saved } from "./saved.js";
import type { TallyStorage } from "./storage.js";

export interface SavedTally extends Saved<Tally> {}

/** Opens the engine that was last saved to `storage`, or an empty one. Nothing is stored until `save()`. */
export function open(storage: TallyStorage, options?: TallyOptions): Promise<SavedTally> {
  return openSaved(Tally, storage, options);
}
