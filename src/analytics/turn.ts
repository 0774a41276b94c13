const LONGEST_TURN_MS = 20;

/** Long work's hold on the event loop. An embedded engine's promises alone would never let the loop turn. */
export class Turn {
  #start = performance.now();

  /** Lets the event loop turn, if it has been held for long. */
  async breathe(): Promise<void> {
    if (performance.now() - this.#start < LONGEST_TURN_MS) return;
    await new Promise((resolve) => setTimeout(resolve));
    this.#start = performance.now();
  }

  /** Does one job after another, so that only one's memory is in use. */
  async inSequence<Job, Result>(
    jobs: readonly Job[],
    work: (job: Job) => Promise<Result>,
  ): Promise<Result[]> {
    const results: Result[] = [];
    for (const job of jobs) {
      results.push(await work(job));
      await this.breathe();
    }
    return results;
  }
}
