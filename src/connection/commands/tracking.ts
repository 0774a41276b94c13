import { fromBinaryString, toBinaryString } from "../../bytes.js";
import { error, syntaxError } from "../../errors.js";
import { int64, keyword, required } from "../../families/shared/arguments.js";
import { type Args, type Command, NO_SCRIPT, quoted } from "../../kernel/command.js";
import { bulk, bulks, integer, mapOf, type Result, Shaped, setOf, status } from "../../shape.js";
import type { Connection } from "../connection.js";
import { connectionCommand } from "./define.js";

/**
 * The most prefixes that one connection may have. They are limited because each pair is compared here, and every write
 * is compared with each.
 */
const MOST_PREFIXES = 1000;
const MOST_PREFIX_BYTES = 64 * 1024;

interface Options {
  readonly words: Set<string>;
  readonly prefixes: string[];
  redirect?: Connection;
}

function parseOptions({ hub }: Connection, args: Args): Options {
  const options: Options = { words: new Set(), prefixes: [] };
  for (let at = 2; at < args.length; at++) {
    const word = keyword(args[at]);
    if (word === "PREFIX") {
      options.prefixes.push(toBinaryString(required(args, ++at)));
    } else if (word === "REDIRECT") {
      const given = required(args, ++at);
      if (options.redirect) throw error("A client can only redirect to a single other client");
      const id = int64(given);
      options.redirect = [...hub.connections].find((each) => each.id === id && !each.wire.isClosing);
      if (!options.redirect) throw error("The client ID you want redirect to does not exist");
    } else if (["BCAST", "OPTIN", "OPTOUT", "NOLOOP"].includes(word)) {
      options.words.add(word);
    } else {
      throw syntaxError();
    }
  }
  return options;
}

function checkPrefixes(existing: string[], added: string[]): void {
  const all = existing.concat(added);
  if (all.length > MOST_PREFIXES || all.reduce((sum, { length }) => sum + length, 0) > MOST_PREFIX_BYTES)
    throw error(
      `a client may have at most ${MOST_PREFIXES} prefixes, of ${MOST_PREFIX_BYTES} bytes together`,
    );
  const shown = (prefix: string): string => quoted(fromBinaryString(prefix));
  function check(prefix: string, others: string[], kind: string): void {
    const other = others.find((each) => each.startsWith(prefix) || prefix.startsWith(each));
    if (other === undefined) return;
    throw error(
      `Prefix '${shown(prefix)}' overlaps with ${kind} prefix '${shown(other)}'. Prefixes for a single client must not overlap.`,
    );
  }
  for (const [at, prefix] of added.entries()) {
    check(prefix, existing, "an existing");
    check(prefix, added.slice(at + 1), "another provided");
  }
}

const cannotSwitch = (what: string) =>
  error(
    `You can't switch ${what} before disabling tracking for this client, and then re-enabling it with a different mode.`,
  );

function turnOn(connection: Connection, { words, prefixes, redirect }: Options): void {
  const { tracker: old, hub } = connection;
  const isBroadcast = words.has("BCAST");
  const mode = words.has("OPTIN") ? "optin" : words.has("OPTOUT") ? "optout" : undefined;
  if (!isBroadcast && prefixes.length > 0) throw error("PREFIX option requires BCAST mode to be enabled");
  if (old && old.isBroadcast !== isBroadcast) throw cannotSwitch("BCAST mode on/off");
  if (isBroadcast && mode) throw error("OPTIN and OPTOUT are not compatible with BCAST");
  if (words.has("OPTIN") && words.has("OPTOUT"))
    throw error("You can't specify both OPTIN mode and OPTOUT mode");
  if (mode && old?.mode && mode !== old.mode) throw cannotSwitch("OPTIN/OPTOUT mode");
  checkPrefixes([...(old?.prefixes ?? [])].sort(), prefixes);
  const tracker = hub.tracking.start(
    connection,
    isBroadcast,
    isBroadcast && prefixes.length === 0 ? [""] : prefixes,
  );
  tracker.mode = mode;
  tracker.skipsOwnWrites = words.has("NOLOOP");
  tracker.redirect = redirect;
  tracker.isRedirectBroken = false;
}

function tracking(connection: Connection, args: Args): Result {
  const options = parseOptions(connection, args);
  const state = keyword(args[1]);
  if (state === "ON") turnOn(connection, options);
  else if (state === "OFF") connection.hub.tracking.stop(connection);
  else throw syntaxError();
  return "OK";
}

function caching({ tracker }: Connection, args: Args): Result {
  if (!tracker) {
    throw error(
      "CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or OPTOUT mode enabled",
    );
  }
  const answer = keyword(args[1]);
  if (answer !== "YES" && answer !== "NO") throw syntaxError();
  const mode = answer === "YES" ? "OPTIN" : "OPTOUT";
  if (tracker.mode !== mode.toLowerCase())
    throw error(`CLIENT CACHING ${answer} is only valid when tracking is enabled in ${mode} mode.`);
  tracker.isException = true;
  return "OK";
}

const redirectOf = ({ tracker }: Connection): number => tracker?.redirectId ?? -1;

function describe(connection: Connection): Result {
  const { tracker } = connection;
  const flags = [
    tracker ? "on" : "off",
    tracker?.isBroadcast && "bcast",
    tracker?.mode,
    tracker?.mode && tracker.isException && (tracker.mode === "optin" ? "caching-yes" : "caching-no"),
    tracker?.skipsOwnWrites && "noloop",
    tracker?.isRedirectBroken && "broken_redirect",
  ];
  return Object.entries({
    flags: new Shaped(
      setOf(bulk),
      flags.flatMap((flag) => flag || []),
    ),
    redirect: new Shaped(integer, redirectOf(connection)),
    prefixes: new Shaped(bulks, [...(tracker?.prefixes ?? [])].sort().map(fromBinaryString)),
  }).flat();
}

export const trackingSubcommands: [Command, string][] = [
  [
    connectionCommand("client|tracking", -3, NO_SCRIPT, status, tracking),
    "TRACKING ON|OFF [REDIRECT <id>] [BCAST] [PREFIX <prefix> ...] [OPTIN|OPTOUT] [NOLOOP]: tells of changes to cached keys.",
  ],
  [
    connectionCommand("client|caching", 3, NO_SCRIPT, status, caching),
    "CACHING YES|NO: whether to track the next command, under OPTIN or OPTOUT.",
  ],
  [
    connectionCommand("client|getredir", 2, NO_SCRIPT, integer, redirectOf),
    "GETREDIR: the connection that is told in this one's place.",
  ],
  [
    connectionCommand("client|trackinginfo", 2, NO_SCRIPT, mapOf(bulk, bulk), describe),
    "TRACKINGINFO: describes its tracking.",
  ],
];
