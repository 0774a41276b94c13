// What Analytics needs of any store, and how to read its replies.

type Argument = string | number | Uint8Array;

/** A lower-case name and its arguments. An array stands for its elements, however many there are. */
export type Command = [name: string, ...args: (Argument | readonly Argument[])[]];

export interface Port {
  /** Runs commands as one transaction, in the slot of the key `route`. Rejects with the first error. */
  run(route: string, commands: Command[]): Promise<unknown[]>;
  /** The bytes of strings in one slot, all as of one moment (MGET). It works on a read-only replica. */
  readBytes(keys: string[]): Promise<(Uint8Array | null)[]>;
  /** The `maxmemory-policy` of every primary that will tell it, by CONFIG or else INFO. */
  evictionPolicies(): Promise<string[]>;
}

/** Like `Promise.all`, but nothing is still in flight when it rejects. */
export async function allFinished<T>(tasks: Promise<T>[]): Promise<T[]> {
  if (tasks.length > 1) await Promise.allSettled(tasks);
  return Promise.all(tasks);
}

/** Cuts a list into pages, so that no command or transaction holds a server up for long. */
export const pagesOf = <T>(list: readonly T[], size: number): T[][] =>
  Array.from({ length: Math.ceil(list.length / size) }, (_, page) =>
    list.slice(page * size, (page + 1) * size),
  );

export function groupBy<T, Key>(list: Iterable<T>, keyOf: (element: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const element of list) {
    const key = keyOf(element);
    const group = groups.get(key);
    if (group) group.push(element);
    else groups.set(key, [element]);
  }
  return groups;
}

/** The members and scores of a WITHSCORES reply, which is flat in RESP2 and paired in RESP3. */
export function scoredMembers(reply: unknown): [member: string, score: number][] {
  const flat = (reply as unknown[]).flat();
  return Array.from({ length: flat.length / 2 }, (_, i) => [String(flat[2 * i]), Number(flat[2 * i + 1])]);
}
