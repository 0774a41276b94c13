// Questions whose answer is the size of a group of users.

import { checkFields, listOf } from "../checks.js";
import { spanOf } from "../time/days.js";
import type { Namespace } from "../schema/namespace.js";
import type { Place } from "../people/places.js";
import { allFinished } from "../store/port.js";
import type { Segment, Selection } from "../types.js";
import { exact, measure } from "./measure.js";
import { placesOf, SELECTION_FIELDS } from "./selecting.js";

export async function uniques(space: Namespace, selection: Selection): Promise<number> {
  const places = await placesOf(space, selection, await space.recordedDays(spanOf(selection)));
  const [[count]] = await measure(space, (plan) => [[plan.countAny(plan.keysOf(places))]]);
  return count;
}

/** A user must be in some place of every group, and in none of `excluded`. */
export interface Groups {
  groups: Place[][];
  excluded: Place[];
}

export async function groupsOf(
  space: Namespace,
  { all = [], any = [], none = [] }: Segment,
): Promise<Groups> {
  for (const [name, selections] of Object.entries({ all, any, none })) {
    for (const selection of listOf(selections, name))
      checkFields(selection, `Each of "${name}"`, SELECTION_FIELDS);
  }
  const days = await space.recordedDays();
  const placesOfAny = async (selections: readonly Selection[]): Promise<Place[]> =>
    (await allFinished(selections.map((selection) => placesOf(space, selection, days)))).flat();
  const groups: (readonly Selection[])[] = all.map((selection) => [selection]);
  if (any.length > 0) groups.push(any);
  if (groups.length === 0) groups.push([{}]);
  return { groups: await allFinished(groups.map(placesOfAny)), excluded: await placesOfAny(none) };
}

export async function segment(space: Namespace, query: Segment): Promise<number> {
  const { groups, excluded } = await groupsOf(space, query);
  const [[included, unwanted = 0]] = await measure(space, (anyPlan) => {
    if (groups.length === 1 && !query.none?.length) return [[anyPlan.countAny(anyPlan.keysOf(groups[0]))]];
    const plan = exact(anyPlan, "This segment");
    const required = groups.map((group) => plan.union(plan.keysOf(group)));
    return [[plan.countAll(required), plan.countAll([...required, plan.union(plan.keysOf(excluded))])]];
  });
  return included - unwanted;
}
