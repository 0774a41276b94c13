import type { Bulk } from "../bytes.js";
import type { Database } from "../kernel/database.js";
import type { RequestParser } from "../resp/request-parser.js";
import { type Cursor, readShortCommand } from "../resp/short-commands.js";
import { KeyRun } from "../wasm/key-run.js";
import type { Cell } from "../wasm/records.js";
import type { KeyCache } from "../wasm/values/key-cache.js";

const MOST_COMMANDS = 32;
/** Fewer lookups do not repay the call. */
const FEWEST_LOOKUPS = 3;

interface Ahead {
  readonly parts: Bulk[];
  readonly bytes: number;
  /** Its first argument if that is short text, and else empty. One that is no key does no harm. */
  readonly key: string;
  readonly keyAt: number;
}

/**
 * Reads a client's next short commands ahead, and looks their keys up all at once, straight from its bytes. The key cache
 * hears of each key just before its command runs.
 *
 * Invariants:
 * - The parser stands before `commands[next]`, so what is read ahead still counts as unread.
 * - A cell is passed on only while none can have gone or moved since it was found.
 */
export class Pipeline {
  private commands: Ahead[] = [];
  private next = 0;
  /** By command. */
  private cells: readonly Cell[] = [];
  /** Undefined unless the keys were looked up. */
  private cache: KeyCache | undefined = undefined;
  private epoch = 0;

  constructor(private readonly parser: RequestParser) {}

  /** The same as the parser's `next`. */
  read(db: Database): Bulk[] | undefined {
    if (this.next === this.commands.length && !this.readAhead(db)) return this.parser.next();
    const { cache, next } = this;
    const { parts, bytes, key } = this.commands[this.next++];
    this.parser.skip(bytes);
    if (cache !== undefined && cache.epoch === this.epoch) cache.expect(key, this.cells[next]);
    return parts;
  }

  /** Tells whether it found any commands. */
  private readAhead(db: Database): boolean {
    this.cache?.expect("", 0);
    this.cache = undefined;
    this.commands = [];
    this.next = 0;
    const cursor = this.parser.lookAhead();
    if (cursor === undefined) return false;
    while (this.commands.length < MOST_COMMANDS) {
      const { at } = cursor;
      const parts = readShortCommand(cursor);
      if (parts === undefined) break;
      const key = parts.length > 1 && typeof parts[1] === "string" ? parts[1] : "";
      this.commands.push({ parts, bytes: cursor.at - at, key, keyAt: cursor.argumentAt });
    }
    // The time of a lookup would tell a stranger whether the key is there.
    const mayLookUp = this.parser.isAuthenticated && !db.engine.isBusy;
    if (mayLookUp && this.commands.length >= FEWEST_LOOKUPS) this.lookUp(cursor, db);
    return this.commands.length > 0;
  }

  private lookUp({ view }: Cursor, { core, keyspace }: Database): void {
    const run = new KeyRun(core);
    for (const { key, keyAt } of this.commands) run.add(view, keyAt, key.length);
    this.cells = run.findIn(keyspace);
    this.cache = keyspace.cache;
    this.epoch = keyspace.cache.epoch;
  }
}
