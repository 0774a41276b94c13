import { shown } from "../checks.js";
import type { Namespace } from "../schema/namespace.js";
import { storeOf } from "../store/stores.js";
import { dayName } from "../time/days.js";

function misfitOf(target: Namespace, source: Namespace, unkeptDays: number[]): string | undefined {
  const [ours, theirs] = [target.features, source.features];
  if (storeOf(target).identity === storeOf(source).identity && target.name === source.name)
    return "it is the same namespace";
  if (target.zone.name !== source.zone.name)
    return `its timeZone is ${shown(source.zone.name)}, and not ${shown(target.zone.name)}`;
  if (source.counting === "hll" && target.counting !== "hll")
    return 'its counting is "hll", which keeps no ids to add';
  // A sketch cannot be split, so each must lie within one shard here.
  if (source.counting === "hll" && source.shards.length % target.shards.length !== 0)
    return `with "hll", its shards (${source.shards.length}) must be a multiple of those here (${target.shards.length})`;
  if (target.counting === "hll" && theirs.hasAliases) return 'it has aliases, which "hll" cannot keep';
  const lacking = ours.recorded.find((choice) => !theirs.recorded.includes(choice));
  if (lacking) return `it was recorded without ${ours.describe(lacking)}`;
  const extra = theirs.recorded.find((choice) => !ours.recorded.includes(choice));
  if (extra) return `it has ${theirs.describe(extra)}, which would be lost: turn that on here`;
  if (unkeptDays.length > 0 && !ours.hasSummaries)
    return `it has not kept the events of ${dayName(unkeptDays[0])}, and this namespace stores nothing else: merge it into one made with keepEvents: false`;
  // Hours and minutes can be made from events, however old.
  if (unkeptDays.length === 0) return undefined;
  const shorter = (["keepHours", "keepMinutes"] as const).find(
    (option) => Number(theirs[option]) < Number(ours[option]),
  );
  return shorter && `its ${shorter} is ${theirs[shorter]}, which is less than the ${ours[shorter]} here`;
}

/** `unkeptDays` are the source's days whose events it does not have. Requires: both are open. */
export function checkFit(target: Namespace, source: Namespace, unkeptDays: number[]): void {
  const misfit = misfitOf(target, source, unkeptDays);
  if (misfit) throw new Error(`Cannot merge ${shown(source.name)}: ${misfit}`);
}
