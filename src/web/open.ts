import { Tally } from "../client/tally.js";
import { type OpenOptions, openSaved, type Saved } from "./saved.js";
import type { TallyStorage } from "./storage.js";

export interface SavedTally extends Saved<Tally> {}

/** Opens the engine that `storage` holds, or an empty one. It saves its writes by itself, unless `autosave` is false. */
export function open(storage: TallyStorage, options?: OpenOptions): Promise<SavedTally> {
  return openSaved(Tally, storage, options);
}
