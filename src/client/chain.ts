import { detach } from "../bytes.js";
import { error, execAborted } from "../errors.js";
import { type Command, UNQUEUED } from "../kernel/command.js";
import type { Call } from "../kernel/session.js";
import type { Caller } from "./caller.js";
import { blameCaller, installMethods } from "./methods.js";

/** What `multi()` gives. It queues privately, so the session is in MULTI only while `exec` runs. */
export class CommandChain {
  readonly #caller: Caller;
  readonly #asBytes: boolean;
  #calls: Call[] = [];
  #isDoomed = false;

  constructor(caller: Caller, asBytes: boolean) {
    this.#caller = caller;
    this.#asBytes = asBytes;
  }

  /** Gives a subclass a method for each of these commands that can be queued. */
  static install(prototype: CommandChain, commands: readonly Command[]): void {
    const queued = commands.filter(({ flags }) => !(flags & UNQUEUED));
    installMethods(
      prototype,
      queued,
      (command) =>
        function method(this: CommandChain, ...args: unknown[]) {
          return this.#queue(() => command, args, method);
        },
    );
  }

  call(name: unknown, ...args: unknown[]): this {
    return this.#queue(() => this.#caller.find(name, args), args, CommandChain.prototype.call);
  }

  exec(): unknown {
    try {
      const replies = this.#run();
      if (Array.isArray(replies))
        for (const reply of replies) blameCaller(reply, CommandChain.prototype.exec);
      return replies;
    } catch (thrown) {
      throw blameCaller(thrown, CommandChain.prototype.exec);
    }
  }

  #run(): unknown {
    const { session } = this.#caller;
    const calls = this.#calls;
    const isDoomed = this.#isDoomed;
    this.#calls = [];
    this.#isDoomed = false;
    session.execute(session.resolve("multi", []), []);
    try {
      if (isDoomed) throw execAborted();
      for (const { command, args } of calls) session.execute(command, args);
    } catch (thrown) {
      session.discard();
      throw thrown;
    }
    return this.#caller.execute(session.resolve("exec", []), [], this.#asBytes);
  }

  /** As in Redis, a command that is refused here makes `exec` refuse them all. */
  #queue(find: () => Command, given: readonly unknown[], method: (...args: never[]) => unknown): this {
    try {
      const { command, args } = this.#caller.prepare(find(), given);
      if (command.flags & UNQUEUED) throw error(`${command.name.toUpperCase()} inside MULTI is not allowed`);
      this.#calls.push({ command, args: args.map(detach) });
    } catch (thrown) {
      this.#isDoomed = true;
      throw blameCaller(thrown, method);
    }
    return this;
  }
}
