import { toBytes } from "../../bytes.js";
import { error, syntaxError } from "../../errors.js";
import { type Args, type Command, command, GROW, oneKey, READ } from "../../kernel/command.js";
import type { Frame } from "../../kernel/frame.js";
import { addInt64 } from "../../numbers/int64.js";
import { ReplyError } from "../../reply-error.js";
import { binary, type Result, status } from "../../shape.js";
import { readPayload, writePayload } from "../../snapshot/payload.js";
import { int64, keyword } from "../shared/arguments.js";

interface RestoreOptions {
  replaces?: boolean;
  isAbsolute?: boolean;
  idleSeconds?: number;
  frequency?: number;
}

function dump({ db, replyRoom }: Frame, [key]: Args): Result {
  const cell = db.find(key);
  return cell === 0 ? null : writePayload(db.engine, cell, replyRoom);
}

function parseRestoreOptions(args: Args): RestoreOptions {
  const options: RestoreOptions = {};
  for (let index = 3; index < args.length; index++) {
    const option = keyword(args[index]);
    const hasValue = index + 1 < args.length;
    if (option === "REPLACE") {
      options.replaces = true;
    } else if (option === "ABSTTL") {
      options.isAbsolute = true;
    } else if (option === "IDLETIME" && hasValue && options.frequency === undefined) {
      options.idleSeconds = Number(int64(args[++index]));
      if (options.idleSeconds < 0) throw error("Invalid IDLETIME value, must be >= 0");
    } else if (option === "FREQ" && hasValue && options.idleSeconds === undefined) {
      options.frequency = Number(int64(args[++index]));
      if (options.frequency < 0 || options.frequency > 255)
        throw error("Invalid FREQ value, must be >= 0 and <= 255");
    } else {
      throw syntaxError();
    }
  }
  return options;
}

function restore(frame: Frame, args: Args): Result {
  const { db, engine } = frame;
  const [key, ttlArgument, payload] = args;
  const { replaces, isAbsolute, idleSeconds, frequency } = parseRestoreOptions(args);
  if (!replaces && db.peek(key) !== 0) throw new ReplyError("BUSYKEY Target key name already exists.");
  const ttl = int64(ttlArgument);
  if (ttl < 0) throw error("Invalid TTL value, must be >= 0");
  const draft = readPayload(db.engine, toBytes(payload));

  // In Redis, a sum that overflows wraps round into the past.
  const deadline = ttl === 0 ? undefined : isAbsolute ? ttl : (addInt64(ttl, engine.clock.now()) ?? 0);
  if (deadline !== undefined && frame.hasPassed(deadline)) {
    if (db.delete(key)) frame.feedAs(["DEL", key]);
    return "OK";
  }
  if (engine.feed.isActive) {
    // Written afresh, since whoever reads the feed may not know the version that this payload has.
    frame.feedAs([
      "RESTORE",
      key,
      String(deadline ?? 0),
      writePayload(db.engine, draft.cell),
      "REPLACE",
      "ABSTTL",
    ]);
  }
  const cell = db.install("restore", key, draft.cell, deadline);
  engine.eviction.initialize(cell);
  engine.eviction.recall(cell, idleSeconds, frequency);
  return "OK";
}

export const dumpCommands: Command[] = [
  command("dump", 2, READ, oneKey, binary, dump),
  command("restore", -4, GROW, oneKey, status, restore, {
    // If the payload is of a type that we skip, the old value is gone all the same.
    beforeFollowing: ({ db }, [key]) => db.drop("del", key),
  }),
];
