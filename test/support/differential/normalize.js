// Removes from a reply what Redis leaves unspecified, and nothing else: the order of unordered
// collections, random picks, where a cursor stops, the clock, and how a sparse sketch is spelled.

import { FIXED_DEADLINE } from "../random/draws.js";

const WHOLE_SCAN = 100_000;
const CLOCK_SLACK_SECONDS = 120;

/** A reading that two machines take at slightly different moments. */
class Roughly {
  constructor(value, slack) {
    this.value = value;
    this.slack = slack;
  }
}

export function isSame(left, right) {
  if (left instanceof Roughly && right instanceof Roughly)
    return Math.abs(left.value - right.value) <= left.slack;
  if (!Array.isArray(left) || !Array.isArray(right)) return left === right;
  return left.length === right.length && left.every((item, index) => isSame(item, right[index]));
}

function sorted([type, ...items], width = 1) {
  if (width === 1) return [type].concat(items.sort());
  const pairs = Array.from({ length: items.length / 2 }, (_, at) => [items[2 * at], items[2 * at + 1]]);
  return [type].concat(pairs.sort(([left], [right]) => (left < right ? -1 : 1)));
}

const typesOnly = (reply) =>
  Array.isArray(reply) ? reply.map(typesOnly) : reply.startsWith("_") ? reply : reply[0];

const unordered = (reply) => (Array.isArray(reply) ? sorted(reply) : reply);

const scan = (cursorAt, widthOf) => (reply, command) => {
  const count = Number(command[command.lastIndexOf("COUNT") + 1]);
  const [type, cursor, items] = reply;
  if (String(command[cursorAt]) === "0" && count >= WHOLE_SCAN && count < 2 ** 32) {
    return [type, cursor, sorted(items, widthOf(command))];
  }
  return [type, cursor[0], items[0]];
};

/** Redis keeps the sign of a zero score in one of its encodings and drops it in the other. */
const withUnsignedZeros = (reply) =>
  Array.isArray(reply) ? reply.map(withUnsignedZeros) : reply.replace(/^([,$])-(?=0$)/, "$1");

/** Redis's ZSCAN spells a score with the fewest digits or with 17, depending on the encoding. */
function withScoresAsNumbers([type, cursor, items]) {
  const respelled = (text) => (text.endsWith("inf") ? text : `$${Number(text.slice(1))}`);
  return [type, cursor, items.map((item, at) => (at > 0 && at % 2 === 0 ? respelled(item) : item))];
}

/** `isExact` tells the readings that do not depend on the clock. */
const times = (unitsASecond, isExact) =>
  function normalizeTimes(reply) {
    if (Array.isArray(reply)) return reply.map(normalizeTimes);
    const time = Number(reply.slice(1));
    if (reply[0] !== ":" || time < 0 || isExact(time / unitsASecond)) return reply;
    return new Roughly(time, CLOCK_SLACK_SECONDS * unitsASecond);
  };
const lifetimes = (unitsASecond) => times(unitsASecond, () => false);
const deadlines = (unitsASecond) => times(unitsASecond, (seconds) => seconds >= FIXED_DEADLINE);

/** A HyperLogLog's cached count and registers, whichever form holds them. */
function sketch(reply) {
  if (!reply.startsWith("$HYLL") || reply.length < 17) return reply;
  const body = Buffer.from(reply.slice(17), "latin1");
  const registers = Buffer.alloc(16384);
  let filled = 0;
  if (reply[5] === "\0" && body.length === 12288) {
    for (; filled < 16384; filled++) {
      const bit = 6 * filled;
      registers[filled] = ((body[bit >> 3] | (body[(bit >> 3) + 1] << 8)) >> (bit & 7)) & 63;
    }
  } else if (reply[5] === "\x01") {
    for (let at = 0; at < body.length; at++) {
      const code = body[at];
      if (code & 128)
        for (let left = code & 3; left >= 0; left--) registers[filled++] = ((code >> 2) & 31) + 1;
      else filled += 1 + (code & 64 ? ((code & 63) << 8) + body[++at] : code);
    }
  }
  return filled === 16384 ? ["sketch", reply.slice(9, 17), registers.toString("latin1")] : reply;
}

