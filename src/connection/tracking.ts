import { toBinaryString } from "../bytes.js";
import { type Args, type Command, keysOf, READ } from "../kernel/command.js";
import { isNotificationOnly, isUnwatched, type KeyListener } from "../kernel/events.js";
import type { Session } from "../kernel/session.js";
import type { Connection } from "./connection.js";
import type { Hub } from "./hub.js";
import { runsCode } from "./monitors.js";
import { Tracker } from "./tracker.js";
import { TrackingTable } from "./tracking-table.js";

/**
 * Changed keys are normally broadcast at the end of the event loop's turn. Past this many bytes they go sooner, since a
 * program that writes in a loop may not yield for long.
 */
const MOST_WAITING_BYTES = 128 * 1024;
const BYTES_A_WAITING_KEY = 64;

interface Prefix {
  readonly trackers: Set<Tracker>;
  /** The keys that wait to be broadcast, each with the session that wrote it, if only one did. */
  readonly changed: Map<string, Session | undefined>;
}

/**
 * Tells connections when keys that they may have cached change. It listens to the engine only while some connection has
 * tracking on.
 */
export class Tracking {
  /** The trackers, by their connections' ids. */
  readonly trackers = new Map<number, Tracker>();
  readonly table = new TrackingTable(this.trackers);
  readonly prefixes = new Map<string, Prefix>();
  private readonly waiting = new Set<Prefix>();
  private waitingBytes = 0;

  constructor(private readonly hub: Hub) {}

  start(connection: Connection, isBroadcast: boolean, prefixes: readonly string[]): Tracker {
    const tracker = connection.tracker ?? new Tracker(connection, isBroadcast);
    connection.tracker = tracker;
    this.trackers.set(connection.id, tracker);
    for (const name of prefixes) {
      const prefix = this.prefixes.get(name) ?? { trackers: new Set(), changed: new Map() };
      this.prefixes.set(name, prefix);
      prefix.trackers.add(tracker);
      tracker.addPrefix(name);
    }
    this.hub.engine.events.setListening(this.hear, true);
    return tracker;
  }

  stop(connection: Connection): void {
    const { tracker } = connection;
    if (!tracker) return;
    connection.tracker = undefined;
    this.trackers.delete(connection.id);
    for (const name of tracker.prefixes) {
      const trackers = this.prefixes.get(name)?.trackers;
      trackers?.delete(tracker);
      if (trackers?.size === 0) this.prefixes.delete(name);
    }
    if (this.trackers.size > 0) return;
    this.table.clear();
    this.hub.engine.events.setListening(this.hear, false);
  }

  /**
   * Remembers the keys that a command has just read. A script's commands are noted one by one, so the script's declared
   * keys are not.
   */
  noteRead(tracker: Tracker, command: Command, args: Args): void {
    if (!(command.flags & READ) || !tracker.tracksNextRead || runsCode(command)) return;
    for (const key of keysOf(command, args)) this.table.add(toBinaryString(key), tracker.connection.id);
    this.table.trim(this.invalidate);
  }

  /** Sends each prefix's changed keys as one message. */
  broadcast(): void {
    if (this.waiting.size === 0) return;
    for (const { trackers, changed } of this.waiting) {
      const keys = [...changed.keys()].sort();
      for (const tracker of trackers) {
        const news = tracker.skipsOwnWrites
          ? keys.filter((key) => changed.get(key) !== tracker.connection)
          : keys;
        if (news.length > 0) tracker.invalidate(news);
      }
      changed.clear();
    }
    this.waiting.clear();
    this.waitingBytes = 0;
  }

  private readonly hear: KeyListener = ({ event, key, isSideEffect }) => {
    // "new" counts as a change, since a stream that XGROUP creates has no other event that does.
    if (isNotificationOnly(event) ? event !== "new" : isUnwatched(event)) return;
    if (event === "flushdb" || event === "swapdb") {
      this.invalidateAll();
      return;
    }
    const name = toBinaryString(key);
    const writer = isSideEffect ? undefined : this.hub.engine.frame.session;
    this.invalidate(name, writer);
    if (this.prefixes.size > 0) this.holdForBroadcast(name, writer);
    // Do not broadcast after "new": another event for the key follows, and the key would be sent twice.
    if (event !== "new" && this.waitingBytes > MOST_WAITING_BYTES) this.broadcast();
  };

  private readonly invalidate = (key: string, writer?: Session): void => {
    for (const id of this.table.take(key)) {
      const tracker = this.trackers.get(id);
      if (!tracker || tracker.isBroadcast || (tracker.skipsOwnWrites && tracker.connection === writer))
        continue;
      tracker.invalidate([key]);
    }
  };

  private invalidateAll(): void {
    this.table.clear();
    for (const tracker of this.trackers.values()) tracker.invalidate(null);
  }

  private holdForBroadcast(key: string, writer: Session | undefined): void {
    for (const [name, prefix] of this.prefixes) {
      if (!key.startsWith(name)) continue;
      const { changed, trackers } = prefix;
      if (changed.size === 0) for (const { connection } of trackers) this.hub.schedule(connection.wire);
      if (!changed.has(key)) this.waitingBytes += key.length + BYTES_A_WAITING_KEY;
      changed.set(key, changed.has(key) && changed.get(key) !== writer ? undefined : writer);
      this.waiting.add(prefix);
    }
  }
}
