// Formats commands as MONITOR and SLOWLOG show them.

import { type Bulk, toBinaryString, toBytes } from "../bytes.js";
import { keyword } from "../families/shared/arguments.js";
import type { Args, Command } from "../kernel/command.js";

const SECRET_SETTINGS = ["MASTERAUTH", "MASTERUSER", "REQUIREPASS"];

function isSecret({ name }: Command, args: Args, at: number): boolean {
  if (name === "hello") return [args[at - 1], args[at - 2]].some((arg) => keyword(arg) === "AUTH");
  return name === "auth" || (name === "config|set" && SECRET_SETTINGS.includes(keyword(args[at - 1])));
}

function shortened(arg: Bulk, mostBytes: number): string {
  const bytes = toBytes(arg);
  const more = bytes.length - mostBytes;
  return toBinaryString(bytes.subarray(0, mostBytes)) + (more > 0 ? `... (${more} more bytes)` : "");
}

/**
 * Returns a command's name and arguments as binary strings, with passwords hidden and with their number and length cut
 * short.
 */
export function shownParts(
  name: Bulk,
  command: Command,
  args: Args,
  mostParts: number,
  mostBytes: number,
): string[] {
  const kept = args.length < mostParts ? args : args.slice(0, mostParts - 2);
  const parts = kept.map((arg, at) =>
    isSecret(command, args, at) ? "(redacted)" : shortened(arg, mostBytes),
  );
  if (kept !== args) parts.push(`... (${args.length - kept.length} more arguments)`);
  return [toBinaryString(name), ...parts];
}
