/** What connections need from the runtime. Its time is real, whatever clock the engine has. */
export interface Platform {
  /** A clock that gives milliseconds and never goes back. */
  readonly stopwatch: { now(): number };
  /** The default of `maxmemory-clients`. 0 is no limit. */
  readonly allClientsBytes: number;
  /** Runs `work` once the input that is ready has been read. */
  defer(work: () => void): void;
  /**
   * Runs `work` once after a delay, and returns a function that cancels it. Requires: `milliseconds` is below 2 ** 31.
   */
  after(milliseconds: number, work: () => void): () => void;
  /** Runs `work` repeatedly, and returns a function that stops it. The timer must not keep the program alive. */
  every(milliseconds: number, work: () => void): () => void;
  /** Reports a fault that no client can be told of. */
  warn(message: string): void;
}
