import { kernelsOf } from "./analytics-kernels.js";
import { Core } from "./core.js";

export const MAX_ORDERED_STEPS = 16;
const RECORD_BYTES = 8;

/** Counts an ordered funnel. It has a core of its own, so that its state lasts while it waits for each day's bytes. */
export class FunnelWalk {
  readonly #core = new Core();

  constructor(
    private readonly steps: number,
    private readonly within: number,
  ) {
    kernelsOf(this.#core).funnelStart(steps);
  }

  /**
   * Adds one day: the stored sequence of events for each step. Requires: `origin` is above 0, and the days come in
   * order.
   */
  addDay(sequences: readonly (Uint8Array | null)[], origin: number): void {
    const core = this.#core;
    const counts = sequences.map((bytes) => Math.floor((bytes?.length ?? 0) / RECORD_BYTES));
    const address = kernelsOf(core).funnelReserve(counts.reduce((sum, count) => sum + count, 0)) >>> 0;
    let end = 0;
    for (let step = this.steps - 1; step >= 0; end += counts[step--]) {
      core.bytes.set(
        sequences[step]?.subarray(0, counts[step] * RECORD_BYTES) ?? [],
        address + end * RECORD_BYTES,
      );
      kernelsOf(core).funnelMark(end, counts[step], step);
    }
    kernelsOf(core).funnelWalk(end, origin, this.within);
  }

  /** How many users have reached each step. */
  get counts(): number[] {
    return Array.from({ length: this.steps }, (_, step) => kernelsOf(this.#core).funnelReached(step));
  }
}
