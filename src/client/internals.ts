// For this package's own adapters. No entry point exports it.

import type { Engine } from "../kernel/engine.js";
import { Client, callerOf } from "./client.js";

/** The engine of either entry's `Tally`. It throws once that is closed. */
export function engineOf(db: object): Engine {
  if (!(db instanceof Client)) throw new TypeError("Expected a Tally");
  return callerOf(db).session.engine;
}
