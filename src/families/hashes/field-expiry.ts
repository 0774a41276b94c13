import type { Bulk } from "../../bytes.js";
import { type Args, type Command, command, FAST, GROW, oneKey, READ, WRITE } from "../../kernel/command.js";
import type { Frame } from "../../kernel/frame.js";
import { bulks, integer, integers, type Result } from "../../shape.js";
import type { HashValue } from "../../wasm/values/hash.js";
import { inSeconds, isRelative, permits, type TimeUnit } from "../shared/deadlines.js";
import { repeatsAfterFields } from "../shared/variadic.js";
import { fieldDeadline, parseConditionalFields, parseExtended, parseOnlyFields } from "./field-arguments.js";
import { createHash, fieldsChanged, findFields } from "./type.js";

const NO_FIELD = -2;
const NO_DEADLINE = -1;
const REFUSED = 0;
const DONE = 1;
const DELETED = 2;

/** What happens to fields: they get a deadline, lose the one they have, or go. */
type Fate = number | "persist" | "delete";

const fateOf = (frame: Frame, deadline: number): Fate => (frame.hasPassed(deadline) ? "delete" : deadline);

function applyTo(hash: HashValue, field: Bulk, fate: Fate, condition: string): number {
  if (hash.lookUp(field) === 0) return NO_FIELD;
  if (fate === "persist") return hash.deadlines?.remove(field) ? DONE : NO_DEADLINE;
  if (condition && !permits(condition, hash.deadlines?.score(field), fate === "delete" ? 0 : fate))
    return REFUSED;
  if (fate === "delete") hash.remove(field);
  else hash.setDeadline(field, fate);
  return fate === "delete" ? DELETED : DONE;
}

/** Gives an outcome for each field, and announces the change. It passes the point of no return. */
function apply(frame: Frame, key: Bulk, hash: HashValue, fields: Args, fate: Fate, condition = ""): number[] {
  const { db } = frame;
  const outcomes = fields.map((field) => applyTo(hash, field, fate, condition));
  const changed = fields.filter((_, at) => outcomes[at] >= DONE);
  if (changed.length === 0) return outcomes;
  const event = fate === "delete" ? "hdel" : fate === "persist" ? "hpersist" : "hexpire";
  fieldsChanged(db, event, key, hash, changed.length, typeof fate === "number" ? changed.length : 0);
  if (fate === "delete") frame.feedAs(["HDEL", key, ...changed]);
  else if (fate === "persist") frame.feedAs(["HPERSIST", key, "FIELDS", changed.length, ...changed]);
  else frame.feedAs(["HPEXPIREAT", key, fate, "FIELDS", changed.length, ...changed]);
  return outcomes;
}

function expireCommand(name: string, unit: TimeUnit): Command {
  function run(frame: Frame, args: Args): Result {
    const hash = findFields(frame.db, args[0], args);
    const deadline = fieldDeadline(frame, unit, args[1], name);
    const { fields, condition } = parseConditionalFields(args);
    return hash
      ? apply(frame, args[0], hash, fields, fateOf(frame, deadline), condition)
      : fields.map(() => NO_FIELD);
  }
  return command(name, -6, WRITE | FAST, oneKey, integers, run, repeatsAfterFields());
}

function ttlCommand(name: string, unit: TimeUnit): Command {
  function run({ db, engine }: Frame, args: Args): Result {
    const hash = findFields(db, args[0], args);
    return parseOnlyFields(args).map((field) => {
      if (!hash?.lookUp(field)) return NO_FIELD;
      const deadline = hash.deadlines?.score(field);
      if (deadline === undefined) return NO_DEADLINE;
      const milliseconds = isRelative(unit) ? deadline - engine.clock.now() : deadline;
      return inSeconds(unit) ? Math.ceil(milliseconds / 1000) : milliseconds;
    });
  }
  return command(name, -5, READ | FAST, oneKey, integers, run, repeatsAfterFields());
}

