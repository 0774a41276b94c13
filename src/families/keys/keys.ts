// Finding, deleting and moving keys of any type.

import { type Bulk, sameBytes } from "../../bytes.js";
import { error, noSuchKey, syntaxError } from "../../errors.js";
import {
  type Args,
  allKeys,
  type Command,
  command,
  FAST,
  GROW,
  LOOKS_UP,
  noKeys,
  oneKey,
  READ,
  twoKeys,
  WRITE,
} from "../../kernel/command.js";
import type { Database } from "../../kernel/database.js";
import type { Frame } from "../../kernel/frame.js";
import { globMatcher } from "../../kernel/glob.js";
import { bulk, bulks, integer, type Result, status } from "../../shape.js";
import { nameOfCell } from "../../wasm/records.js";
import { checkReplySize } from "../../wasm/values/collection.js";
import { index, keyword, required } from "../shared/arguments.js";
import { nameIfMatching, parseCursor, parseScanOptions, scanReply, scanStep } from "../shared/browsing.js";
import { databaseAt } from "../shared/databases.js";
import { repeatsFrom } from "../shared/variadic.js";

/** Expired keys may be nearly all there are, and a replica cannot even delete those that it picks. */
const MOST_PICKS = 100;

const sameObject = () => error("source and destination objects are the same");

function countingCommand(name: string, flags: number, counts: (db: Database, key: Bulk) => boolean): Command {
  function run({ db }: Frame, keys: Args): number {
    let count = 0;
    for (const key of keys) if (counts(db, key)) count++;
    return count;
  }
  return command(name, -2, flags, allKeys, integer, run, repeatsFrom(0));
}

function rename({ db }: Frame, [from, to]: Args, replaces: boolean): number {
  const cell = db.find(from);
  if (cell === 0) throw noSuchKey();
  const replaced = db.peek(to);
  if (replaced === cell || (replaced !== 0 && !replaces)) return 0;
  db.install("rename_to", to, cell, db.deadline(cell), () => db.delete(from, cell, "rename_from", false, 0));
  return 1;
}

function move(frame: Frame, [key, number]: Args): number {
  const { db } = frame;
  const target = databaseAt(frame, number);
  if (target === db) throw sameObject();
  const cell = db.find(key);
  if (cell === 0 || target.peek(key) !== 0) return 0;
  target.install("move_to", key, cell, db.deadline(cell), () => db.delete(key, cell, "move_from", false, 0));
  return 1;
}

function copy(frame: Frame, args: Args): number {
  const { db } = frame;
  const [from, to] = args;
  let target = db;
  let replaces = false;
  for (let at = 2; at < args.length; at++) {
    const word = keyword(args[at]);
    if (word === "REPLACE") replaces = true;
    else if (word === "DB") target = databaseAt(frame, required(args, ++at));
    else throw syntaxError();
  }
  if (target === db && sameBytes(from, to)) throw sameObject();
  const cell = db.find(from);
  if (cell === 0 || (target.peek(to) !== 0 && !replaces)) return 0;
  target.install("copy_to", to, db.typeOf(cell).copy(db.core, cell).cell, db.deadline(cell));
  return 1;
}

/** The primary had the source. If we skipped it for its type, the destination's old value is gone all the same. */
function needsSource({ db, engine }: Frame, [source, destination, ...options]: Args): void {
  if (db.peek(source) !== 0) return;
  const at = options.findIndex((option) => keyword(option) === "DB");
  (at < 0 ? db : engine.databases[index(options[at + 1])])?.drop("del", destination);
  throw noSuchKey();
}

function keys({ db, engine }: Frame, [pattern]: Args): Result {
  const matches = globMatcher(pattern);
  const { keyspace } = db;
  const found: Bulk[] = [];
  keyspace.forEach((handle) => {
    const key = nameIfMatching(keyspace, handle, matches);
    if (key !== undefined) checkReplySize(found.push(key));
  });
  return engine.expiry.isInUse ? found.filter((key) => db.peek(key) !== 0) : found;
}

function scan({ db }: Frame, args: Args): Result {
  const from = parseCursor(args[0]);
  const options = parseScanOptions(args, 1, "TYPE");
  const { matches, type } = options;
  const { cursor, handles } = scanStep(db.keyspace, from, options);
  const found = handles.map((handle) => nameIfMatching(db.keyspace, handle, matches));
  const isWanted = (key: Bulk | undefined): key is Bulk => {
    if (key === undefined) return false;
    const cell = db.peek(key);
    return cell !== 0 && (type === undefined || db.typeOf(cell).name.toUpperCase() === type);
  };
  return [cursor, found.filter(isWanted)];
}

function randomkey({ db, engine }: Frame): Result {
  const { keyspace } = db;
  for (let picks = 0; picks < MOST_PICKS && keyspace.size > 0; picks++) {
    const key = keyspace.nameAt(keyspace.pick());
    if (db.peek(key) !== 0) return key;
  }
  const cell = keyspace.size > 0 ? keyspace.findLiving(engine.clock.now()) : 0;
  return cell === 0 ? null : keyspace.nameAt(nameOfCell(cell));
}

export const keyCommands: Command[] = [
  countingCommand("del", WRITE, (db, key) => db.delete(key)),
  countingCommand("unlink", WRITE | FAST, (db, key) => db.delete(key, db.peek(key), "del", true)),
  countingCommand("exists", READ | FAST, (db, key) => db.inspect(key) !== 0),
  countingCommand("touch", READ | FAST, (db, key) => db.find(key) !== 0),
  command("type", 2, READ | FAST, oneKey, status, ({ db }, [key]) => {
    const cell = db.inspect(key);
    return cell === 0 ? "none" : db.typeOf(cell).name;
  }),
  command(
    "rename",
    3,
    WRITE,
    twoKeys,
    status,
    (frame, args) => {
      rename(frame, args, true);
      return "OK";
    },
    { beforeFollowing: needsSource },
  ),
  command("renamenx", 3, WRITE | FAST, twoKeys, integer, (frame, args) => rename(frame, args, false)),
  command("move", 3, WRITE | FAST, oneKey, integer, move),
  command("copy", -3, GROW | LOOKS_UP, twoKeys, integer, copy, { beforeFollowing: needsSource }),
  command("keys", 2, READ, noKeys, bulks, keys),
  command("scan", -2, READ, noKeys, scanReply, scan),
  command("randomkey", 1, READ, noKeys, bulk, randomkey),
];
