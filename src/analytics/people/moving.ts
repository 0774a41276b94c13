// Moves a user's traces to an heir, or with no heir erases them. A day's traces are added before they are erased, and
// adding twice changes no answer, so a move that is cut short can be run again.
//
// A writer may commit under an id or number just after an edit has moved on from it. It then sees a new edition in
// its own transaction, and moves what it wrote. So edits never wait for writers, nor writers for edits.

import { PRESENCE_HORIZON } from "../time/days.js";
import type { ShardKeys } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import type { Command } from "../store/port.js";
import { parentOf } from "./aliases.js";
import { release, retireAllOf } from "./leaving.js";
import { Roster } from "./roster.js";
import { type Subject, tracesOn } from "./traces.js";
import { type Outcome, Transaction } from "./transaction.js";

/** A write that an edit overtook. */
interface LateWrite {
  number: number | undefined;
  days: ReadonlySet<number>;
}

/** Sends a transaction, and mends it if an edit overtook it. */
export async function commit(roster: Roster, transaction: Transaction): Promise<Outcome> {
  const { space, shard, users, days } = transaction;
  const outcome = await transaction.send(roster);
  if (!outcome.isOvertaken) return outcome;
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

type Bequest = (to: Transaction, person: string) => void;

/** Writes for whichever person the heir is by now. */
async function bequeath(space: Namespace, heir: string, write: Bequest): Promise<void> {
  const roster = new Roster(space);
  const person = (await roster.meet([heir])).get(heir) ?? heir;
  const transaction = new Transaction(space, space.shardOf(person));
  write(transaction, person);
  await commit(roster, transaction);
}

/** Writes for the heir, if there is one, and then erases. */
async function handOver(
  space: Namespace,
  heir: string | undefined,
  write: Bequest,
  shard: ShardKeys,
  erasers: Command[],
): Promise<void> {
  if (heir !== undefined) await bequeath(space, heir, write);
  await space.run(shard, erasers);
  // A racing edit may have made the heir an alias of the very id that was erased, which then needs it all back.
  if (heir !== undefined && (await parentOf(space, heir)) !== undefined) await bequeath(space, heir, write);
}

/** If the heir is the subject's own id, only the numbers are given up. */
export async function moveTraces(
  space: Namespace,
  subject: Subject,
  heir: string | undefined,
  lateDays?: ReadonlySet<number>,
): Promise<void> {
  const { shard, id, numbers } = subject;
  if (space.counting === "bitmap" && numbers.length === 0) return;
  const keepsSets = space.counting === "set" && heir === id;
  for (const day of await space.daysIn([shard])) {
    const found = await tracesOn(space, subject, day, lateDays?.has(day) ?? false);
    const traces = keepsSets ? found.filter(({ times }) => times) : found;
    if (traces.length === 0) continue;
    const now = space.now();
    const write: Bequest = (to, person) => {
      for (const { place, times } of traces) {
        if (times) to.addToSequence(place.bucket, place.event, Array(times.length).fill(person), times, now);
        else to.at(place, now, (users, roll) => to.addIds(users, [person], roll));
      }
    };
    const commands = traces.flatMap(({ place, erasers }) => {
      const lifetime = space.lifetimeOfBucket(place.bucket, now);
      // A key that has just expired would otherwise come back for good.
      const keys = lifetime === undefined ? [] : [...new Set(erasers.map(([, key]) => key))];
      return [...erasers, ...keys.map((key): Command => ["pexpire", key, Number(lifetime)])];
    });
    // The day's own key is last, so that it still leads to whatever a full store has refused to erase.
    const erasers = [...commands.slice(traces[0].erasers.length), ...traces[0].erasers];
    await handOver(space, heir, write, shard, erasers);
  }
}

async function movePresence(space: Namespace, id: string, heir: string | undefined): Promise<void> {
  const shard = space.shardOf(id);
  const [latest] = await space.run(shard, [["zscore", shard.online, id]]);
  const ahead = [...(await space.readHash(shard, shard.ahead, "zscan"))].filter(
    ([entry]) => entry.slice(entry.indexOf(":") + 1) === id,
  );
  if (latest === null && ahead.length === 0) return;
  const write: Bequest = (to, person) => {
    if (latest !== null) to.seeIds([[person, Number(latest)]]);
    for (const [, time] of ahead) to.seeAhead(person, Number(time));
    if (space.keepDays !== null)
      for (const key of [to.shard.online, to.shard.ahead]) to.expire(key, 2 * PRESENCE_HORIZON);
  };
  const erasers: Command[] = [
    ["zrem", shard.online, id],
    ...ahead.map(([entry]): Command => ["zrem", shard.ahead, entry]),
  ];
  await handOver(space, heir, write, shard, erasers);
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
  await movePresence(space, id, heir);
  await release(space, shard, retired);
}
