// The one place that knows the stores apart. Everything else speaks commands.
import type { Tally } from "../index.js";

type Argument = string | number;

/** A lower-case name and its arguments. An array stands for the whole variadic part. */
export type Command = [name: string, ...args: (Argument | readonly Argument[] | Uint32Array)[]];

export interface Port {
  /** Whether `setbits` and the count-only commands exist, and commands cost no round trip. */
  readonly embedded: boolean;
  /** Runs commands as one transaction, in the slot of the key `route`. Rejects with the first error. */
  run(route: string, commands: Command[]): Promise<unknown[]>;
  /** Sends a command with no key to every primary, and gives the replies of those that allow it. */
  askPrimaries(...words: string[]): Promise<unknown[]>;
}

interface Ioredis {
  multi(commands: string[][]): { exec(): Promise<[Error | null, unknown][] | null> };
  call(...words: string[]): Promise<unknown>;
  nodes?(role: "master"): Ioredis[];
}

interface NodeRedis {
  multi(route?: string): { addCommand(...args: unknown[]): unknown; exec(): Promise<unknown[]> };
  sendCommand(words: string[]): Promise<unknown>;
  masters?: unknown[];
  _keyPrefix?: string | Uint8Array;
  nodeClient(node: unknown): Promise<NodeRedis>;
}

const wordsOf = (command: Command): string[] =>
  command.flatMap((part) => (typeof part === "object" ? Array.from(part, String) : String(part)));

function throwFirstError(replies: unknown[]): unknown[] {
  for (const reply of replies) if (reply instanceof Error) throw reply;
  return replies;
}

async function answered(questions: Promise<unknown>[]): Promise<unknown[]> {
  const outcomes = await Promise.allSettled(questions);
  return outcomes.flatMap((outcome) => (outcome.status === "fulfilled" ? [outcome.value] : []));
}

function embeddedPort(db: Tally): Port {
  const call = db.call.bind(db) as (...command: Command) => unknown;
  const attempt = (command: Command): unknown => {
    try {
      return call(...command);
    } catch (error) {
      return error;
    }
  };
  return {
    embedded: true,
    // As in EXEC, an error does not stop later commands, so scratch keys are always deleted.
    run: async (_route, commands) => throwFirstError(commands.map(attempt)),
    askPrimaries: async (name, ...args) => [attempt([name, ...args])],
  };
}

function ioredisPort(client: Ioredis): Port {
  return {
    embedded: false,
    async run(_route, commands) {
      const results = await client
        .multi(commands.map(wordsOf))
        .exec()
        .catch((error: Error & { previousErrors?: Error[] }) => {
          // EXECABORT does not say why; the refusal behind it does.
          throw error.previousErrors?.[0] ?? error;
        });
      if (!results) throw new Error("The transaction was aborted by a WATCH on the same connection");
      return throwFirstError(results.map(([error, reply]) => error ?? reply));
    },
    askPrimaries: (...words) =>
      answered((client.nodes?.("master") ?? [client]).map((node) => node.call(...words))),
  };
}

function nodeRedisPort(client: NodeRedis): Port {
  // node-redis adds no prefix to raw commands, so clients with different prefixes would share their data.
  if (client._keyPrefix?.length) {
    throw new TypeError(
      "A node-redis client's keyPrefix cannot be applied: use the namespace option instead",
    );
  }
  const isCluster = "masters" in client;
  return {
    embedded: false,
    run(route, commands) {
      const transaction = client.multi(isCluster ? route : undefined);
      for (const words of commands.map(wordsOf)) {
        if (isCluster) transaction.addCommand(route, false, words);
        else transaction.addCommand(words);
      }
      return transaction.exec().catch((error: Error & { replies?: unknown[] }) => {
        throwFirstError(error.replies ?? []);
        throw error;
      });
    },
    askPrimaries(...words) {
      const nodes = client.masters?.map((master) => client.nodeClient(master)) ?? [client];
      return answered(nodes.map(async (node) => (await node).sendCommand(words)));
    },
  };
}

export function portTo(store: unknown): Port {
  const has = (method: string): boolean => typeof Object(store)[method] === "function";
  if (has("bitopcount") && has("call")) return embeddedPort(store as Tally);
  if (has("pipeline") && has("call")) return ioredisPort(store as Ioredis);
  // node-redis's Sentinel client takes its arguments in another order.
  if (has("sendCommand") && has("multi") && !has("getMasterNode")) return nodeRedisPort(store as NodeRedis);
  throw new TypeError("store must be a Tally, or an ioredis or node-redis client (single or cluster)");
}

/** Like `Promise.all`, but nothing is still in flight when it rejects. */
export async function allFinished<T>(tasks: Promise<T>[]): Promise<T[]> {
  if (tasks.length > 1) await Promise.allSettled(tasks);
  return Promise.all(tasks);
}

/** The members and scores of a WITHSCORES reply, which is flat in RESP2 and paired in RESP3. */
export function scoredMembers(reply: unknown): [member: string, score: number][] {
  const flat = (reply as unknown[]).flat();
  return Array.from({ length: flat.length / 2 }, (_, i) => [String(flat[2 * i]), Number(flat[2 * i + 1])]);
}
