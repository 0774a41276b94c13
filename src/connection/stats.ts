import type { Command } from "../kernel/command.js";

/** Reading the clock costs as much as a command, so after its first calls a command is timed only once in this many. */
const CALLS_A_TIMING = 64;
const MOST_ERROR_CODES = 128;

export class CommandStats {
  calls = 0;
  rejected = 0;
  failed = 0;
  private timedCalls = 0;
  private timedMilliseconds = 0;

  /** Counts a call, and tells whether to time it. */
  count(): boolean {
    return ++this.calls < CALLS_A_TIMING || this.calls % CALLS_A_TIMING === 0;
  }

  addTiming(milliseconds: number): void {
    // A sample stands for the calls that were skipped before it.
    const weight = this.calls <= CALLS_A_TIMING ? 1 : CALLS_A_TIMING;
    this.timedCalls += weight;
    this.timedMilliseconds += weight * milliseconds;
  }

  get microsecondsACall(): number {
    return this.timedCalls === 0 ? 0 : (1000 * this.timedMilliseconds) / this.timedCalls;
  }
}

/** What INFO reports and CONFIG RESETSTAT clears. */
export class Stats {
  connections = 0;
  rejectedConnections = 0;
  inputBytes = 0;
  outputBytes = 0;
  inputLimitClosures = 0;
  outputLimitClosures = 0;
  evictedClients = 0;
  commandsASecond = 0;
  readonly commands = new Map<Command, CommandStats>();
  /** How many error replies there were with each code, such as WRONGTYPE. */
  readonly errors = new Map<string, number>();

  of(command: Command): CommandStats {
    let stats = this.commands.get(command);
    if (stats === undefined) {
      stats = new CommandStats();
      this.commands.set(command, stats);
    }
    return stats;
  }

  countError(code: string): void {
    // The codes are limited in number and form, since a script can make up any.
    if (!this.errors.has(code) && (this.errors.size >= MOST_ERROR_CODES || !/^[\w-]{1,64}$/.test(code)))
      return;
    this.errors.set(code, (this.errors.get(code) ?? 0) + 1);
  }
}
