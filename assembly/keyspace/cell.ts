// A cell is a key's record, in one block that never moves while a command runs:
//
//   [Cell][the key's name]                      `value` is a number, or the root of a structure
//   [Cell][the key's name][a short string]      `value` is the address of that string
//
// A draft is a cell with no name, in no keyspace, that holds a value under construction and is freed when the
// command ends.

import { INTEGER_STRING, NO_VALUE, RAW_STRING, SHORT_STRING } from "../../src/wasm/layout";
import {
  closeJournal,
  defineStep,
  exemptFromJournal,
  JournalEntry,
  passPointOfNoReturn,
  recordDetail,
  reserveEntries,
} from "../base/journal";
import { footprint } from "../base/memory";
import { nameBytes, nameLength, newName } from "../base/name";
import { forward } from "../base/sliding";
import { borrow, returnLoans, unfinished } from "../base/workspace";
import { createValue, rebaseValue, releaserOf, sizeOfValue } from "./encodings";
import { dispose } from "./lazy-free";

const NO_KEYSPACE: u8 = 0xff;

@unmanaged
export class Cell {
  /** The number itself, as a double, for INTEGER_STRING. For other encodings it is the address of the value. */
  value: u64;
  /** When the key was last used. The host writes it, for eviction. */
  touchedAt: f64;
  /** The key's slot in the deadline queue, or 0. A draft uses it for the address of the draft made before it. */
  deadlineSlot: u32;
  encoding: u8;
  frequency: u8;
  keyspace: u8;

  @inline get root(): usize {
    return usize(this.value);
  }
  @inline get name(): usize {
    return changetype<usize>(this) + offsetof<Cell>();
  }
  @inline get isDraft(): bool {
    return this.keyspace === NO_KEYSPACE;
  }
  @inline get deadlineSlotAddress(): usize {
    return changetype<usize>(this) + offsetof<Cell>("deadlineSlot");
  }

  reset(keyspace: u8): void {
    this.value = 0;
    this.touchedAt = 0;
    this.deadlineSlot = 0;
    this.encoding = u8(NO_VALUE);
    this.frequency = 0;
    this.keyspace = keyspace;
  }
}

let latestDraft: usize = 0;

export function cellOf(name: usize): Cell {
  return changetype<Cell>(name - offsetof<Cell>());
}

/** Returns whether a value of this encoding has blocks of its own. The other values lie inside the cell. */
function ownsBlocks(encoding: i32): bool {
  return encoding !== NO_VALUE && encoding !== INTEGER_STRING && encoding !== SHORT_STRING;
}

export function freeValue(encoding: i32, root: usize, inSteps: bool = false): void {
  if (ownsBlocks(encoding)) dispose(releaserOf(encoding), root, inSteps);
}

export function valueFootprint(cell: Cell): f64 {
  return ownsBlocks(cell.encoding) ? f64(sizeOfValue(cell.encoding, cell.root)) : 0;
}

export function cellFootprint(cell: Cell): f64 {
  return f64(footprint(changetype<usize>(cell))) + valueFootprint(cell);
}

export function rebaseCell(cell: Cell): void {
  if (ownsBlocks(cell.encoding)) rebaseValue(cell.encoding, cell.root);
  if (cell.encoding !== INTEGER_STRING) cell.value = forward(cell.root);
}

function restoreValue(entry: JournalEntry): void {
  const cell = changetype<Cell>(entry.owner);
  freeValue(cell.encoding, cell.root);
  cell.encoding = u8(entry.tag);
  cell.value = entry.detail;
}

function freeReplacedValue(entry: JournalEntry): void {
  freeValue(entry.tag, usize(entry.detail));
}

const VALUE_REPLACED = defineStep(restoreValue, freeReplacedValue);

/**
 * Gives a cell a new value. A draft's old value is freed at once, and a key's when the command commits. Requires: a
 * journal entry is reserved.
 */
export function replaceValue(cell: Cell, encoding: i32, value: u64): void {
  if (cell.isDraft) {
    freeValue(cell.encoding, cell.root);
    exemptFromJournal(ownsBlocks(encoding) ? usize(value) : 0);
  } else if (cell.encoding !== NO_VALUE) {
    recordDetail(VALUE_REPLACED, changetype<usize>(cell), cell.value, true, cell.encoding);
  }
  cell.encoding = u8(encoding);
  cell.value = value;
}

export function cellSetEmpty(cell: Cell, encoding: i32): void {
  reserveEntries(1);
  replaceValue(cell, encoding, createValue(encoding));
}

/**
 * Moves the value of `source` to `target`. If `source` is a key, a rollback could not restore it, so this passes the
 * point of no return.
 */
export function cellMove(target: Cell, source: Cell): void {
  reserveEntries(1);
  exemptFromJournal(0);
  // A short string lies inside its cell, so it has to be copied out.
  if (source.encoding === SHORT_STRING) {
    replaceValue(target, RAW_STRING, newName(nameBytes(source.root), nameLength(source.root)));
  } else {
    replaceValue(target, source.encoding, source.value);
  }
  source.encoding = u8(NO_VALUE);
  if (!source.isDraft) passPointOfNoReturn(changetype<usize>(source));
}

/** Makes a draft with an empty value. With NO_VALUE it has none, and the caller uses one of the `cellSet` functions. */
export function newDraft(encoding: i32): Cell {
  const draft = changetype<Cell>(borrow(offsetof<Cell>()));
  draft.reset(NO_KEYSPACE);
  draft.deadlineSlot = u32(latestDraft);
  latestDraft = changetype<usize>(draft);
  if (encoding !== NO_VALUE) cellSetEmpty(draft, encoding);
  return draft;
}

/** Makes an older draft the one whose changes skip the journal, which is otherwise the newest. */
export function draftResume(draft: Cell): void {
  exemptFromJournal(draft.root);
}

/** Frees a draft's value before the command ends. Requires: the journal has no entry for it. */
export function draftDiscard(draft: Cell): void {
  freeValue(draft.encoding, draft.root);
  draft.encoding = u8(NO_VALUE);
  exemptFromJournal(0);
}

/** Ends a command: commits, and frees its drafts and working space. */
export function finish(): void {
  closeJournal();
  while (latestDraft) {
    const draft = changetype<Cell>(latestDraft);
    latestDraft = draft.deadlineSlot;
    draftDiscard(draft);
  }
  returnLoans();
  store<u32>(unfinished, 0);
}
