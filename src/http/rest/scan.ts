// Upstash's SCAN, which has an option that Redis lacks: with WITHTYPE, each key is followed by its type.

import type { Bulk } from "../../bytes.js";
import { keyword } from "../../families/shared/arguments.js";
import { type Command, command } from "../../kernel/command.js";

export function scanWithType({ name, arity, flags, keys, reply, run }: Command): Command {
  return command(name, arity, flags, keys, reply, (frame, args) => {
    const rest = [args[0]];
    // Every other option has a value, which may itself be the word WITHTYPE.
    for (let at = 1; at < args.length; at++) {
      if (keyword(args[at]) !== "WITHTYPE") rest.push(...args.slice(at, ++at + 1));
    }
    if (rest.length === args.length) return run(frame, args);
    const { db } = frame;
    const [cursor, found] = run(frame, rest) as [number, Bulk[]];
    return [cursor, found.flatMap((key) => [key, db.typeOf(db.peek(key)).name])];
  });
}
