// The fields of the core's records that the host reads and writes in place, to save a call.

import type { Core } from "./core.js";
import type { Address } from "./exports.js";
import {
  CELL_DEADLINE_SLOT,
  CELL_ENCODING,
  CELL_FREQUENCY,
  CELL_NAME,
  CELL_TOUCHED_AT,
  CELL_VALUE,
  FIELD_HEADER_BYTES,
  NUMBER_FIELD,
  SCORE_BYTES,
} from "./layout.js";

/**
 * The address of a key's record, or of a draft: a value with no key, which is freed when the command ends. 0 means
 * none.
 */
export type Cell = Address;

export const cellOfName = (name: Address): Cell => name - CELL_NAME;
export const nameOfCell = (cell: Cell): Address => cell + CELL_NAME;
export const keyOf = (core: Core, cell: Cell): string | Uint8Array => core.copyName(cell + CELL_NAME);
export const encodingOf = (core: Core, cell: Cell): number => core.bytes[cell + CELL_ENCODING];
export const rootOf = (core: Core, cell: Cell): Address => core.view.getUint32(cell + CELL_VALUE, true);
export const integerOf = (core: Core, cell: Cell): number => core.view.getFloat64(cell + CELL_VALUE, true);
export const touchedAt = (core: Core, cell: Cell): number =>
  core.view.getFloat64(cell + CELL_TOUCHED_AT, true);
export const frequencyOf = (core: Core, cell: Cell): number => core.bytes[cell + CELL_FREQUENCY];

export function hasDeadline(core: Core, cell: Cell): boolean {
  return core.view.getInt32(cell + CELL_DEADLINE_SLOT, true) !== 0;
}

export function setInteger(core: Core, cell: Cell, value: number): void {
  core.passPointOfNoReturn(cell);
  core.view.setFloat64(cell + CELL_VALUE, value, true);
}

export function setTouchedAt(core: Core, cell: Cell, stamp: number): void {
  core.view.setFloat64(cell + CELL_TOUCHED_AT, stamp, true);
}

export function setFrequency(core: Core, cell: Cell, frequency: number): void {
  core.bytes[cell + CELL_FREQUENCY] = frequency;
}

export function scoreOf(core: Core, member: Address): number {
  return core.view.getFloat64(member - SCORE_BYTES, true);
}

const valueAddress = (core: Core, field: Address): Address => core.nameBytes(field) + core.nameLength(field);

export function fieldValue(core: Core, field: Address): string | number | Uint8Array {
  const length = core.view.getInt32(field - FIELD_HEADER_BYTES, true);
  const address = valueAddress(core, field);
  return length === NUMBER_FIELD ? core.view.getFloat64(address, true) : core.read(address, length);
}

/** Returns the length of a field's value, or NUMBER_FIELD if it is held as a double. */
export function fieldHeader(core: Core, field: Address): number {
  return core.view.getInt32(field - FIELD_HEADER_BYTES, true);
}

/** Overwrites a field's number, which passes the point of no return. Requires: the field holds a number. */
export function setFieldNumber(core: Core, field: Address, value: number): void {
  core.passPointOfNoReturn(field);
  core.view.setFloat64(valueAddress(core, field), value, true);
}
