// A commit is a transaction that writes. Unlike MULTI, it can depend on what the store holds, and it never runs twice.

type Argument = string | number | Uint8Array;

/** A lower-case name and its arguments. An array stands for its elements, however many there are. */
export type Command = [name: string, ...args: (Argument | readonly Argument[])[]];

/** A read, and the reply that it must give. */
export type Expectation = [read: Command, reply: string | null];

export interface Commit {
  /** They run first, and their replies are the commit's. */
  reads?: Command[];
  /** Unless all of these hold, nothing is written and there are no replies. */
  expected?: Expectation[];
  /** None may have more than `MOST_ARGUMENTS`. */
  writes: Command[];
  /** Whether it removes data, and so must run even in a full store. */
  isRemoval?: boolean;
}

/** Lua passes fewer than 8,000 values to a function. */
export const MOST_ARGUMENTS = 4000;

/** No command of Redis's: `[APPEND_TAIL, key, other, start]` appends the other string's bytes from `start` on. */
export const APPEND_TAIL = "appendtail";

export type Call = (command: Command, asBytes?: boolean) => unknown;

export const holds = (call: Call, expected: readonly Expectation[]): boolean =>
  expected.every(([read, reply]) => String(call(read) ?? "") === (reply ?? ""));

/** For a store in this process, where nothing can come between two calls and nothing is sent again. */
export function commitBy(call: Call, { reads = [], expected = [], writes }: Commit): unknown[] | undefined {
  if (!holds(call, expected)) return undefined;
  const replies = reads.map((read) => call(read));
  for (const write of writes) {
    const [name, key, other, start] = write;
    if (name === APPEND_TAIL) call(["append", key, call(["getrange", other, start, -1], true) as Uint8Array]);
    else call(write);
  }
  return replies;
}
