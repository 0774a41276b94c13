import { type Bulk, fromBinaryString, toBinaryString, toBytes } from "../../bytes.js";
import { error, tooManyArguments } from "../../errors.js";
import {
  type Args,
  type Command,
  command,
  GROW,
  type Handler,
  NO_SCRIPT,
  noKeys,
  quoted,
  quotedLast,
  WRITE,
} from "../../kernel/command.js";
import type { Frame } from "../../kernel/frame.js";
import { globMatcher } from "../../kernel/glob.js";
import { MAX_LIBRARIES, MAX_LIBRARY_BYTES, MAX_SCRIPT_BYTES } from "../../limits.js";
import { binary, bulk, bulks, integer, mapOf, type Result, Shaped, setOf, status } from "../../shape.js";
import { readCodePayload, writeCodePayload } from "../../snapshot/payload.js";
import { keyword } from "../shared/arguments.js";
import { container } from "../shared/container.js";
import { isFlushMode, nothingToKill, runners } from "./eval.js";
import { type Library, loadLibrary } from "./library.js";
import { execute, keyCount, sourceOf } from "./running.js";
import { stateOf } from "./state.js";

const FIELDS = mapOf(bulk, bulk);

const fields = (values: Record<string, Result>): Shaped => new Shaped(FIELDS, Object.entries(values).flat());
const librariesOf = ({ engine }: Frame): readonly Library[] => stateOf(engine).libraries.all;
const nameIn = (arg: Bulk): string =>
  typeof arg !== "number" && arg.length > MAX_SCRIPT_BYTES ? "" : toBinaryString(arg);

function callFunction(frame: Frame, args: Args, isReadOnly: boolean): Result {
  const { libraries, limits } = stateOf(frame.engine);
  const found = libraries.functions.get(nameIn(args[0]).toLowerCase());
  if (!found) throw error("Function not found");
  const count = keyCount(args, () => error("Bad number of keys provided"));
  return execute(frame, found, args, count, isReadOnly, limits);
}

function checkRoom({ isReplaying }: Frame, sources: readonly Bulk[]): void {
  const bytes = sources.reduce<number>(
    (total, source) => total + (typeof source === "number" ? 0 : source.length),
    0,
  );
  if (isReplaying || (sources.length <= MAX_LIBRARIES && bytes <= MAX_LIBRARY_BYTES)) return;
  throw error(
    `there may be at most ${MAX_LIBRARIES} function libraries, of ${MAX_LIBRARY_BYTES} bytes together`,
  );
}

/** Makes these the libraries, and tells the feed. */
function change(frame: Frame, args: Args, libraries: readonly Library[]): "OK" {
  stateOf(frame.engine).libraries.replaceAll(libraries);
  frame.changes++;
  frame.feedAs(["FUNCTION", ...args]);
  return "OK";
}

function add(
  frame: Frame,
  args: Args,
  kept: readonly Library[],
  added: readonly Library[],
  replaces: boolean,
): "OK" {
  const names = new Set(replaces ? added.map(({ name }) => name) : []);
  const libraries = [...kept.filter(({ name }) => !names.has(name)), ...added];
  checkRoom(
    frame,
    libraries.map(({ source }) => source),
  );
  return change(frame, args, libraries);
}

const load: Handler = (frame, args) => {
  const options = args.slice(1, -1);
  const unknown = options.find((option) => keyword(option) !== "REPLACE");
  if (unknown !== undefined) throw error(`Unknown option given: ${quotedLast(unknown)}`);
  const kept = librariesOf(frame);
  const library = loadLibrary(sourceOf(args[args.length - 1]), (name) => {
    if (options.length === 0 && kept.some((each) => each.name === name))
      throw error(`Library '${name}' already exists`);
  });
  add(frame, args, kept, [library], true);
  return library.name;
};