/** An unsorted set comes in its own order. Under ALPHA, so do equal weights and text that ties up to a NUL. */
export function hasUnspecifiedSort(command) {
  if (!command[0].startsWith("SORT")) return false;
  const [isStored, isAlphabetic] = ["STORE", "ALPHA"].map((word) => command.includes(word));
  const isUnsorted = command.some((arg, at) => command[at - 1] === "BY" && !String(arg).includes("*"));
  return isUnsorted ? !isStored : isAlphabetic && (!isStored || command.includes("BY"));
}

const sort = (reply, command) =>
  !hasUnspecifiedSort(command) ? reply : command.includes("LIMIT") ? reply.length : unordered(reply);

/** Times are never far from now or from 1970, and the shape of Redis's own tree is its own. */
function streamInfo(reply) {
  if (!Array.isArray(reply)) return /^:\d{13}$/.test(reply) ? lifetimes(1000)(reply) : reply;
  return reply.map((item, at) => {
    if (reply[at - 1] === "$radix-tree-nodes") return item[0];
    // Redis also counts a producer whose XADD found no ID left, so the recorded cases hold this figure.
    if (reply[at - 1] === "$pids-tracked") return item[0];
    return ["$idle", "$inactive"].includes(reply[at - 1]) ? lifetimes(1000)(item) : streamInfo(item);
  });
}

/** The third of a pending or claimed entry's four parts is how long it has been idle. */
function idleTimes(reply) {
  if (!Array.isArray(reply)) return reply;
  const isEntry = reply.length === 5 && reply[3][0] === ":";
  return isEntry ? reply.with(3, lifetimes(1000)(reply[3])) : reply.map(idleTimes);
}

/** With COUNT, Redis gives places at one distance in any order. Distances, where there are any, must be in the same. */
function places(reply, command) {
  if (!Array.isArray(reply) || !command.includes("COUNT")) return reply;
  return [command.includes("WITHDIST") ? reply.slice(1).map((place) => place[2]) : [], sorted(reply)];
}

const rules = Object.entries({
  "GEOSEARCH GEORADIUS GEORADIUS_RO GEORADIUSBYMEMBER GEORADIUSBYMEMBER_RO": places,
  "SMEMBERS SINTER SUNION SDIFF HKEYS HVALS KEYS": unordered,
  HGETALL: (reply) => sorted(reply, 2),
  "SPOP SRANDMEMBER ZRANDMEMBER HRANDFIELD RANDOMKEY TIME": typesOnly,
  // Encodings, reference counts and the help text are each server's own.
  OBJECT: (reply) => typesOnly(Array.isArray(reply) ? reply.slice(0, 2) : reply),
  SCAN: scan(1, () => 1),
  SSCAN: scan(2, () => 1),
  ZSCAN: (reply, command) => scan(2, () => 2)(withScoresAsNumbers(reply), command),
  HSCAN: scan(2, (command) => (command.includes("NOVALUES") ? 1 : 2)),
  "TTL HTTL": lifetimes(1),
  "PTTL HPTTL": lifetimes(1000),
  "EXPIRETIME HEXPIRETIME": deadlines(1),
  "PEXPIRETIME HPEXPIRETIME": deadlines(1000),
  XINFO: streamInfo,
  "XPENDING XREADGROUP": idleTimes,
  GET: sketch,
  "SORT SORT_RO": sort,
});
const ruleOf = new Map(rules.flatMap(([names, rule]) => names.split(" ").map((name) => [name, rule])));

export function normalize(reply, command) {
  // Redis spells the command's name as it was sent.
  if (command[0].startsWith("GEOSEARCH") && reply[0] === "-")
    return reply.replace(/\w+$/, (name) => name.toUpperCase());
  // A JS error's message is text, so it cannot quote an argument that is not UTF-8.
  if (reply[0] === "-") return Buffer.from(reply, "latin1").toString();
  const rule = ruleOf.get(command[0]);
  if (!rule && /^B?Z/.test(command[0])) return withUnsignedZeros(reply);
  return !rule || reply === "+QUEUED" ? reply : rule(reply, command);
}
