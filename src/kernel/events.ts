import { type Bulk, detach, toBinaryString } from "../bytes.js";

/** What happened to a key, in the words of Redis's keyspace notifications where it has them. */
export type KeyEvent =
  | "del"
  | "expire"
  | "persist"
  | "expired"
  | "evicted"
  | "rename_from"
  | "rename_to"
  | "move_from"
  | "move_to"
  | "copy_to"
  | "restore"
  | "sortstore"
  | "flushdb"
  | "swapdb"
  // Any change of a filter or a sketch. It has no notification.
  | "module"
  | "set"
  | "append"
  | "setrange"
  | "incrby"
  | "incrbyfloat"
  | "setbit"
  | "pfadd"
  | "pfcount"
  | "sadd"
  | "srem"
  | "spop"
  | `${"s" | "z"}${"inter" | "union" | "diff"}store`
  | "zadd"
  | "zincr"
  | "zrem"
  | `zremrangeby${"rank" | "score" | "lex"}`
  | "zrangestore"
  | `geo${"radius" | "search"}store`
  | "zpopmin"
  | "zpopmax"
  | "hset"
  | "hdel"
  | "hincrby"
  | "hincrbyfloat"
  | "hexpire"
  | "hpersist"
  | "hexpired"
  | "lpush"
  | "rpush"
  | "lpop"
  | "rpop"
  | "lset"
  | "linsert"
  | "lrem"
  | "ltrim"
  | `x${"add" | "trim" | "del" | "setid"}`
  | `xgroup-${"create" | "createconsumer" | "delconsumer" | "destroy" | "setid"}`;

/**
 * Observes one key. It is called once a change is final, while the engine is still busy, so it must not run commands.
 */
export type KeyObserver = (event: KeyEvent) => void;

/**
 * Events that have a keyspace notification but are not changes in themselves. Listeners get them, and observers do not.
 */
export type NotificationOnly = "keymiss" | "new" | "overwritten" | "type_changed";

export interface Notice {
  /** The database's number. */
  readonly index: number;
  readonly event: KeyEvent | NotificationOnly;
  /** The key, which is empty for "flushdb" and "swapdb". */
  readonly key: Bulk;
  /** True for an expiry, an eviction or a miss, which is delivered even if the running command fails. */
  readonly isSideEffect: boolean;
}

/** Listens to every key. Like an observer, it must not run commands. It must copy the key if it keeps it. */
export type KeyListener = (notice: Notice) => void;

/** As in Redis, WATCH and tracking take no note of a stream's groups or its last ID. */
export const isUnwatched = (event: KeyEvent): boolean => event === "xsetid" || event.startsWith("xgroup");

export const isNotificationOnly = (event: Notice["event"]): event is NotificationOnly =>
  event === "new" || event === "keymiss" || event === "overwritten" || event === "type_changed";

interface Observed {
  readonly key: Bulk;
  readonly observers: Set<KeyObserver>;
}

interface Pending {
  readonly observed: Observed;
  readonly event: KeyEvent;
  /** True for an expiry or an eviction, which is delivered even if the running command fails. */
  readonly isSideEffect: boolean;
}

/** Holds events until their command commits, and then delivers them. */
export class Events {
  readonly listeners = new Set<KeyListener>();
  /** The observers of each database. */
  readonly observers: Observers[] = [];
  private pending: (Pending | Notice)[] | undefined = undefined;

  setListening(listener: KeyListener, isListening: boolean): void {
    if (isListening) this.listeners.add(listener);
    else this.listeners.delete(listener);
    for (const each of this.observers) each.refresh();
  }

  /**
   * Adds a notice unless one of the same event is waiting, so that a command that empties or swaps several databases
   * sends only one.
   */
  addOnce(notice: Notice): void {
    if (!this.pending?.some((each) => "key" in each && each.event === notice.event)) this.add(notice);
  }

  add(pending: Pending | Notice): void {
    this.pending ??= [];
    this.pending.push(pending);
  }

  /** Drops the events of a command that was rolled back, except its side effects. */
  withdraw(): void {
    this.pending = this.pending?.filter(({ isSideEffect }) => isSideEffect);
  }

  deliver(): void {
    if (this.pending !== undefined) this.deliverAll(this.pending);
  }

  private deliverAll(pending: (Pending | Notice)[]): void {
    this.pending = undefined;
    for (const each of pending) {
      if ("observed" in each) for (const observer of each.observed.observers) observer(each.event);
      else for (const listener of this.listeners) listener(each);
    }
  }
}

/** Who observes which keys of one database. */
export class Observers {
  /** False while there is no observer and no listener, so that a command makes one check and no more. */
  isActive = false;
  /** The observed keys, each under its bytes as a binary string. */
  private readonly byKey = new Map<string, Observed>();

  constructor(private readonly events: Events) {
    events.observers.push(this);
  }

  refresh(): void {
    this.isActive = this.byKey.size + this.events.listeners.size > 0;
  }

  get keys(): Bulk[] {
    return Array.from(this.byKey.values(), ({ key }) => key);
  }

  /**
   * Starts observing a key, and returns a function that stops. A key's observers are called in the order in which they
   * were added.
   */
  add(key: Bulk, observer: KeyObserver): () => void {
    const id = toBinaryString(key);
    const observed = this.byKey.get(id) ?? { key: detach(key), observers: new Set() };
    this.byKey.set(id, observed);
    observed.observers.add(observer);
    this.isActive = true;
    return () => {
      if (observed.observers.delete(observer) && observed.observers.size === 0) this.byKey.delete(id);
      this.refresh();
    };
  }

  has(key: Bulk, observer: KeyObserver): boolean {
    return this.byKey.get(toBinaryString(key))?.observers.has(observer) ?? false;
  }

  notify(event: KeyEvent, key: Bulk, isSideEffect: boolean): void {
    const observed = this.byKey.size > 0 && this.byKey.get(toBinaryString(key));
    if (observed) this.events.add({ observed, event, isSideEffect });
  }
}
