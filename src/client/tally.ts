import { commandTable } from "../commands/index.js";
import { Session } from "../engine/session.js";
import { Caller } from "./caller.js";
import { Client, callerOf } from "./client.js";
import { createEngine } from "./options.js";
import type { SharedCommands, TallyOptions, TallySession } from "./types.js";

const TypedClient = Client as unknown as new (caller: unknown, asBytes: boolean) => SharedCommands;

const callerIn = (db: Tally): Caller => callerOf(db as unknown as Client);

/** Redis's data structures, in this process. Each command is a synchronous method. */
export class Tally extends TypedClient {
  constructor(options: TallyOptions = {}) {
    super(new Caller(new Session(createEngine(options), commandTable), true), false);
  }

  /** The same methods on the same data, with their own SELECT, WATCH and MULTI. */
  session(): TallySession {
    const session = new Session(callerIn(this).session.engine, commandTable);
    return new Client(new Caller(session, false), false) as unknown as TallySession;
  }

  /** Lets go of the data. It is optional, and a second call does nothing. */
  close(): void {
    callerIn(this).closeEngine();
  }

  [Symbol.dispose](): void {
    this.close();
  }
}
