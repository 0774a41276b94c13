// The undo journal, which makes a write all or nothing. Each change that adds or replaces something (a step) leaves an
// entry here, and what it replaced stays allocated until the command ends:
//
//   HSET h old 1 new 2     [FIELD_PUT  h  added: "old" = 1   replaced: "old" = 0]
//                          [FIELD_PUT  h  added: "new" = 2   replaced: nothing  ]
//
//   commit     oldest first: each step's `settle` frees what was replaced
//   rollBack   newest first: each step's `undo` puts it back, and frees what was added
//
// The journal knows no type. Each kind of step is defined with `defineStep`, beside the code that makes the change:
// members, fields, scores, bits and items in types/, and keys, values and deadlines in keyspace/.
//
// A removal, or a change in place, leaves no entry: keeping what DEL removes would make a full store unable
// to delete. It calls `passPointOfNoReturn`, and from then on the checked build traps if the command asks for
// memory or fails in any other way.
//
// Invariants:
// - `reserveEntries` comes before a step, so that recording it cannot fail.
// - `undo` and `settle` need no memory.
// - An entry's owner outlives the entry. Whoever frees a value that may have entries commits first.

import { isPastReturn, setPastReturn } from "./memory";
import { borrow, markUnfinished } from "./workspace";

@unmanaged
export class JournalEntry {
  step: u16;
  /** A small number whose meaning depends on the kind of step, as that of `detail` does. */
  tag: u16;
  /** The address of the cell or structure that changed. */
  owner: usize;
  /**
   * Either an old value or deadline, or two addresses: what was added in the low half, and what it replaced in the
   * high.
   */
  detail: u64;

  @inline get added(): usize {
    return usize(this.detail);
  }
  @inline get replaced(): usize {
    return usize(this.detail >> 32);
  }
}

/** How to undo and to commit one kind of step. Both fields are indexes in wasm's table of functions. */
@unmanaged
class StepKind {
  undo: u32;
  settle: u32;
}

const MOST_STEPS: u32 = 32;
const ENTRY_BYTES: u32 = offsetof<JournalEntry>();
const RESIDENT_ENTRIES: u32 = 2048;

const steps = memory.data(MOST_STEPS * offsetof<StepKind>(), 4);
const residentEntries = memory.data(RESIDENT_ENTRIES * ENTRY_BYTES, 16);

let stepCount: u32 = 0;
let entries = residentEntries;
let capacity = RESIDENT_ENTRIES;
let count: u32 = 0;
/** Whether any entry needs its `settle` function called when the command commits. */
let isUnsettled = false;
/** The structure whose changes are not journalled, or 0. See `exemptFromJournal`. */
let exempt: usize = 0;

function stepAt(index: u32): StepKind {
  return changetype<StepKind>(steps + index * offsetof<StepKind>());
}

function entryAt(index: u32): JournalEntry {
  return changetype<JournalEntry>(entries + index * ENTRY_BYTES);
}

export function settleNothing(_entry: JournalEntry): void {}

/** Registers a kind of step, and returns the number to pass to `record` for it. */
export function defineStep(undo: (entry: JournalEntry) => void, settle: (entry: JournalEntry) => void): u32 {
  assert(stepCount < MOST_STEPS);
  stepAt(stepCount).undo = undo.index;
  stepAt(stepCount).settle = settle.index;
  return stepCount++;
}

function grow(more: u32): void {
  const grownCapacity = (count + more) * 2;
  const grown = borrow(u32(min<u64>(u64(grownCapacity) * ENTRY_BYTES, u32.MAX_VALUE)));
  memory.copy(grown, entries, count * ENTRY_BYTES);
  entries = grown;
  capacity = grownCapacity;
}

export function reserveEntries(more: u32): void {
  if (count + more > capacity) grow(more);
}

/**
 * Stops journalling changes to one structure, in place of the one before. It is for drafts, which a failed command
 * frees whole.
 */
export function exemptFromJournal(structure: usize): void {
  exempt = structure;
}

export function isExempt(structure: usize): bool {
  return structure === exempt;
}

/** Adds an entry with any 64 bits of detail. Requires: `reserveEntries` has made room for it. */
export function recordDetail(step: u32, owner: usize, detail: u64, hasToSettle: bool, tag: u32 = 0): void {
  const entry = entryAt(count);
  entry.step = u16(step);
  entry.tag = u16(tag);
  entry.owner = owner;
  entry.detail = detail;
  // A change to the exempt structure is never undone, so what it replaced is freed now and the entry is dropped.
  if (owner === exempt) {
    if (hasToSettle) call_indirect<void>(stepAt(step).settle, entry);
    return;
  }
  count++;
  if (hasToSettle) isUnsettled = true;
  markUnfinished();
}

/** Adds an entry for a step that added one thing and may have replaced another. Requires: there is room for it. */
export function record(step: u32, owner: usize, added: usize, replaced: usize): void {
  recordDetail(step, owner, u64(added) | (u64(replaced) << 32), replaced !== 0);
}

function restoreBytes(entry: JournalEntry): void {
  if (entry.tag === 1) store<u8>(entry.owner, u8(entry.detail));
  else store<u64>(entry.owner, entry.detail);
}

const BYTES_CHANGED = defineStep(restoreBytes, settleNothing);

/** Journals `count` fields at `address`, of eight bytes or of one. Call it before changing any of them in place. */
export function saveForUndo(address: usize, count: u32, width: u32 = 8): void {
  reserveEntries(count);
  for (; count; count--, address += width)
    recordDetail(BYTES_CHANGED, address, load<u64>(address), false, width);
}

/** Call this with each change to `owner` that the journal cannot undo. It does nothing in the released build. */
export function passPointOfNoReturn(owner: usize): void {
  if (ASC_NO_ASSERT || owner === exempt) return;
  setPastReturn(true);
  markUnfinished();
}

export function isJournalEmpty(): bool {
  return count === 0;
}

/** Makes the steps so far final, before the command ends. */
export function commit(): void {
  if (!count) return;
  passPointOfNoReturn(usize.MAX_VALUE);
  for (let index: u32 = 0; isUnsettled && index < count; index++) {
    call_indirect<void>(stepAt(entryAt(index).step).settle, entryAt(index));
  }
  isUnsettled = false;
  count = 0;
}

export function journalLength(): u32 {
  return count;
}

/** Undoes the steps that have come since the journal had this length. */
export function rollBackTo(length: u32): void {
  assert(!isPastReturn, "a command failed after a step that cannot be undone");
  while (count > length) {
    const entry = entryAt(--count);
    call_indirect<void>(stepAt(entry.step).undo, entry);
  }
}

export function rollBack(): void {
  rollBackTo(0);
  isUnsettled = false;
}

/**
 * Commits, and goes back to the fixed array of entries, since a larger one is working space that is about to be freed.
 */
export function closeJournal(): void {
  commit();
  entries = residentEntries;
  capacity = RESIDENT_ENTRIES;
  exempt = 0;
  if (!ASC_NO_ASSERT) setPastReturn(false);
}
