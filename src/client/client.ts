import type { Command } from "../kernel/command.js";
import { type Caller, SHORT_CALL, shortCountsOf } from "./caller.js";
import type { CommandChain } from "./chain.js";
import { blameCaller, installMethods } from "./methods.js";

export let callerOf: (client: Client) => Caller;

/** A method for each command. The types of the methods are in each family's folder. */
export abstract class Client {
  readonly #caller: Caller;
  readonly #asBytes: boolean;
  #bytes: Client | undefined;

  constructor(caller: Caller, asBytes: boolean) {
    this.#caller = caller;
    this.#asBytes = asBytes;
  }

  static {
    callerOf = (client) => client.#caller;
  }

  /** Gives a subclass a method for each of these commands. */
  static install(prototype: Client, commands: readonly Command[]): void {
    installMethods(prototype, commands, (command) => {
      // V8 inlines a method where it is called, and then works out most checks once. It does so only while the way up to
      // `Engine.execute` is under about 750 bytes of bytecode.
      const shortCounts = shortCountsOf(command);
      return function method(this: Client, a: unknown, b: unknown, c: unknown, d: unknown, e: unknown) {
        // biome-ignore-start lint/complexity/noArguments: a rest parameter would allocate an array for every call.
        const count = arguments.length;
        const caller = this.#caller;
        try {
          if (count <= SHORT_CALL && (shortCounts >> count) & 1) {
            const args = caller.hold(count, a, b, c, d, e);
            if (args !== undefined) return caller.execute(command, args, this.#asBytes);
          }
          return this.#runLong(command, ...arguments);
          // biome-ignore-end lint/complexity/noArguments: the arguments have been read.
        } catch (thrown) {
          throw blameCaller(thrown, method);
        }
      };
    });
  }

  get bytes(): Client {
    this.#bytes ??= this.#asBytes ? this : this.createView(this.#caller, true);
    return this.#bytes;
  }

  call(name: unknown, ...args: unknown[]): unknown {
    try {
      return this.#caller.run(this.#caller.find(name, args), args, this.#asBytes);
    } catch (thrown) {
      throw blameCaller(thrown, Client.prototype.call);
    }
  }

  multi(): CommandChain {
    return this.createChain(this.#caller, this.#asBytes);
  }

  protected abstract createView(caller: Caller, asBytes: boolean): Client;

  protected abstract createChain(caller: Caller, asBytes: boolean): CommandChain;

  #runLong(command: Command, ...given: unknown[]): unknown {
    return this.#caller.run(command, given, this.#asBytes);
  }
}
