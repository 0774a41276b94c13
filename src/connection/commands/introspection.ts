// COMMAND, answered from the records that run the commands.

import { type Bulk, toBinaryString } from "../../bytes.js";
import { error, syntaxError } from "../../errors.js";
import { keyword } from "../../families/shared/arguments.js";
import { container } from "../../families/shared/container.js";
import {
  type Args,
  type Command,
  type CommandTable,
  checkArity,
  FAST,
  GROW,
  keysOf,
  NO_SCRIPT,
  READ,
  WRITE,
} from "../../kernel/command.js";
import { globMatcher } from "../../kernel/glob.js";
import { ReplyError } from "../../reply-error.js";
import { bulk, bulks, integer, mapOf, type Result, Shaped, setOf, status, tuple } from "../../shape.js";
import type { Connection } from "../connection.js";
import { BEFORE_AUTH, connectionCommand, NOT_IN_MULTI } from "./define.js";
import { type Parameter, parseSyntax } from "./syntax.js";
import { usageOf } from "./usage.js";

const words = setOf(status);
const fields = mapOf(bulk, bulk);
const ENTRY = tuple(bulk, integer, words, integer, integer, integer, words, setOf(bulk), setOf(bulk), bulks);

const record = (values: Record<string, Result>): Shaped => new Shaped(fields, Object.entries(values).flat());
const whole = (value: number): Shaped => new Shaped(integer, value);
const subcommandsOf = ({ subcommands }: Command): Command[] => [...(subcommands?.values() ?? [])];
const namesOf = (truths: Record<string, unknown>): string[] =>
  Object.keys(truths).filter((name) => truths[name]);

function findByFullName(table: CommandTable, name: Bulk): Command | undefined {
  const [parent, child, ...rest] = toBinaryString(name).toLowerCase().split("|", 3);
  if (rest.length > 0) return undefined;
  return child === undefined ? table.find(parent) : table.find(parent)?.subcommands?.get(child);
}

/**
 * Describes where a command's keys are. If that depends on the arguments, the type "unknown" tells a client to ask
 * GETKEYS.
 */
function keySpecs({ keys: { first, last, step, find }, flags }: Command): Result[] {
  if (first === 0 && !find) return [];
  const unknown = record({ type: "unknown", spec: record({}) });
  const range = { lastkey: whole(last < 0 ? last : last - first), keystep: whole(step), limit: whole(0) };
  return [
    record({
      flags: new Shaped(words, [flags & WRITE ? "RW" : "RO"]),
      begin_search: find ? unknown : record({ type: "index", spec: record({ index: whole(first) }) }),
      find_keys: find ? unknown : record({ type: "range", spec: record(range) }),
    }),
  ];
}

function entry(command: Command): Result {
  const { name, arity, flags, keys, blocking } = command;
  const traits = namesOf({
    write: flags & WRITE,
    readonly: flags & READ,
    denyoom: (flags & GROW) === GROW,
    noscript: flags & NO_SCRIPT,
    blocking,
    fast: flags & FAST,
    no_auth: flags & BEFORE_AUTH,
    no_multi: flags & NOT_IN_MULTI,
    movablekeys: keys.find,
  });
  const categories = namesOf({
    "@read": flags & READ,
    "@write": flags & WRITE,
    [flags & FAST ? "@fast" : "@slow"]: true,
    "@blocking": blocking,
  });
  const rest = [categories, [], keySpecs(command), subcommandsOf(command).map(entry)];
  return new Shaped(ENTRY, [name, arity, traits, keys.first, keys.last, keys.step, ...rest]);
}

function parameter({ name, type, token, isOptional, isRepeated, parts }: Parameter): Result {
  const flags = namesOf({ optional: isOptional, multiple: isRepeated, multiple_token: isRepeated && token });
  return record({
    name,
    type,
    ...(type === "key" && { key_spec_index: whole(0) }),
    ...(token && { token }),
    ...(flags.length > 0 && { flags: new Shaped(words, flags) }),
    ...(parts && { arguments: new Shaped(bulks, parts.map(parameter)) }),
  });
}

function docs(commands: readonly Command[]): Result[] {
  return commands.flatMap((command) => {
    const { name, subcommands } = command;
    const { summary = "", group = "generic", syntax = "" } = usageOf(name) ?? {};
    const parameters = syntax && { arguments: new Shaped(bulks, parseSyntax(syntax).map(parameter)) };
    const children = subcommands && { subcommands: new Shaped(fields, docs(subcommandsOf(command))) };
    return [name, record({ summary, group, ...parameters, ...children })];
  });
}

function chosen({ table }: Connection, args: Args): (Command | undefined)[] {
  return args.length <= 1 ? table.commands : args.slice(1).map((name) => findByFullName(table, name));
}

function info(connection: Connection, args: Args): Result {
  const commands = chosen(connection, args);
  // Build each entry only once, since a name may be repeated any number of times and an entry is far larger than its
  // name.
  const entries = new Map([...new Set(commands)].map((command) => [command, command && entry(command)]));
  return commands.map((command) => entries.get(command) ?? null);
}

const chosenDocs = (connection: Connection, args: Args): Result =>
  docs([...new Set(chosen(connection, args))].filter((command) => command !== undefined));

function list({ table }: Connection, args: Args): Result {
  const names = table.commands
    .flatMap((command) => [command, ...subcommandsOf(command)])
    .map(({ name }) => name);
  if (args.length === 1) return names;
  if (args.length !== 4 || keyword(args[1]) !== "FILTERBY" || keyword(args[2]) !== "PATTERN")
    throw syntaxError();
  return names.filter(globMatcher(args[3], true));
}

/** Runs one step of GETKEYS, and replaces any error reply from it with `message`. */
function orElse<T>(message: string, step: () => T): T {
  try {
    return step();
  } catch (thrown) {
    throw thrown instanceof ReplyError ? error(message) : thrown;
  }
}

function getKeys({ table }: Connection, [, name, ...args]: Args): Result {
  const parent = table.find(name);
  const command =
    parent?.subcommands && args.length > 0 ? parent.subcommands.get(keyword(args[0]).toLowerCase()) : parent;
  if (!command) throw error("Invalid command specified");
  if (command.keys.first === 0 && !command.keys.find) throw error("The command has no key arguments");
  orElse("Invalid number of arguments specified for command", () => checkArity(command, args.length));
  const keys = orElse("Invalid arguments specified for command", () => keysOf(command, args));
  if (keys.length === 0 && !command.keys.areOptional) throw error("Invalid arguments specified for command");
  return keys;
}

export const commandCommand: Command = {
  ...container("command", [
    [
      connectionCommand("command|count", 2, 0, integer, ({ table }) => table.commands.length),
      "COUNT: how many commands there are.",
    ],
    [connectionCommand("command|info", -2, 0, bulks, info), "INFO [<name> ...]: arity, flags and keys."],
    [
      connectionCommand("command|docs", -2, 0, fields, chosenDocs),
      "DOCS [<name> ...]: arguments and a summary.",
    ],
    [
      connectionCommand("command|list", -2, 0, bulks, list),
      "LIST [FILTERBY PATTERN <pattern>]: their names.",
    ],
    [connectionCommand("command|getkeys", -3, 0, bulks, getKeys), "GETKEYS <command> [<arg> ...]: its keys."],
  ]),
  arity: -1,
  reply: bulks,
  run: ({ session }) => session.table.commands.map(entry),
};
