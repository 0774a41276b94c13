import { type Bulk, toText } from "../bytes.js";
import { closed, error } from "../errors.js";
import {
  type Args,
  type Command,
  checkArity,
  command,
  hasArity,
  noKeys,
  resolveSubcommand,
  STATEFUL,
  TAKES_INTEREST,
} from "../kernel/command.js";
import type { Call, Session } from "../kernel/session.js";
import type { Result, Shape } from "../shape.js";
import { arePlain, commandName, flatten, withIntegerBytes } from "./arguments.js";
import { present } from "./replies.js";

/** The most arguments that `hold` takes. */
export const SHORT_CALL = 5;
/** A longer string must not be kept alive by an array that is used again. */
const LONGEST_KEPT = 16384;

const needsLook = (arg: unknown): boolean =>
  // biome-ignore lint/suspicious/noSelfCompare: it finds NaN in less bytecode than `Number.isNaN`.
  typeof arg === "string" ? arg.length > LONGEST_KEPT : typeof arg !== "number" || arg !== arg;

const fitsAsGiven = (command: Command, count: number): boolean =>
  hasArity(command, count) && !(command.flags & STATEFUL) && command.subcommands === undefined;

/** A bit for each count of arguments that `hold` can take for this command. */
export function shortCountsOf(command: Command): number {
  let counts = 0;
  for (let count = 0; count <= SHORT_CALL; count++) if (fitsAsGiven(command, count)) counts |= 1 << count;
  return counts;
}

let dropped: FinalizationRegistry<Session> | undefined;

const nothingOf = ({ kind }: Shape): Result => (kind === "status" ? "OK" : kind === "integer" ? 0 : []);

/** What runs in a command's place when its repeated part is an empty array. */
function doNothing({ name, arity, reply, variadic }: Command): Command {
  return command(name, arity, 0, noKeys, reply, variadic?.whenEmpty ?? (() => nothingOf(reply)));
}

/** Runs commands for JS callers on one session. The text view, the byte view and chains share one. */
export class Caller {
  private isRegistered = false;
  /** An array for each short length, used again for every call. */
  private readonly shortArgs = Array.from({ length: SHORT_CALL + 1 }, (_, length) =>
    Array.from({ length }, (): unknown => ""),
  );

  constructor(
    private current: Session | undefined,
    /** Concurrent requests use it, so it must not hold a connection's state. */
    private readonly isShared: boolean,
  ) {}

  get session(): Session {
    if (this.current === undefined) throw closed();
    return this.current;
  }

  /** It lets go of the engine, so that its memory can be collected while the caller is still held. */
  closeEngine(): void {
    const engine = this.current?.engine;
    this.current = undefined;
    engine?.close();
  }

  /** Checks a call of a known command, without running it. */
  prepare(named: Command, given: readonly unknown[]): Call {
    const { session } = this;
    try {
      if (this.isShared && named.flags & STATEFUL) {
        throw error(
          `${named.name.toUpperCase()} needs a connection's state, and db is shared: use db.session()`,
        );
      }
      const { variadic } = named;
      const packed = variadic?.withIntegers && withIntegerBytes(variadic, given);
      if (packed) return { command: { ...named, run: variadic.withIntegers }, args: packed };
      const { args, isEmpty } = flatten(named.name, named.variadic, given);
      if (isEmpty) return { command: doNothing(named), args };
      const resolved = resolveSubcommand(named, args);
      checkArity(resolved, args.length);
      return { command: resolved, args };
    } catch (thrown) {
      throw session.refuse(thrown, named);
    }
  }

  /** Throws Redis's error for an unknown name. */
  find(given: unknown, args: readonly unknown[]): Command {
    const { session } = this;
    const name: Bulk = commandName(given);
    return session.table.find(name) ?? session.resolve(name, flatten(toText(name), undefined, args).args);
  }

  /**
   * The arguments, with no array to allocate. Undefined if one needs a closer look, or the array may be in use. With
   * its unrolling, this gains over a tenth on commands such as INCR and HINCRBY.
   */
  hold(count: number, a: unknown, b: unknown, c: unknown, d: unknown, e: unknown): Args | undefined {
    if (this.session.engine.isBusy) return;
    const args = this.shortArgs[count];
    // A loop would need an array, and a helper that stores and answers costs V8 several more branches an argument.
    if (count > 0) {
      if (needsLook(a)) return;
      args[0] = a;
    }
    if (count > 1) {
      if (needsLook(b)) return;
      args[1] = b;
    }
    if (count > 2) {
      if (needsLook(c)) return;
      args[2] = c;
    }
    if (count > 3) {
      if (needsLook(d)) return;
      args[3] = d;
    }
    if (count > 4) {
      if (needsLook(e)) return;
      args[4] = e;
    }
    return args as Args;
  }

  run(named: Command, given: readonly unknown[], asBytes: boolean): unknown {
    if (fitsAsGiven(named, given.length) && arePlain(given)) return this.execute(named, given, asBytes);
    const { command, args } = this.prepare(named, given);
    if (command.flags & TAKES_INTEREST) this.unwatchWhenDropped();
    return this.execute(command, args, asBytes);
  }

  execute(command: Command, args: Args, asBytes: boolean): unknown {
    // V8 compares with `false` in one step, and negates in a dozen.
    const result = this.session.execute(command, args, asBytes === false);
    const isPlain =
      typeof result === "number"
        ? command.plainResult === "number"
        : typeof result === "string" && command.plainResult === "string" && !asBytes;
    return isPlain ? result : present(command.reply, result, asBytes);
  }

  /** A request that fails between WATCH and EXEC would otherwise leave its keys watched for ever. */
  private unwatchWhenDropped(): void {
    // workerd has no FinalizationRegistry under older compatibility dates.
    if (this.isRegistered || typeof FinalizationRegistry === "undefined") return;
    this.isRegistered = true;
    dropped ??= new FinalizationRegistry((session) => session.discard());
    dropped.register(this, this.session);
  }
}
