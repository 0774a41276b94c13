// The threads that read a report's parts beside the main one.
import { availableParallelism } from "node:os";
import { setImmediate } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { WORK_DONE_HERE } from "../report/input/blocks.js";
import { workOf } from "../report/input/parts.js";
import type { Block, Job, Plan } from "../report/input/plan.js";
import type { OtherThread, Source, Threads } from "../report/types.js";
import type { Question } from "./reading-thread.js";

/** With the main one. That thread alone writes to the store, so more would only wait for it, each with its dictionaries. */
const MOST_THREADS = 4;

/** The program's own flags, such as --import, are not for these threads, and nothing that they make lives long. */
const THREAD_OPTIONS = { execArgv: [], resourceLimits: { maxYoungGenerationSizeMb: 6 } };

class ReadingThread implements OtherThread {
  readonly #asked: { resolve(block: Block): void; reject(error: Error): void }[] = [];
  #worker: Worker | undefined;
  #failure: Error | undefined;
  #plan: Plan | undefined;

  start(): Worker {
    this.#worker ??= new Worker(new URL("reading-thread.js", import.meta.url), THREAD_OPTIONS)
      .on("message", (block) => this.#asked.shift()?.resolve(block))
      .on("error", (error) => {
        this.#failure = error;
        for (const { reject } of this.#asked.splice(0)) reject(error);
      });
    return this.#worker;
  }

  async stop(): Promise<void> {
    await this.#worker?.terminate();
  }

  read(plan: Plan, path: string | undefined, job: Job): Promise<Block> {
    return new Promise((resolve, reject) => {
      if (this.#failure) throw this.#failure;
      const question: Question = plan === this.#plan ? { job } : { job, source: { plan, path } };
      this.#plan = plan;
      this.start().postMessage(question, job.spare && [job.spare]);
      this.#asked.push({ resolve, reject });
    });
  }
}

/** Gives `work` a thread for each other core. They start at once for a long file, and else when they are first used. */
export async function withThreads<T>(sources: Source[], work: (threads: Threads) => Promise<T>): Promise<T> {
  const length = Math.min(MOST_THREADS, availableParallelism()) - 1;
  const others = Array.from({ length }, () => new ReadingThread());
  if (sources.some(({ file }) => file && workOf({ bytes: file.byteLength }) > WORK_DONE_HERE))
    for (const thread of others) thread.start();
  let stopping: Promise<unknown> | undefined;
  const stop = (): void => {
    stopping ??= Promise.all(others.map((thread) => thread.stop()));
  };
  try {
    return await work({ others, listen: () => setImmediate(), stop });
  } finally {
    stop();
    await stopping;
  }
}