function hpersist(frame: Frame, args: Args): Result {
  const hash = findFields(frame.db, args[0], args);
  const fields = parseOnlyFields(args);
  return hash ? apply(frame, args[0], hash, fields, "persist") : fields.map(() => NO_FIELD);
}

function getAndApply(
  frame: Frame,
  key: Bulk,
  hash: HashValue | undefined,
  fields: Args,
  fate: Fate | undefined,
): Result {
  const values = fields.map((field) => hash?.get(field) ?? null);
  if (!hash || fate === undefined) return values;
  // A field named twice is gone the second time.
  return apply(frame, key, hash, fields, fate).map((outcome, at) =>
    outcome === NO_FIELD ? null : values[at],
  );
}

function hgetdel(frame: Frame, args: Args): Result {
  const hash = findFields(frame.db, args[0], args);
  return getAndApply(frame, args[0], hash, parseOnlyFields(args), "delete");
}

function hgetex(frame: Frame, args: Args): Result {
  const hash = findFields(frame.db, args[0], args);
  const { block, deadline, lifetime } = parseExtended(frame, args, "hgetex");
  const fate = deadline !== undefined ? fateOf(frame, deadline) : lifetime ? "persist" : undefined;
  return getAndApply(frame, args[0], hash, block, fate);
}

function hsetex(frame: Frame, args: Args): number {
  const { db } = frame;
  const [key] = args;
  const { block, deadline, lifetime, condition } = parseExtended(frame, args, "hsetex");
  const fields = block.filter((_, at) => at % 2 === 0);
  const existing = findFields(db, key, args);
  if (condition && fields.some((field) => Boolean(existing?.lookUp(field)) !== (condition === "FXX")))
    return 0;

  const fate = deadline !== undefined ? fateOf(frame, deadline) : "persist";
  if (fate === "delete") {
    db.core.prepareToStage(fields);
    // Redis sets the fields and then deletes them, which is a change even if none was there.
    if (!existing) db.notifyListeners("new", key);
    db.emit("hset", key);
    if (existing && apply(frame, key, existing, fields, fate).includes(DELETED)) return 1;
    db.emit("hdel", key);
    if (!existing) db.emit("del", key);
    frame.feedAs(["HDEL", key, ...fields]);
    return 1;
  }
  const hash = existing ?? createHash(db, key);
  for (let at = 0; at < block.length; at += 2) hash.put(block[at], block[at + 1]);
  const keepsDeadlines = lifetime === "KEEPTTL" && hash.deadlines !== undefined;
  const head = keepsDeadlines ? ["HSETEX", key, "KEEPTTL", "FIELDS", fields.length] : ["HSET", key];
  frame.feedAs([...head, ...block]);
  if (fate === "persist") {
    if (!keepsDeadlines) for (const field of fields) hash.deadlines?.remove(field);
    fieldsChanged(db, "hset", key, hash, fields.length);
  } else {
    db.emit("hset", key, 0);
    apply(frame, key, hash, fields, fate);
  }
  return 1;
}

export const fieldExpiryCommands: Command[] = [
  expireCommand("hexpire", "EX"),
  expireCommand("hpexpire", "PX"),
  expireCommand("hexpireat", "EXAT"),
  expireCommand("hpexpireat", "PXAT"),
  ttlCommand("httl", "EX"),
  ttlCommand("hpttl", "PX"),
  ttlCommand("hexpiretime", "EXAT"),
  ttlCommand("hpexpiretime", "PXAT"),
  command("hpersist", -5, WRITE | FAST, oneKey, integers, hpersist, repeatsAfterFields()),
  command("hgetdel", -5, WRITE | FAST, oneKey, bulks, hgetdel, repeatsAfterFields()),
  command("hgetex", -5, WRITE | FAST, oneKey, bulks, hgetex, repeatsAfterFields()),
  command("hsetex", -6, GROW | FAST, oneKey, integer, hsetex, repeatsAfterFields(2)),
];
