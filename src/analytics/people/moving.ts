// Moves a user's traces to an heir, or with no heir erases them. A day's traces are added before they are erased, and
// adding twice changes no answer, so a move that is cut short can be run again.
//
// A writer may commit under an id or number just after an edit has moved on from it. It then sees a new edition in
// its own transaction, and moves what it wrote. So edits never wait for writers, nor writers for edits.

import { INDEXES } from "../indexes/all.js";
import { daysIn } from "../indexes/calendar.js";
import { presenceOf } from "../indexes/presence.js";
import type { ShardKeys } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import { parentOf } from "./aliases.js";
import { release, retireAllOf } from "./leaving.js";
import { Roster } from "./roster.js";
import type { Trace } from "./traces.js";
import { Search, type Subject } from "./traces.js";
import { type Outcome, Transaction } from "./transaction.js";

/** A write that an edit overtook. */
interface LateWrite {
  number: number | undefined;
  days: ReadonlySet<number>;
}

/** Sends a transaction, and mends it if an edit overtook it. It gives undefined if the store was not as it expected. */
export async function commit(roster: Roster, transaction: Transaction): Promise<Outcome | undefined> {
  const { space, shard, users, days } = transaction;
  const outcome = await transaction.send(roster);
  if (!outcome?.isOvertaken) return outcome;
  const fresh = new Roster(space);
  const people = await fresh.meet([...users]);
  for (const id of users) {
    const person = people.get(id) ?? id;
    const number = roster.numberOf(shard, id);
    if (person !== id) await vacate(space, id, person, { number, days });
    else if (number !== undefined && number !== fresh.numberOf(shard, id))
      await moveTraces(space, { shard, id, numbers: [number] }, id, days);
  }
  return outcome;
}

/** For an edit's transaction, which is still right after the settings have changed. */
export async function commitAlways(roster: Roster, transaction: Transaction): Promise<void> {
  while (!(await commit(roster, transaction))) transaction.acceptRevision();
}

/** Gives traces to whichever person the heir is by now. */
async function giveTo(space: Namespace, heir: string, traces: Trace[]): Promise<void> {
  const roster = new Roster(space);
  const person = (await roster.meet([heir])).get(heir) ?? heir;
  const transaction = new Transaction(space, space.shardOf(person));
  for (const trace of traces) trace.give?.(transaction, person, space.now());
  await commitAlways(roster, transaction);
}

/** Writes for the heir, if there is one, and then erases. */
async function handOver(
  space: Namespace,
  shard: ShardKeys,
  traces: Trace[],
  heir: string | undefined,
): Promise<void> {
  if (traces.length === 0) return;
  if (heir !== undefined) await giveTo(space, heir, traces);
  for (const trace of traces) if (trace.shard) await space.commands.remove(trace.shard, trace.erasers);
  await space.commands.remove(
    shard,
    traces.flatMap((trace) => (trace.shard ? [] : trace.erasers)),
  );
  // A racing edit may have made the heir an alias of the very id that was erased, which then needs it all back.
  if (heir !== undefined && (await parentOf(space, heir)) !== undefined) await giveTo(space, heir, traces);
}

/** If the heir is the subject's own id, only the numbers are given up. */
export async function moveTraces(
  space: Namespace,
  subject: Subject,
  heir: string | undefined,
  lateDays?: ReadonlySet<number>,
): Promise<void> {
  const { shard, numbers } = subject;
  if (space.counting === "bitmap" && numbers.length === 0) return;
  for (const day of await daysIn(space, [shard])) {
    const search = new Search(space, subject, day, heir, lateDays?.has(day) ?? false);
    const ofDay = await search.among([{ bucket: search.bucket, event: "" }]);
    if (ofDay.places.length === 0) continue;
    const traces: Trace[][] = [];
    for (const index of INDEXES) traces.push((await index.tracesOn?.(search)) ?? []);
    // The day's own key is last, so that it still leads to whatever a failure has left.
    await handOver(space, shard, [...traces.flat(), ...ofDay.traces], heir);
  }
}

/** Leaves nothing under an id but its aliases. */
export async function vacate(
  space: Namespace,
  id: string,
  heir: string | undefined,
  late?: LateWrite,
): Promise<void> {
  const shard = space.shardOf(id);
  const retired = await retireAllOf(space, shard, id);
  const numbers = [...new Set(late?.number === undefined ? retired : [...retired, late.number])];
  await moveTraces(space, { shard, id, numbers }, heir, late?.days);
  const presence = await presenceOf(space, id, heir === undefined);
  if (presence) await handOver(space, shard, [presence], heir);
  await release(space, shard, retired);
}
