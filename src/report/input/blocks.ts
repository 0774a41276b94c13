// Shares a source's parts among the threads, and gives their blocks in the source's order.
//
//   parts      0      1      2      3      4      5
//   read by    here   other  other  other  here   other      this thread reads when it has no block to give
//
// A part is read on the guess that it starts between two rows, under the header that was last seen. If the block before
// it shows otherwise, as when a quoted cell runs across the cut, the part is read again here.

import type { Scanner } from "../scanner/scanner.js";
import type { Table, Threads } from "../types.js";
import { PartReader } from "./part-reader.js";
import { workOf } from "./parts.js";
import type { Block, Carry, Job, Part, Plan } from "./plan.js";

/** How much another thread is given ahead, in parts of text: enough to keep it busy while this one writes a batch. */
const WORK_AHEAD = 32;
/** A shorter source is done before another thread would have started. */
export const WORK_DONE_HERE = 4;

const workIn = (part: Part): number => ("group" in part ? workOf({ rows: part.to - part.from }) : 1);

/** Hears of each block as it arrives, in the order in which its reader made them. The first reader is this thread. */
export type Receiver<T> = (block: Block, reader: number) => T;

interface Turn<T> {
  readonly job: Job;
  readonly done: Promise<void>;
  result?: { block: Block; received: T };
}

export interface Reading<T> {
  scanner: Scanner;
  table: Table;
  plan: Plan;
  threads?: Threads;
  nameCount(): number;
  receive: Receiver<T>;
}

/** A block is good until the next is asked for. */
export async function* blocksOf<T>(reading: Reading<T>): AsyncGenerator<{ block: Block; received: T }> {
  const { scanner, table, plan, threads, nameCount, receive } = reading;
  const parts = table.parts();
  const turns: Turn<T>[] = [];
  const others = table.file && !table.file.path ? [] : (threads?.others ?? []);
  /** By thread, the work that it has been given and has not finished. */
  const backlogs = others.map(() => 0);
  let [workTaken, workWaiting] = [0, 0];
  let carry: Carry = {};
  let hasMore = true;
  const spares: ArrayBuffer[] = [];

  async function nextJob(): Promise<Job | undefined> {
    const { done, value: part } = await parts.next();
    hasMore = !done;
    if (done) return undefined;
    workTaken += workIn(part);
    workWaiting += workIn(part);
    return { part, carry: { order: carry.order }, nameCount: nameCount(), spare: spares.pop() };
  }

  async function feedOthers(): Promise<void> {
    while (hasMore && others.length > 0 && Math.max(workTaken, table.work ?? 0) > WORK_DONE_HERE) {
      const at = backlogs.indexOf(Math.min(...backlogs));
      // Near the end, no thread is given more than is left for this one.
      const most = Math.min(WORK_AHEAD, (table.work ?? Infinity) - workTaken);
      if (backlogs[at] >= most || workWaiting >= WORK_AHEAD * (others.length + 1)) return;
      const job = await nextJob();
      if (!job) return;
      backlogs[at] += workIn(job.part);
      const done = others[at].read(plan, table.file?.path, job).then((block) => {
        backlogs[at] -= workIn(job.part);
        turn.result = { block, received: receive(block, at + 1) };
      });
      const turn: Turn<T> = { job, done };
      // A failure is thrown when this part's turn comes.
      done.catch(() => {});
      turns.push(turn);
    }
  }

  // The other threads start while this one gets ready.
  await feedOthers();
  const reader = await PartReader.open(scanner, plan, table.file);
  async function readHere(job: Job): Promise<{ block: Block; received: T }> {
    const block = await reader.read(job);
    return { block, received: receive(block, 0) };
  }

  try {
    while (hasMore || turns.length > 0) {
      await feedOthers();
      const [first] = turns;
      if (first?.result) {
        const { part, carry: guess } = first.job;
        const isRight = !carry.rest && String(guess.order) === String(carry.order);
        const result = isRight ? first.result : await readHere({ part, carry, nameCount: nameCount() });
        turns.shift();
        workWaiting -= workIn(part);
        ({ carry } = result.block);
        yield result;
        spares.push(result.block.times.buffer as ArrayBuffer);
      } else if (hasMore && workWaiting < WORK_AHEAD * (others.length + 1)) {
        const job = await nextJob();
        if (job) turns.push({ job, done: Promise.resolve(), result: await readHere(job) });
      } else {
        await first?.done;
      }
      if (others.length > 0) await threads?.listen();
    }
    if (carry.rest)
      yield await readHere({
        part: { bytes: new Uint8Array(0) },
        carry,
        isLast: true,
        nameCount: nameCount(),
      });
  } finally {
    await Promise.allSettled(turns.map(({ done }) => done));
    reader.free();
  }
}
