// An engine in this process as a store. Batches and questions run in it as single commands of their own.

import { toBytes, toText } from "../../../bytes.js";
import type { Caller } from "../../../client/caller.js";
import { type Client, callerOf } from "../../../client/client.js";
import { present } from "../../../client/replies.js";
import { reentered } from "../../../errors.js";
import { findString } from "../../../families/strings/type.js";
import type { Command as KernelCommand } from "../../../kernel/command.js";
import { type Args, command, GROW, noKeys, PURE, READ } from "../../../kernel/command.js";
import type { Engine } from "../../../kernel/engine.js";
import type { Frame } from "../../../kernel/frame.js";
import { status } from "../../../shape.js";
import type { StringValue } from "../../../wasm/values/string.js";
import type { Call, Commit, Expectation } from "../commit.js";
import { commitBy, holds } from "../commit.js";
import type { Command, Log, Port } from "../port.js";
import { TOKEN_BYTES } from "../tokens.js";

const NO_ARGUMENTS: Args = [];

type Work<T> = (frame: Frame) => T;

export const generationOf = (log: StringValue): string =>
  toText(log.slice(0, Math.min(TOKEN_BYTES, log.length)));

export class Embedded implements Port {
  readonly #caller: Caller;
  #work: Work<unknown> | undefined;
  #answer: unknown;
  readonly #reading = this.#command(READ | PURE);
  readonly #writing = this.#command(GROW);
  readonly #calling = this.#command(0);
  readonly #callingToRead = this.#command(PURE);

  constructor(client: object) {
    this.#caller = callerOf(client as Client);
  }

  /** It throws once the `Tally` is closed. */
  get engine(): Engine {
    return this.#caller.session.engine;
  }

  /** It changes nothing, so it works on a replica and in a full store. `work` may run more than once. */
  read<T>(work: Work<T>): T {
    return this.#execute(this.#reading, work);
  }

  /** All or nothing, and one group in the log. `work` may run more than once. */
  write<T>(work: Work<T>): T {
    return this.#execute(this.#writing, work);
  }

  async run(_route: string, commands: Command[]): Promise<unknown[]> {
    const { table } = this.#caller.session;
    const onlyReads = commands.every(([name]) => (table.find(name)?.flags ?? 0) & READ);
    return this.#execute(onlyReads ? this.#callingToRead : this.#calling, (frame) => {
      const call = this.#callIn(frame);
      return commands.map((command) => call(command));
    });
  }

  async commit(_receipts: string | undefined, commit: Commit): Promise<unknown[] | undefined> {
    const { engine } = this;
    return this.#execute(this.#calling, (frame) => {
      const { maxmemory } = engine;
      if (commit.isRemoval) engine.maxmemory = 0;
      try {
        return commitBy(this.#callIn(frame), commit);
      } finally {
        engine.maxmemory = maxmemory;
      }
    });
  }

  holds(expected: readonly Expectation[]): boolean {
    return this.#execute(this.#callingToRead, (frame) => holds(this.#callIn(frame), expected));
  }

  async readBytes(keys: string[]): Promise<(Uint8Array | null)[]> {
    const values = this.read(({ db }) => keys.map((key) => findString(db, key)?.get()));
    return values.map((value) => (value === undefined ? null : toBytes(value)));
  }

  async openLog(key: string): Promise<Log> {
    const opened = this.read(({ db }) => {
      const log = findString(db, key);
      return log && { length: log.length, generation: generationOf(log) };
    });
    const read = async (start: number, target: Uint8Array): Promise<boolean> =>
      this.read(({ db }) => {
        const log = findString(db, key);
        if (!log || generationOf(log) !== opened?.generation || log.length < start + target.length)
          return false;
        log.copyTo(target, start);
        return true;
      });
    return { key, length: opened?.length ?? 0, read };
  }

  async evictionPolicies(): Promise<string[]> {
    return [this.engine.eviction.policy];
  }

  #callIn(frame: Frame): Call {
    return ([name, ...given], asBytes = false) => {
      const args = given.flat();
      const command = frame.session.table.resolve(name, args);
      frame.wantsText = !asBytes;
      return present(command.reply, frame.call(command, args), asBytes);
    };
  }

  #command(flags: number): KernelCommand {
    return command("analytics", 1, flags, noKeys, status, (frame) => {
      this.#answer = this.#work?.(frame);
      return null;
    });
  }

  #execute<T>(kind: KernelCommand, work: Work<T>): T {
    const { session } = this.#caller;
    if (session.engine.isBusy) throw reentered();
    this.#work = work;
    try {
      session.engine.execute(session, kind, NO_ARGUMENTS, true);
      return this.#answer as T;
    } finally {
      this.#work = this.#answer = undefined;
    }
  }
}
