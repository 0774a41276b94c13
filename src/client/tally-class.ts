// What the `Tally` of the main entry and that of tallykv/lite have in common, which is all but their families.

import { ONLY_IN_FULL } from "../kernel/absent.js";
import type { Repertoire } from "../kernel/family.js";
import { Session } from "../kernel/session.js";
import { loadWholeSnapshot, snapshotBytes } from "../snapshot/snapshot.js";
import { Caller } from "./caller.js";
import { CommandChain } from "./chain.js";
import { Client, callerOf } from "./client.js";
import { engineOf } from "./internals.js";
import { installRefusals } from "./methods.js";
import { createEngine } from "./options.js";
import type { SnapshotOptions, TallyOptions } from "./types.js";

/**
 * Makes a class with a method for each of the repertoire's commands. `Methods` declares their types. Each repertoire
 * has classes of its own, so that loading the main entry adds no command to a lite engine.
 */
export function tallyClass<Methods>(repertoire: Repertoire): new (options?: TallyOptions) => Methods {
  class Chain extends CommandChain {}

  class View extends Client {
    protected override createView(caller: Caller, asBytes: boolean): Client {
      return new View(caller, asBytes);
    }

    protected override createChain(caller: Caller, asBytes: boolean): CommandChain {
      return new Chain(caller, asBytes);
    }
  }

  class Store extends View {
    constructor(options: TallyOptions = {}) {
      super(new Caller(new Session(createEngine(repertoire, options)), true), false);
    }

    snapshot(): Uint8Array {
      return snapshotBytes(engineOf(this));
    }

    session(): Client {
      return new View(new Caller(new Session(engineOf(this)), false), false);
    }

    close(): void {
      callerOf(this).closeEngine();
    }

    [Symbol.dispose](): void {
      this.close();
    }
  }

  const { commands } = repertoire.table;
  Client.install(View.prototype, commands);
  CommandChain.install(Chain.prototype, commands);
  for (const { prototype } of [View, Chain]) installRefusals(prototype, ONLY_IN_FULL);
  return Store as unknown as new (
    options?: TallyOptions,
  ) => Methods;
}

export function fromSnapshot<Db extends object>(
  Class: new (options: TallyOptions) => Db,
  bytes: Uint8Array,
  { onSkip, ...options }: SnapshotOptions = {},
): Db {
  const db = new Class(options);
  loadWholeSnapshot(engineOf(db), bytes, onSkip);
  return db;
}
