// Passes a command's items to the core in one piece, and reads their results. assembly/structures/items.ts has the other side.

import { writeAscii } from "../../ascii.js";
import { type Bulk, encoder, toBytes } from "../../bytes.js";
import type { Core } from "../core.js";
import type { Address } from "../exports.js";
import { SHORT_TEXT } from "../layout.js";

const ITEM_BYTES = 8;
/** Far below the longest string that JS can make. */
const LONGEST_JOINED = 2 ** 26;

/** Returns false unless all the items are ASCII text or numbers. One call of TextEncoder then does for all. */
function stageJoined(
  core: Core,
  records: Address,
  args: readonly Bulk[],
  start: number,
  count: number,
  stride: number,
): boolean {
  const { view } = core;
  let text = "";
  for (let index = 0; index < count; index++) {
    const arg = args[start + index * stride];
    const item = typeof arg === "number" ? String(arg) : arg;
    if (typeof item !== "string" || text.length + item.length > LONGEST_JOINED) return false;
    view.setUint32(records + index * ITEM_BYTES, item.length, true);
    text += item;
  }
  core.staged = core.room(text.length);
  if (text.length <= SHORT_TEXT) return writeAscii(core.view, core.staged, text);
  return encoder.encodeInto(text, core.window(core.staged, text.length)).read === text.length;
}

function stageAsBytes(
  core: Core,
  records: Address,
  args: readonly Bulk[],
  start: number,
  count: number,
  stride: number,
): void {
  const items = Array.from({ length: count }, (_, index) => toBytes(args[start + index * stride]));
  core.staged = core.room(items.reduce((sum, { length }) => sum + length, 0));
  let at = core.staged;
  for (const [index, item] of items.entries()) {
    core.view.setUint32(records + index * ITEM_BYTES, item.length, true);
    core.bytes.set(item, at);
    at += item.length;
  }
}

/** Stages `count` arguments, from `start` on and `stride` apart. It sets `core.staged` to their bytes, and returns their records. */
export function stageItems(
  core: Core,
  args: readonly Bulk[],
  start: number,
  count: number,
  stride = 1,
): Address {
  const records = core.room(count * ITEM_BYTES, core.secondStage);
  if (count === 1) {
    const length = core.stage(args[start]);
    core.view.setUint32(records, length, true);
  } else if (!stageJoined(core, records, args, start, count, stride)) {
    stageAsBytes(core, records, args, start, count, stride);
  }
  return records;
}

export const setNumber = ({ view }: Core, records: Address, index: number, number: number): void =>
  view.setUint32(records + index * ITEM_BYTES + 4, number, true);

export const numberAt = ({ view }: Core, records: Address, index: number): number =>
  view.getUint32(records + index * ITEM_BYTES + 4, true);

/** A filter's results are signed. */
export function numbersIn(core: Core, records: Address, count: number, areSigned = false): number[] {
  const numbers = new Array<number>(count);
  for (let index = 0; index < count; index++)
    numbers[index] = areSigned ? numberAt(core, records, index) | 0 : numberAt(core, records, index);
  return numbers;
}
