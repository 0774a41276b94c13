import type { Bulk } from "../../bytes.js";
import {
  type Args,
  allKeys,
  type Command,
  command,
  FAST,
  GROW,
  LOOKS_UP,
  oneKey,
  READ,
} from "../../kernel/command.js";
import type { Database } from "../../kernel/database.js";
import type { Frame } from "../../kernel/frame.js";
import { integer, type Result, status } from "../../shape.js";
import { SKETCH_STRING } from "../../wasm/layout.js";
import { encodingOf } from "../../wasm/records.js";
import { countUnion, Sketch } from "../../wasm/values/sketch.js";
import { StringValue } from "../../wasm/values/string.js";
import { moveValue } from "../../wasm/values/value.js";
import { repeatsFrom } from "../shared/variadic.js";
import { findString, stringType } from "../strings/type.js";

export const sketchesAt = (db: Database, keys: Args): Sketch[] =>
  keys.map((key) => findString(db, key)?.sketch()).filter((sketch) => sketch !== undefined);

/** The key's HyperLogLog as registers, in place of Redis's bytes if it was held as those. */
export function sketchToEdit(db: Database, key: Bulk): Sketch {
  const string = findString(db, key);
  const sketch = string?.sketch() ?? new Sketch(db.core, db.create(key, SKETCH_STRING));
  if (!string || sketch.cell === string.cell) return sketch;
  string.take(sketch);
  return string.sketch();
}

function pfadd({ db }: Frame, args: Args): number {
  const key = args[0];
  const cell = db.read(key, stringType);
  if (cell !== 0 && encodingOf(db.core, cell) === SKETCH_STRING) {
    const raised = Sketch.at(db.core, cell).addAll(args, 1);
    if (raised === 0) return 0;
    db.emit("pfadd", key, raised);
    return 1;
  }
  const string = cell === 0 ? undefined : StringValue.at(db.core, cell);
  const sketch = string ? string.sketch() : new Sketch(db.core, db.create(key, SKETCH_STRING));
  const raised = sketch.addAll(args, 1);
  if (!string) sketch.markStale();
  else if (raised === 0) return 0;
  else string.take(sketch);
  db.emit("pfadd", key, string ? raised : raised + 1);
  return 1;
}

function pfcount({ db }: Frame, keys: Args): Result {
  if (keys.length > 1) return countUnion(db.core, sketchesAt(db, keys));
  const string = findString(db, keys[0]);
  const cached = string?.cachedCount() ?? 0n;
  if (!string || cached >= 0n) return cached;
  // The count is kept in the string's header, so this read is a change, as it is in Redis.
  const count = string.recount();
  db.emit("pfcount", keys[0]);
  return count;
}

function pfmerge({ db }: Frame, keys: Args): Result {
  const [key] = keys;
  const sketches = sketchesAt(db, keys);
  const cell = db.peek(key);
  const merged = Sketch.merge(db.core, sketches, cell === 0 ? undefined : sketches[0]);
  moveValue(db.core, cell || db.add(key), merged.cell);
  db.emit("pfadd", key);
  return "OK";
}

export const hyperLogLogCommands: Command[] = [
  command("pfadd", -2, GROW | FAST, oneKey, integer, pfadd, repeatsFrom(1)),
  command("pfcount", -2, READ, allKeys, integer, pfcount, repeatsFrom(0)),
  command("pfmerge", -2, GROW | LOOKS_UP, allKeys, status, pfmerge, repeatsFrom(1)),
];
