import { error } from "../../errors.js";
import {
  type Args,
  type Command,
  command,
  FAST,
  oneKey,
  quotedLast,
  READ,
  WRITE,
} from "../../kernel/command.js";
import { normalized } from "../../numbers/int64.js";
import { integer } from "../../shape.js";
import { int64, keyword } from "../shared/arguments.js";
import {
  CONDITIONS,
  expireKey,
  inSeconds,
  isRelative,
  permits,
  persistKey,
  type TimeUnit,
  toDeadline,
} from "../shared/deadlines.js";

function parseConditions(args: Args): string[] {
  const conditions = args.slice(2).map((arg) => {
    if (!CONDITIONS.includes(keyword(arg))) throw error(`Unsupported option ${quotedLast(arg, Infinity)}`);
    return keyword(arg);
  });
  if (conditions.includes("NX") && conditions.some((condition) => condition !== "NX")) {
    throw error("NX and XX, GT or LT options at the same time are not compatible");
  }
  if (conditions.includes("GT") && conditions.includes("LT")) {
    throw error("GT and LT options at the same time are not compatible");
  }
  return conditions;
}

function expireCommand(name: string, unit: TimeUnit): Command {
  return command(name, -3, WRITE | FAST, oneKey, integer, (frame, args) => {
    const { db } = frame;
    const conditions = parseConditions(args);
    const deadline = toDeadline(frame, unit, int64(args[1]), name);
    const cell = db.find(args[0]);
    if (cell === 0 || !conditions.every((condition) => permits(condition, db.deadline(cell), deadline)))
      return 0;
    expireKey(frame, args[0], cell, deadline);
    return 1;
  });
}

function ttlCommand(name: string, unit: TimeUnit): Command {
  return command(name, 2, READ | FAST, oneKey, integer, ({ db, engine }, args) => {
    const cell = db.inspect(args[0]);
    if (cell === 0) return -2;
    const deadline = db.deadline(cell);
    if (deadline === undefined) return -1;
    const milliseconds = BigInt(deadline) - BigInt(isRelative(unit) ? engine.clock.now() : 0);
    return normalized(inSeconds(unit) ? (milliseconds + 500n) / 1000n : milliseconds);
  });
}

export const expiryCommands: Command[] = [
  expireCommand("expire", "EX"),
  expireCommand("pexpire", "PX"),
  expireCommand("expireat", "EXAT"),
  expireCommand("pexpireat", "PXAT"),
  ttlCommand("ttl", "EX"),
  ttlCommand("pttl", "PX"),
  ttlCommand("expiretime", "EXAT"),
  ttlCommand("pexpiretime", "PXAT"),
  command("persist", 2, WRITE | FAST, oneKey, integer, (frame, [key]) => {
    const cell = frame.db.find(key);
    return cell === 0 ? 0 : persistKey(frame, key, cell);
  }),
];
