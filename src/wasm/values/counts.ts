// Writes to a hash of counts, whose fields need not stay in order of arrival.

import { kernelsOf } from "../analytics-kernels.js";
import type { HashValue } from "./hash.js";

export function expectFields(hash: HashValue, count: number): HashValue {
  kernelsOf(hash.core).hashExpect(hash.cell, count);
  return hash;
}

/**
 * Adds a safe integer to a field, which it creates if need be. Returns false, with nothing changed, if the field holds
 * text or the sum is not safe.
 */
export function addToField({ core, cell }: HashValue, field: string, amount: number): boolean {
  const length = core.stage(field);
  return kernelsOf(core).hashAdd(cell, core.staged, length, amount) === 1;
}