const restore: Handler = (frame, args) => {
  if (args.length > 3) throw tooManyArguments("function", quoted(args[0]));
  const policy = keyword(args[2] ?? "APPEND");
  if (!["APPEND", "REPLACE", "FLUSH"].includes(policy)) {
    throw error("Wrong restore policy given, value should be either FLUSH, APPEND or REPLACE.");
  }
  const sources = readCodePayload(toBytes(args[1]));
  checkRoom(frame, sources);
  const added = sources.map((source) => loadLibrary(sourceOf(source)));
  return add(frame, args, policy === "FLUSH" ? [] : librariesOf(frame), added, policy === "REPLACE");
};

const remove: Handler = (frame, args) => {
  const doomed = nameIn(args[1]);
  const kept = librariesOf(frame).filter(({ name }) => name !== doomed);
  if (kept.length === librariesOf(frame).length) throw error("Library not found");
  return change(frame, args, kept);
};

const flush: Handler = (frame, args) => {
  if (args.length > 2) throw tooManyArguments("function", quoted(args[0]));
  if (!isFlushMode(args[1])) throw error("FUNCTION FLUSH only supports SYNC|ASYNC option");
  return change(frame, args, []);
};

const list: Handler = (frame, args) => {
  let withCode = false;
  let matches: ((name: Bulk) => boolean) | undefined;
  for (let at = 1; at < args.length; at++) {
    const option = keyword(args[at]);
    if (option === "WITHCODE" && !withCode) withCode = true;
    else if (option !== "LIBRARYNAME" || matches) throw error(`Unknown argument ${quotedLast(args[at])}`);
    else if (++at < args.length) matches = globMatcher(args[at], true);
    else throw error("library name argument was not given");
  }
  const describe = ({ name, description, flags }: Library["functions"][number]): Result =>
    fields({
      name,
      description: description === undefined ? null : fromBinaryString(description),
      flags: new Shaped(setOf(status), [...flags]),
    });
  return librariesOf(frame)
    .filter(({ name }) => matches?.(name) ?? true)
    .map(({ name, functions, source }) =>
      fields({
        library_name: name,
        engine: "LUA",
        functions: new Shaped(bulks, functions.map(describe)),
        ...(withCode && { library_code: fromBinaryString(source) }),
      }),
    );
};

const stats: Handler = ({ engine }) => {
  const { all, functions } = stateOf(engine).libraries;
  const LUA = fields({
    libraries_count: new Shaped(integer, all.length),
    functions_count: new Shaped(integer, functions.size),
  });
  return fields({ running_script: null, engines: fields({ LUA }) });
};

const dump: Handler = ({ engine }) => writeCodePayload(stateOf(engine).libraries.sources);

const subcommand = (
  name: string,
  arity: number,
  flags: number,
  reply: Command["reply"],
  run: Handler,
): Command => command(`function|${name}`, arity, flags | NO_SCRIPT, noKeys, reply, run);

export const functionCommands: Command[] = [
  ...runners("fcall", callFunction),
  container("function", [
    [subcommand("load", -3, GROW, bulk, load), "LOAD [REPLACE] <code>: adds a library."],
    [subcommand("delete", 3, WRITE, status, remove), "DELETE <library>: removes it."],
    [subcommand("flush", -2, WRITE, status, flush), "FLUSH [ASYNC|SYNC]: removes them all."],
    [subcommand("list", -2, 0, bulks, list), "LIST [LIBRARYNAME <pattern>] [WITHCODE]: describes them."],
    [subcommand("stats", 2, 0, FIELDS, stats), "STATS: counts them."],
    [subcommand("dump", 2, 0, binary, dump), "DUMP: gives them as a payload."],
    [
      subcommand("restore", -3, GROW, status, restore),
      "RESTORE <payload> [APPEND|REPLACE|FLUSH]: loads one.",
    ],
    [subcommand("kill", 2, 0, status, nothingToKill), "KILL: always NOTBUSY."],
  ]),
];
