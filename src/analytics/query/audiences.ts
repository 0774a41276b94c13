// Questions whose answer is the size of a group of users.

import { recordedDays } from "../indexes/calendar.js";
import type { Namespace } from "../schema/namespace.js";
import { spanOf } from "../time/days.js";
import type { Segment, UserSelection } from "../types.js";
import { exact, measure } from "./measure.js";
import { audiencesOfSegment, audiencesOfSelection } from "./selection.js";

export async function uniques(space: Namespace, selection: UserSelection): Promise<number> {
  const users = await audiencesOfSelection(space, selection, await recordedDays(space, spanOf(selection)));
  const [[count]] = await measure(space, users, (plan) => [[plan.countAny(plan.keysOf(users))]]);
  return count;
}

export async function segment(space: Namespace, query: Segment): Promise<number> {
  const { groups, excluded } = await audiencesOfSegment(space, query, "segment");
  const [[included, unwanted = 0]] = await measure(space, [...groups.flat(), ...excluded], (anyPlan) => {
    if (groups.length === 1 && !query.none?.length) return [[anyPlan.countAny(anyPlan.keysOf(groups[0]))]];
    const plan = exact(anyPlan, "This segment");
    const required = groups.map((group) => plan.union(plan.keysOf(group)));
    return [[plan.countAll(required), plan.countAll([...required, plan.union(plan.keysOf(excluded))])]];
  });
  return included - unwanted;
}
