// Memory that lives for one command: the fixed buffers shared with the host, and working space, which is borrowed from
// the heap.

import { BATCH, STAGE_BYTES } from "../../src/wasm/layout";
import { full } from "./host";
import { excludeFromUsed, footprint, free, isPastReturn, tryAllocateUnmetered } from "./memory";

/** The two stages are the buffers into which the host copies arguments. */
export const firstStage = memory.data(STAGE_BYTES + 16, 16);
export const secondStage = memory.data(STAGE_BYTES + 16, 16);
/** The buffer for results: a 32-bit count, and then that many 32-bit values. */
export const output = memory.data(4 + BATCH * 16, 16);
/** The address of a flag that is set while `finish` has work to do, so that the host can usually skip the call. */
export const unfinished = memory.data(4, 4);

/** The header of a block of working space. It chains the blocks, so that all can be freed when the command ends. */
@unmanaged
class Loan {
  previous: usize;
}

let latestLoan: usize = 0;

export function markUnfinished(): void {
  store<u32>(unfinished, 1);
}

export function clearOutput(): void {
  store<u32>(output, 0);
}

export function addOutput(value: usize): void {
  const count = load<u32>(output) + 1;
  assert(count <= u32(BATCH * 4));
  store<u32>(output, count);
  store<usize>(output + (count << 2), value);
}

export function outputAt(index: u32): usize {
  return load<usize>(output + (index << 2), 4);
}

/** Allocates working space, which is freed when the command ends. It does not count against the limit. */
export function borrow(bytes: u32): usize {
  assert(!isPastReturn, "memory was needed after a step that cannot be undone");
  const loan = tryAllocateUnmetered(u64(bytes) + offsetof<Loan>());
  if (!loan) full(bytes);
  excludeFromUsed(footprint(loan));
  changetype<Loan>(loan).previous = latestLoan;
  latestLoan = loan;
  markUnfinished();
  return loan + offsetof<Loan>();
}

export function returnLoans(): void {
  while (latestLoan) {
    const loan = latestLoan;
    latestLoan = changetype<Loan>(loan).previous;
    excludeFromUsed(-i64(footprint(loan)));
    free(loan);
  }
}
