import type { Bulk } from "../../bytes.js";
import type { Args } from "../../kernel/command.js";
import type { Database } from "../../kernel/database.js";
import type { KeyEvent } from "../../kernel/events.js";
import { valueType } from "../../kernel/value-type.js";
import type { Core } from "../../wasm/core.js";
import { HASH } from "../../wasm/layout.js";
import type { Cell } from "../../wasm/records.js";
import type { Collection, Handle } from "../../wasm/values/collection.js";
import { HashValue } from "../../wasm/values/hash.js";
import { savedHash } from "./saved.js";

const hashAt = (core: Core, cell: Cell): HashValue => new HashValue(core, cell);

const FIELDS_A_WRITE = 256;

/** Removes the fields that these handles among the hash's deadlines name. */
function expireFields(db: Database, key: Bulk, hash: HashValue, deadlines: Iterable<Handle>): void {
  const fields = Array.from(deadlines, (deadline) => hash.expire(deadline));
  hash.reschedule();
  db.engine.stats.expiredFields += fields.length;
  if (fields.length > 0) db.emitSideEffect("hexpired", key, ["HDEL", key, ...fields]);
}

function expireEarliest(db: Database, key: Bulk, cell: Cell, count: number): void {
  const hash = hashAt(db.core, cell);
  expireFields(db, key, hash, hash.deadlines?.range(0, count) ?? []);
}

export const hashType = valueType({
  name: "hash",
  encodings: { [HASH]: "hashtable" },
  copy: (core, cell) => hashAt(core, cell).copy(),
  saved: savedHash,
  parts: {
    event: "hexpired",
    hasDeadlines: (core, cell) => hashAt(core, cell).deadlines !== undefined,
    count: (core, cell) => hashAt(core, cell).size,
    countDue: (core, cell, now) => hashAt(core, cell).countDue(now),
    expire: expireEarliest,
    book: (core, cell) => hashAt(core, cell).reschedule(),
  },
});

export const createHash = (db: Database, key: Bulk): HashValue => HashValue.at(db.core, db.create(key, HASH));

/** The hash as it is held. A lookup removes only so many expired fields, so it may still have some. */
export function findStoredHash(db: Database, key: Bulk): HashValue | undefined {
  const cell = db.read(key, hashType);
  return cell === 0 ? undefined : HashValue.at(db.core, cell);
}

/** How many of the hash's fields must not be seen. */
export function countExpired({ engine, keyspace }: Database, hash: HashValue): number {
  if (keyspace.partlyVolatileCount === 0 || engine.frame.isReplaying || !hash.deadlines) return 0;
  return hash.countDue(engine.clock.now());
}

/** The hash with no expired field in it, for a command that may read them all. */
export function findHash(db: Database, key: Bulk): HashValue | undefined {
  const hash = findStoredHash(db, key);
  const expired = hash ? countExpired(db, hash) : 0;
  if (!hash || expired === 0) return hash;
  if (db.engine.frame.hidesExpired) return hash.copy(db.engine.clock.now());
  for (let left = expired; left > 0; left -= FIELDS_A_WRITE) {
    expireEarliest(db, key, hash.cell, Math.min(left, FIELDS_A_WRITE));
  }
  return hash;
}

/**
 * The hash with no expired field among `names`, at a cost that does not depend on how many others have expired.
 * Names that are no fields do no harm, so a command can pass all its arguments.
 */
export function findFields(db: Database, key: Bulk, names: Args): HashValue | undefined {
  const hash = findStoredHash(db, key);
  return hash && withFields(db, key, hash, names);
}

/** The same for a hash that has been looked up. */
export const withFields = (db: Database, key: Bulk, hash: HashValue, names: Args): HashValue =>
  countExpired(db, hash) === 0 ? hash : withoutExpired(db, key, hash, names);

function withoutExpired(db: Database, key: Bulk, hash: HashValue, names: Args): HashValue {
  const now = db.engine.clock.now();
  const foundIn = (collection: Collection): Handle[] =>
    [...new Set(collection.lookUpAll(names, 0))].filter(Boolean);
  if (db.engine.frame.hidesExpired) return hash.copy(now, foundIn(hash));
  const { deadlines } = hash;
  const due = deadlines ? foundIn(deadlines).filter((deadline) => deadlines.scoreAt(deadline) < now) : [];
  expireFields(db, key, hash, due);
  return hash;
}

/** Announces a write that changed `count` fields, and may have changed their TTLs or removed them. */
export function fieldsChanged(
  db: Database,
  event: KeyEvent,
  key: Bulk,
  hash: HashValue,
  count: number,
  newDeadlines = 0,
): void {
  if (hash.deadlines) db.book(hash.cell, newDeadlines);
  db.shrank(event, key, hash, count);
}
