// Deleting and trimming.

import type { Bulk } from "../../bytes.js";
import { error, syntaxError } from "../../errors.js";
import { type Args, type Command, command, FAST, LOOKS_UP, oneKey, WRITE } from "../../kernel/command.js";
import type { Frame } from "../../kernel/frame.js";
import { integer, integers } from "../../shape.js";
import { BLOCKS, LAST_DELETED, type StreamValue } from "../../wasm/values/stream.js";
import {
  collect,
  type Entry,
  entryAt,
  LIVE,
  removeBlock,
  removeEntry,
} from "../../wasm/values/stream-entries.js";
import { adjacent, compareIds, FIRST_ID, type Id, idText, LAST_ID } from "../../wasm/values/stream-id.js";
import { atLeast, keyword } from "../shared/arguments.js";
import { repeatsFrom } from "../shared/variadic.js";
import { type Group, groupsOf } from "./group.js";
import { parseIds } from "./ids.js";
import { findGroup, findStream } from "./type.js";

/** What becomes of an entry that a group has yet to acknowledge. */
export const isPolicy = (word: string): boolean =>
  word === "KEEPREF" || word === "DELREF" || word === "ACKED";

/** The groups that a policy has to look at. */
const groupsUnder = (stream: StreamValue, policy: string): Group[] =>
  policy === "DELREF" || policy === "ACKED" ? groupsOf(stream) : [];

/** Tells whether the policy lets the entry go, and drops the references to it if it says so. */
function letsGo(frame: Frame, groups: readonly Group[], policy: string, id: Id): boolean {
  if (policy === "ACKED")
    return !groups.some((group) => compareIds(id, group.lastId) > 0 || group.pending(id));
  for (const group of groups) if (group.acknowledge(id)) frame.changes++;
  return true;
}

export interface Trimming {
  /** A length to trim to, or the lowest ID to keep. */
  threshold: number | Id | undefined;
  isRough: boolean;
  /** The most entries to remove. 0 is no limit. */
  limit: number;
  policy: string;
}

/** Gives how many entries went. The feed gets a trim whose result does not depend on where blocks end. */
export function trim(
  frame: Frame,
  key: Bulk,
  stream: StreamValue,
  { threshold, isRough, limit, policy }: Trimming,
): number {
  const before = stream.size;
  const isByLength = typeof threshold === "number";
  if (threshold === undefined || (isByLength && before <= threshold)) return 0;
  const groups = groupsUnder(stream, policy);
  const isPlain = policy === "" || policy === "KEEPREF";
  let last = FIRST_ID;
  for (let block = stream.find(stream.root + BLOCKS, "", 1); block; block = stream.next(block)) {
    const { size } = stream;
    const live = stream.count(block, LIVE);
    if ((isByLength && size <= threshold) || (limit && before - size + live > limit)) break;
    const isWhole = isByLength
      ? size - live >= threshold
      : compareIds(collect(stream, block, []), threshold) < 0;
    if (isWhole && isPlain) {
      removeBlock(stream, block);
      continue;
    }
    if (isRough && isPlain) break;
    const entries: Entry[] = [];
    collect(stream, block, entries, FIRST_ID, LAST_ID, isByLength && isPlain ? size - threshold : Infinity);
    for (const entry of entries) {
      if (isByLength ? stream.size <= threshold : compareIds(entry.id, threshold) >= 0) break;
      if (!letsGo(frame, groups, policy, entry.id)) continue;
      removeEntry(stream, entry);
      last = entry.id;
    }
    if (!isWhole) break;
    if (stream.count(block, LIVE) === 0) removeBlock(stream, block);
  }
  const { size } = stream;
  if (size === before) return 0;
  frame.db.emit("xtrim", key, before - size);
  const kept = adjacent(last, 1);
  const exact = policy !== "ACKED" ? ["MAXLEN", size] : kept ? ["MINID", idText(kept)] : ["MAXLEN", 0];
  frame.feedAs(["XTRIM", key, ...exact, ...(isPlain ? [] : [policy])]);
  return before - size;
}

const NOT_FOUND = -1;
const DELETED = 1;
const STILL_NEEDED = 2;

/** With a group, it deletes only what it has acknowledged there. */
function deleteEach(
  frame: Frame,
  key: Bulk,
  stream: StreamValue,
  ids: Args,
  policy: string,
  group?: Group,
): number[] {
  const { root, size } = stream;
  const groups = groupsUnder(stream, policy);
  const outcomes = parseIds(ids).map((id) => {
    if (group) {
      if (!group.acknowledge(id)) return NOT_FOUND;
      frame.changes++;
    }
    if (!letsGo(frame, groups, policy, id)) return STILL_NEEDED;
    const entry = entryAt(stream, id);
    if (!entry) return group ? DELETED : NOT_FOUND;
    if (removeEntry(stream, entry)) removeBlock(stream, entry.block);
    if (compareIds(id, stream.getId(root, LAST_DELETED)) > 0) stream.setId(root, LAST_DELETED, id);
    return DELETED;
  });
  if (stream.size < size) frame.db.emit("xdel", key, size - stream.size);
  return outcomes;
}

/** The IDs follow "IDS count". */
export const repeatsAfterIds = {
  variadic: {
    accepts: (before: Args, { length }: ArrayLike<unknown>) =>
      before.length > 2 && keyword(before.at(-2)) === "IDS" && Number(before.at(-1)) === length,
  },
};

/** XDELEX, or with a group XACKDEL. */
function deleting(name: string, hasGroup: boolean): Command {
  const first = hasGroup ? 2 : 1;
  const run = (frame: Frame, args: Args): number[] => {
    const stream = findStream(frame.db, args[0]);
    let policy = "";
    let ids: Args | undefined;
    for (let at = first; at < args.length; at++) {
      const word = keyword(args[at]);
      if (isPolicy(word) && !policy) {
        policy = word;
      } else if (word === "IDS" && at + 1 < args.length) {
        const count = atLeast(args[++at], 1, "Number of IDs must be a positive integer");
        ids = args.slice(at + 1, at + 1 + count);
        if (ids.length < count) throw error("The `numids` parameter must match the number of arguments");
        at += count;
      } else {
        throw syntaxError();
      }
    }
    if (!ids) throw error("IDS option is required");
    const group = hasGroup ? findGroup(stream, args[1]) : undefined;
    if (!stream || (hasGroup && !group)) return ids.map(() => NOT_FOUND);
    return deleteEach(frame, args[0], stream, ids, policy, group);
  };
  return command(
    name,
    -4 - first,
    WRITE | FAST | (hasGroup ? LOOKS_UP : 0),
    oneKey,
    integers,
    run,
    repeatsAfterIds,
  );
}

function xdel(frame: Frame, [key, ...ids]: Args): number {
  const stream = findStream(frame.db, key);
  return stream ? deleteEach(frame, key, stream, ids, "").filter((outcome) => outcome === DELETED).length : 0;
}

export const removingCommands: Command[] = [
  command("xdel", -3, WRITE | FAST, oneKey, integer, xdel, repeatsFrom(1)),
  deleting("xdelex", false),
  deleting("xackdel", true),
];
