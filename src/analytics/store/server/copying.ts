// A server that takes no writes cannot hold a question's scratch keys. Its keys are then copied into a private
// engine, and the question is asked there.

import { Tally } from "../../../client/lite-tally.js";
import { Embedded } from "../embedded/embedded.js";

const refusesWrites = (error: unknown): boolean => /^(READONLY|OOM) /.test(Object(error).message);

/** `copy` fills the private engine from the server. With no `onServer`, only a copy can answer. */
export async function onServerOrCopy<T>(
  onServer: (() => Promise<T>) | undefined,
  copy: (db: Tally) => Promise<void>,
  onCopy: (store: Embedded) => T,
): Promise<T> {
  try {
    if (onServer) return await onServer();
  } catch (error) {
    if (!refusesWrites(error)) throw error;
  }
  const db = new Tally();
  try {
    await copy(db);
    return onCopy(new Embedded(db));
  } finally {
    db.close();
  }
}
