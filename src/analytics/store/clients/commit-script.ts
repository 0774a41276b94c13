// A commit on a server is one call of a script.
//
// A client may send a call again if the connection closed before the reply came. So each call travels in a lane, which has
// one call under way at a time, and has a serial number that only rises. The hash `receipts` keeps each lane's last:
//
//   lane "pX3k9Qa1bZ0w"  ->  "17 1796095800"       the serial, the server's time, and then the error if there was one
//
// A call whose serial is not above its lane's receipt writes nothing. Each new lane removes a few that are a week old.

import { APPEND_TAIL, type Commit } from "../commit.js";
import type { Command } from "../port.js";
import { newToken } from "../tokens.js";

const RECEIPT_SECONDS = 7 * 24 * 3600;

/** Each command is its name, its number of keys, its number of arguments, and those. A key is a place in KEYS. */
const BODY = `
local lane, serial, at = ARGV[1], ARGV[2], 5
local function take()
  local words, keyCount, count = {ARGV[at]}, tonumber(ARGV[at + 1]), tonumber(ARGV[at + 2])
  for i = 1, count do
    local word = ARGV[at + 2 + i]
    words[i + 1] = i <= keyCount and KEYS[tonumber(word)] or word
  end
  at = at + 3 + count
  return words
end

local replies = {}
for i = 1, tonumber(ARGV[3]) do replies[i] = redis.call(unpack(take())) end
local receipt = lane ~= "" and redis.call("hget", KEYS[1], lane)
if receipt then
  local last, failure = string.match(receipt, "^(%d+) %d+ ?(.*)$")
  if last == serial and failure ~= "" then return redis.error_reply(failure) end
  if tonumber(last) >= tonumber(serial) then return replies end
end
for i = 1, tonumber(ARGV[4]) do
  if tostring(redis.call(unpack(take())) or "") ~= ARGV[at] then return false end
  at = at + 1
end

local first, checked = at, {${APPEND_TAIL} = true}
while at <= #ARGV do
  local name = ARGV[at]
  if checked[name] then at = at + 3 + tonumber(ARGV[at + 2])
  elseif redis.acl_check_cmd(unpack(take())) then checked[name] = true
  else return redis.error_reply("NOPERM this user may not run '" .. name .. "'") end
end

local now = redis.call("time")[1]
local function sign(text)
  if lane ~= "" then redis.call("hset", KEYS[1], lane, serial .. " " .. now .. text) end
end
if lane ~= "" and not receipt then
  local some = redis.call("hrandfield", KEYS[1], 8, "WITHVALUES")
  for i = 2, #some, 2 do
    if now - string.match(some[i], " (%d+)") > ${RECEIPT_SECONDS} then redis.call("hdel", KEYS[1], some[i - 1]) end
  end
end
sign("")
local failure
at = first
while at <= #ARGV do
  local words = take()
  if words[1] == "${APPEND_TAIL}" then words = {"append", words[2], redis.call("getrange", words[3], words[4], -1)} end
  local reply = redis.pcall(unpack(words))
  failure = failure or (type(reply) == "table" and reply.err)
end
if not failure then return replies end
sign(" " .. failure)
return redis.error_reply(failure)`;

const SCRIPT = `#!lua${BODY}`;
const REMOVAL_SCRIPT = `#!lua flags=allow-oom${BODY}`;

/** For the commands that have more than one. */
const KEY_COUNTS: Record<string, number> = { del: Infinity, pfmerge: 2, rename: 2, [APPEND_TAIL]: 2 };

interface Lane {
  name: string;
  serial: number;
}

function callOf(
  receipts: string | undefined,
  lane: Lane,
  { reads = [], expected = [], writes, isRemoval }: Commit,
): Command {
  const places = new Map<unknown, number>(receipts ? [[receipts, 1]] : []);
  const words: (string | number | Uint8Array)[] = [
    receipts ? lane.name : "",
    lane.serial,
    reads.length,
    expected.length,
  ];
  function put([name, ...given]: Command): void {
    const args = given.flat();
    const keyCount = Math.min(KEY_COUNTS[name] ?? 1, args.length);
    words.push(name, keyCount, args.length);
    for (const [at, arg] of args.entries()) {
      if (at < keyCount && !places.has(arg)) places.set(arg, places.size + 1);
      words.push(at < keyCount ? Number(places.get(arg)) : arg);
    }
  }
  reads.forEach(put);
  for (const [read, reply] of expected) {
    put(read);
    words.push(reply ?? "");
  }
  writes.forEach(put);
  return ["eval", isRemoval ? REMOVAL_SCRIPT : SCRIPT, places.size, [...places.keys()] as string[], words];
}

/** By client, the lanes with no call under way. Instances of `Analytics` share them, since those may be short-lived. */
const idleLanes = new WeakMap<object, Lane[]>();

export async function commitByScript(
  client: object,
  receipts: string | undefined,
  commit: Commit,
  run: (command: Command) => Promise<unknown>,
): Promise<unknown[] | undefined> {
  const idle = idleLanes.get(client) ?? [];
  idleLanes.set(client, idle);
  const lane = idle.pop() ?? { name: newToken() + newToken(), serial: 0 };
  lane.serial++;
  try {
    const replies = await run(callOf(receipts, lane, commit));
    return Array.isArray(replies) ? replies : undefined;
  } finally {
    idle.push(lane);
  }
}
