import { detach } from "../../bytes.js";
import { syntaxError, wrongArity } from "../../errors.js";
import {
  type Args,
  type Command,
  command,
  FAST,
  noKeys,
  READ,
  STATEFUL,
  WRITE,
} from "../../kernel/command.js";
import type { Database } from "../../kernel/database.js";
import type { Frame } from "../../kernel/frame.js";
import { bulk, bulks, integer, type Result, Shaped, status } from "../../shape.js";
import { either, int32 } from "../shared/arguments.js";
import { databaseAt } from "../shared/databases.js";

/** The keys are gone at once either way. ASYNC frees their memory in steps. */
function flush(frame: Frame, databases: readonly Database[], args: Args): Result {
  if (args.length > 1) throw syntaxError();
  const inSteps = args.length === 1 && either(args[0], "ASYNC", "SYNC");
  for (const database of databases) database.clear(inSteps);
  // The log and replicas get the command even if there was no key here to delete.
  frame.changes ||= 1;
  return "OK";
}

export const databaseCommands: Command[] = [
  command("ping", -1, FAST, noKeys, status, (_, args) => {
    if (args.length > 1) throw wrongArity("ping");
    return args.length === 0 ? "PONG" : new Shaped(bulk, detach(args[0]));
  }),
  command("echo", 2, FAST, noKeys, bulk, (_, [message]) => detach(message)),
  command("time", 1, FAST, noKeys, bulks, ({ engine }) => {
    const now = engine.clock.now();
    return [Math.floor(now / 1000), (now % 1000) * 1000];
  }),
  command("select", 2, STATEFUL | FAST, noKeys, status, (frame, [number]) => {
    frame.session.db = databaseAt(frame, number);
    return "OK";
  }),
  command("swapdb", 3, WRITE | FAST, noKeys, status, (frame, args) => {
    const numbers = [int32(args[0], "invalid first DB index"), int32(args[1], "invalid second DB index")];
    const [first, second] = numbers.map((number) => databaseAt(frame, number));
    first.swapWith(second);
    return "OK";
  }),
  command("dbsize", 1, READ | FAST, noKeys, integer, ({ db, engine }) => {
    engine.expiry.sweep(Infinity);
    return db.keyspace.size;
  }),
  command("flushdb", -1, WRITE, noKeys, status, (frame, args) => flush(frame, [frame.db], args)),
  command("flushall", -1, WRITE, noKeys, status, (frame, args) => flush(frame, frame.engine.databases, args)),
];
