import type { Core } from "../core.js";
import { AND, DIFF, INTEGER_SET, OR, TABLE_SET } from "../layout.js";
import { combineBitsets } from "./bitset.js";
import type { Collection } from "./collection.js";
import { SetValue } from "./set.js";
import { newDraft } from "./value.js";

export type SetOperator = typeof AND | typeof OR | typeof DIFF;
/** The sets to combine, with undefined for a missing key. */
type Operands = readonly (SetValue | undefined)[];

const ALL = Number.MAX_SAFE_INTEGER;

const draftSet = (core: Core, encoding: number): SetValue => new SetValue(core, newDraft(core, encoding));

/**
 * Returns the sets that affect the result, in the cheapest order to combine them, or none if the result must be empty.
 */
function arrange(operator: SetOperator, operands: Operands): SetValue[] {
  const sets = operands.filter((set) => set !== undefined);
  if (operator === AND) return sets.length < operands.length ? [] : sets.sort((a, b) => a.size - b.size);
  return operator === DIFF && !operands[0] ? [] : sets;
}

/** Returns a draft of the first set's members that all the others have (`keepShared`), or that none of them has. */
function narrow(core: Core, [first, ...others]: SetValue[], keepShared: boolean): SetValue {
  let result = draftSet(core, first.encoding);
  core.wasm.setFilter(result.cell, first.cell, others[0]?.cell ?? 0, keepShared, ALL);
  for (const other of others.slice(1)) {
    const source = result;
    if (!keepShared && other.size < source.size) {
      other.forEach((handle) => void source.remove(other.nameAt(handle)));
      continue;
    }
    result = draftSet(core, source.encoding);
    core.wasm.setFilter(result.cell, source.cell, other.cell, keepShared, ALL);
    source.discard();
    core.wasm.draftResume(result.cell);
  }
  return result;
}

/** Adds a set's members, or a hash's fields, to a draft. */
export function absorb({ core, cell }: SetValue, source: Collection): void {
  core.wasm.draftResume(cell);
  core.wasm.setFilter(cell, source.cell, 0, false, ALL);
}

/** Returns the union, intersection or difference of sets, as a draft. */
export function combineSets(core: Core, operator: SetOperator, operands: Operands): SetValue {
  const sets = arrange(operator, operands);
  if (sets.every((set) => set.isIntegers)) {
    const result = draftSet(core, INTEGER_SET);
    if (sets.length > 0) combineBitsets(core, operator, sets, result.root);
    return result;
  }
  if (operator !== OR) return narrow(core, sets, operator === AND);
  const union = draftSet(core, TABLE_SET);
  for (const set of sets) absorb(union, set);
  return union;
}

/**
 * Returns the size of the result, or `limit` if that is less. The last set is only counted against, so the whole result
 * is never built.
 */
export function countSets(core: Core, operator: SetOperator, operands: Operands, limit: number): number {
  const sets = arrange(operator, operands);
  if (sets.length <= 1) return Math.min(sets[0]?.size ?? 0, limit);
  if (sets.every((set) => set.isIntegers))
    return Math.min(combineBitsets(core, operator, sets, 0, limit), limit);

  const last = sets[sets.length - 1];
  const rest = sets.length > 2 ? combineSets(core, operator, sets.slice(0, -1)) : sets[0];
  const enough = Math.min(limit, ALL);
  const counted = core.wasm.setFilter(0, rest.cell, last.cell, operator === AND, enough);
  return Math.min(operator === OR ? counted + last.size : counted, limit);
}
