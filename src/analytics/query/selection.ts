// From what a caller selects to a filter, and to users. A selection may be among a segment, which is made of selections.

import { checkFields, listOf, wholeNumber } from "../checks.js";
import { recordedDays } from "../indexes/calendar.js";
import { allFinished } from "../lists.js";
import type { Audience } from "../people/places.js";
import type { Namespace } from "../schema/namespace.js";
import { spanOf } from "../time/days.js";
import { Turn } from "../turn.js";
import type { Segment, Selection, UserSelection } from "../types.js";
import type { Groups } from "./bit-reader.js";
import { BitReader } from "./bit-reader.js";
import type { Filter } from "./filter.js";
import { conditionsOf } from "./filter.js";
import { audiencesOf } from "./planner.js";

export const CONDITION_FIELDS = ["event", "item", "where"];
export const SELECTION_FIELDS = ["from", "to", ...CONDITION_FIELDS, "among"];
export const USER_FIELDS = [...SELECTION_FIELDS, "atLeast"];
const SEGMENT_FIELDS = ["all", "any", "none"];

const MOST_NESTED = 8;
const MOST_SELECTIONS = 1000;

/** Checks a whole segment before any of it is worked out, and gives how many selections it has. */
function checkSegment(segment: Segment, what: string, depth: number): number {
  checkFields(segment, what, SEGMENT_FIELDS);
  if (depth > MOST_NESTED) throw new RangeError(`among may be nested ${MOST_NESTED} deep at most`);
  let count = 0;
  for (const [name, selections = []] of Object.entries(segment) as [string, readonly UserSelection[]][]) {
    for (const selection of listOf(selections, name)) {
      checkFields(selection, `Each of "${name}"`, USER_FIELDS);
      count += 1 + (selection.among === undefined ? 0 : checkSegment(selection.among, "among", depth + 1));
      if (count > MOST_SELECTIONS)
        throw new RangeError(`A segment may have ${MOST_SELECTIONS} selections at most`);
    }
  }
  return count;
}

/** Requires: the namespace is open. */
export async function filterOf(space: Namespace, selection: Selection): Promise<Filter> {
  const filter = conditionsOf(space, selection);
  if (selection.among === undefined) return filter;
  space.requireIds("among");
  const groups = await audiencesOfSegment(space, selection.among, "among");
  const among = await allFinished(
    space.shards.map(async (shard) => {
      const reader = new BitReader(space, shard);
      const members = await reader.membersOf(groups);
      // They have no kept events, and their made-up numbers may soon be someone's.
      for (const number of reader.strangers.values()) members.delete(number);
      return members;
    }),
  );
  return { ...filter, among };
}

/** Where a selection's users are. `recorded` is every day that may be in its range. */
export async function audiencesOfSelection(
  space: Namespace,
  selection: UserSelection,
  recorded: number[],
): Promise<Audience[]> {
  const { first, last } = spanOf(selection);
  const days = recorded.filter((day) => day >= first && day <= last);
  const atLeast = wholeNumber(selection.atLeast ?? 1, "atLeast", 2 ** 32 - 1);
  return audiencesOf(space, {
    days,
    filter: await filterOf(space, selection),
    atLeast: atLeast > 1 ? atLeast : undefined,
  });
}

export async function audiencesOfSegment(space: Namespace, segment: Segment, what: string): Promise<Groups> {
  checkSegment(segment, what, 1);
  const { all = [], any = [], none = [] } = segment;
  const days = await recordedDays(space);
  const turn = new Turn();
  const ofAny = async (selections: readonly UserSelection[]): Promise<Audience[]> =>
    (await turn.inSequence(selections, (selection) => audiencesOfSelection(space, selection, days))).flat();
  const wanted = [...all.map((selection) => [selection]), ...(any.length > 0 ? [any] : [])];
  const groups = await turn.inSequence(wanted.length > 0 ? wanted : [[{}]], ofAny);
  return { groups, excluded: await ofAny(none) };
}
