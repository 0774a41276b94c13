import type { Bulk } from "../../bytes.js";
import type { Frame } from "../../kernel/frame.js";
import type { Int64 } from "../../numbers/int64.js";
import type { StreamRecord } from "../../wasm/values/stream.js";
import { type Id, idText } from "../../wasm/values/stream-id.js";
import { ACTIVE_AT, type Group, SEEN_AT } from "./group.js";

/** One command's dealings with a consumer, which it creates if need be. The feed gets what came of them. */
export class Delivery {
  readonly now: number;
  readonly consumer: StreamRecord;

  constructor(
    private readonly frame: Frame,
    readonly group: Group,
    private readonly key: Bulk,
    private readonly groupName: Bulk,
    private readonly name: Bulk,
  ) {
    this.now = frame.engine.clock.now();
    this.consumer = group.consumer(name);
    if (this.consumer) {
      group.stream.set(this.consumer, SEEN_AT, this.now);
    } else {
      this.consumer = group.addConsumer(name, this.now);
      frame.db.emit("xgroup-createconsumer", key);
      this.feed("XGROUP", "CREATECONSUMER", key, groupName, name);
    }
  }

  /** Makes an entry pending for the consumer. */
  hand(id: Id, deliveries: Int64, time = this.now, isActivity = true): void {
    const { group, consumer, frame } = this;
    group.assign(id, consumer, time, deliveries);
    if (isActivity) group.stream.set(consumer, ACTIVE_AT, this.now);
    frame.changes++;
    if (!frame.engine.feed.isActive) return;
    const options = ["TIME", time, "RETRYCOUNT", `${deliveries}`, "FORCE", "JUSTID"];
    frame.feedAs(["XCLAIM", this.key, this.groupName, this.name, 0, idText(id), ...options]);
  }

  /** For a pending entry that is no longer in the stream. */
  forget(id: Id): void {
    if (this.group.acknowledge(id)) this.feed("XACK", this.key, this.groupName, idText(id));
  }

  feedPosition(): void {
    const { lastId, entriesRead } = this.group;
    this.feed("XGROUP", "SETID", this.key, this.groupName, idText(lastId), "ENTRIESREAD", `${entriesRead}`);
  }

  /** One that was given back is as idle as can be. */
  isIdle(pending: StreamRecord, least: number): boolean {
    return (
      least <= 0 || !this.group.stream.linkOf(pending) || this.now - this.group.deliveredAt(pending) >= least
    );
  }

  private feed(...write: Bulk[]): void {
    this.frame.changes++;
    this.frame.feedAs(write);
  }
}
