import { type Bulk, detach, toBinaryString } from "../bytes.js";
import { globMatcher } from "../kernel/glob.js";
import type { Connection } from "./connection.js";
import { BYTES_AN_INTEREST, weightOf } from "./limits.js";

export type Kind = "channel" | "pattern" | "shard";

interface Topic {
  /** The name as a binary string. */
  readonly id: string;
  readonly name: Bulk;
  readonly matches: ((channel: Bulk) => boolean) | undefined;
  readonly subscribers: Set<Connection>;
}

const KINDS: readonly Kind[] = ["channel", "pattern", "shard"];

/** What one connection listens to. */
export class Subscriptions {
  readonly channel = new Set<Topic>();
  readonly pattern = new Set<Topic>();
  readonly shard = new Set<Topic>();
  count = 0;
  bytes = 0;

  /** Returns the count that the reply to a subscription carries. Shard channels are counted separately. */
  countFor(kind: Kind): number {
    return kind === "shard" ? this.shard.size : this.count - this.shard.size;
  }
}

/** Publish and subscribe. Channels belong to no database. */
export class Channels {
  readonly topics: Record<Kind, Map<string, Topic>> = {
    channel: new Map(),
    pattern: new Map(),
    shard: new Map(),
  };

  subscribe(connection: Connection, kind: Kind, name: Bulk): void {
    const id = toBinaryString(name);
    const topic = this.topics[kind].get(id) ?? {
      id,
      name: detach(name),
      matches: kind === "pattern" ? globMatcher(detach(name)) : undefined,
      subscribers: new Set(),
    };
    if (topic.subscribers.has(connection)) return;
    this.topics[kind].set(id, topic);
    topic.subscribers.add(connection);
    const { subscriptions } = connection;
    subscriptions[kind].add(topic);
    subscriptions.count++;
    subscriptions.bytes += weightOf([id], BYTES_AN_INTEREST);
  }

  unsubscribe(connection: Connection, kind: Kind, name: Bulk): void {
    const topic = this.find(kind, name);
    if (!topic?.subscribers.delete(connection)) return;
    if (topic.subscribers.size === 0) this.topics[kind].delete(topic.id);
    const { subscriptions } = connection;
    subscriptions[kind].delete(topic);
    subscriptions.count--;
    subscriptions.bytes -= weightOf([topic.id], BYTES_AN_INTEREST);
  }

  unsubscribeAll(connection: Connection): void {
    for (const kind of KINDS) {
      for (const { name } of connection.subscriptions[kind]) this.unsubscribe(connection, kind, name);
    }
  }

  find(kind: Kind, name: Bulk): Topic | undefined {
    return this.topics[kind].get(toBinaryString(name));
  }

  /** Sends a message to the subscribers, and returns the number of deliveries. */
  publish(kind: "channel" | "shard", channel: Bulk, message: Bulk): number {
    let count = 0;
    const send = (topic: Topic | undefined, items: readonly Bulk[]): void => {
      for (const connection of topic?.subscribers ?? []) {
        connection.deliver(items);
        count++;
      }
    };
    send(this.find(kind, channel), [kind === "shard" ? "smessage" : "message", channel, message]);
    if (kind === "shard") return count;
    for (const topic of this.topics.pattern.values()) {
      if (topic.matches?.(channel)) send(topic, ["pmessage", topic.name, channel, message]);
    }
    return count;
  }
}
