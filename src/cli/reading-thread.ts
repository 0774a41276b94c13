// The program of each thread that reads a report's parts beside the main one.
import { parentPort } from "node:worker_threads";
import { PartReader } from "../report/input/part-reader.js";
import type { Job, Plan } from "../report/input/plan.js";
import { Scanner } from "../report/scanner/scanner.js";
import { fileAt } from "./disk-file.js";

/** A job is of the same source as the one before, unless it names another. */
export interface Question {
  job: Job;
  source?: { plan: Plan; path: string | undefined };
}

const scanner = new Scanner();
let reader: PartReader | undefined;

async function answer({ job, source }: Question): Promise<void> {
  if (source) {
    reader?.free();
    reader = await PartReader.open(
      scanner,
      source.plan,
      source.path === undefined ? undefined : fileAt(source.path),
    );
  }
  const block = await (reader as PartReader).read(job);
  parentPort?.postMessage(block, [block.times.buffer as ArrayBuffer]);
}

let turn = Promise.resolve();
parentPort?.on("message", (question: Question) => {
  turn = turn.then(() => answer(question));
});
