import type { Bulk } from "../bytes.js";
import type { Database } from "../kernel/database.js";
import type { RequestParser } from "../resp/request-parser.js";
import { type Cursor, readShortCommand } from "../resp/short-commands.js";
import { KeyRun } from "../wasm/key-run.js";

const MOST_COMMANDS = 32;
/** For fewer keys than this, looking them up together costs more than it saves. */
const FEWEST_LOOKUPS = 3;

interface ParsedCommand {
  readonly parts: Bulk[];
  readonly bytes: number;
  /**
   * The command's first argument if that is short text, and otherwise empty. If it is not really a key, looking it up
   * does no harm.
   */
  readonly key: string;
  readonly keyAt: number;
}

/**
 * Parses a client's next short commands ahead, and looks their keys up in one call, straight from the input's bytes.
 * That brings their records into the CPU's cache, which gains a tenth or more on pipelined SET and GET. The parser stands
 * before `commands[next]`, so what was read ahead still counts as unread.
 */
export class Pipeline {
  private commands: ParsedCommand[] = [];
  private next = 0;

  constructor(private readonly parser: RequestParser) {}

  /** Returns the next command, or undefined if none is complete, as the parser's `next` does. */
  read(db: Database): Bulk[] | undefined {
    if (this.next === this.commands.length && !this.readAhead(db)) return this.parser.next();
    const { parts, bytes } = this.commands[this.next++];
    this.parser.skip(bytes);
    return parts;
  }

  /** Parses the next batch of short commands, and returns whether it found any. */
  private readAhead(db: Database): boolean {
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
    // Look nothing up before AUTH, since the time that a lookup takes would reveal whether the key exists.
    const mayLookUp = this.parser.isAuthenticated && !db.engine.isBusy;
    if (mayLookUp && this.commands.length >= FEWEST_LOOKUPS) this.lookUp(cursor, db);
    return this.commands.length > 0;
  }

  private lookUp({ view }: Cursor, { core, keyspace }: Database): void {
    const run = new KeyRun(core);
    for (const { key, keyAt } of this.commands) run.add(view, keyAt, key.length);
    run.prefetchIn(keyspace);
  }
}
