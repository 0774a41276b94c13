import type { Bulk } from "../../bytes.js";
import { tooManyArguments } from "../../errors.js";
import { container } from "../../families/shared/container.js";
import { type Command, FAST, NO_SCRIPT, quoted, TAKES_INTEREST } from "../../kernel/command.js";
import { globMatcher } from "../../kernel/glob.js";
import { Frames, writePush } from "../../resp/replies.js";
import { RespWriter } from "../../resp/writer.js";
import { bulks, integer, Shaped } from "../../shape.js";
import type { Kind } from "../channels.js";
import type { Connection } from "../connection.js";
import { connectionCommand, DROPS_INTEREST, WHILE_SUBSCRIBED } from "./define.js";

/** Changes a subscription for each name, and confirms each in a separate push. */
function confirmEach(
  connection: Connection,
  verb: string,
  kind: Kind,
  names: readonly (Bulk | null)[],
  change: "subscribe" | "unsubscribe",
): Frames {
  const writer = new RespWriter(connection.wire.writer.protocol);
  for (const name of names) {
    if (name !== null) connection.hub.channels[change](connection, kind, name);
    writePush(writer, [verb, name, new Shaped(integer, connection.subscriptions.countFor(kind))]);
  }
  return new Frames(writer.take());
}

function subscriptionCommands(prefix: string, kind: Kind): Command[] {
  const join = `${prefix}subscribe`;
  const leave = `${prefix}unsubscribe`;
  return [
    connectionCommand(join, -2, NO_SCRIPT | WHILE_SUBSCRIBED | TAKES_INTEREST, bulks, (connection, args) =>
      confirmEach(connection, join, kind, args, "subscribe"),
    ),
    connectionCommand(leave, -1, NO_SCRIPT | WHILE_SUBSCRIBED | DROPS_INTEREST, bulks, (connection, args) => {
      const names = args.length > 0 ? args : [...connection.subscriptions[kind]].map(({ name }) => name);
      return confirmEach(connection, leave, kind, names.length > 0 ? names : [null], "unsubscribe");
    }),
  ];
}

const publishCommand = (name: string, kind: "channel" | "shard"): Command =>
  connectionCommand(name, 3, FAST, integer, ({ hub }, args) => {
    hub.replication?.relay([name, ...args]);
    return hub.channels.publish(kind, args[0], args[1]);
  });

const channelsCommand = (name: string, kind: Kind): Command =>
  connectionCommand(name, -2, 0, bulks, ({ hub }, args) => {
    if (args.length > 2) throw tooManyArguments("pubsub", quoted(args[0]));
    const names = [...hub.channels.topics[kind].values()].map((topic) => topic.name);
    return args.length === 2 ? names.filter(globMatcher(args[1])) : names;
  });

const countsCommand = (name: string, kind: Kind): Command =>
  connectionCommand(name, -2, 0, bulks, ({ hub }, args) => {
    const count = (channel: Bulk): number => hub.channels.find(kind, channel)?.subscribers.size ?? 0;
    return args.slice(1).flatMap((channel) => [channel, new Shaped(integer, count(channel))]);
  });

export const pubsubCommands = [
  ...subscriptionCommands("", "channel"),
  ...subscriptionCommands("p", "pattern"),
  ...subscriptionCommands("s", "shard"),
  publishCommand("publish", "channel"),
  publishCommand("spublish", "shard"),
  container("pubsub", [
    [channelsCommand("pubsub|channels", "channel"), "CHANNELS [<pattern>]: the channels with subscribers."],
    [channelsCommand("pubsub|shardchannels", "shard"), "SHARDCHANNELS [<pattern>]: the same for shards."],
    [countsCommand("pubsub|numsub", "channel"), "NUMSUB [<channel> ...]: how many subscribe to each."],
    [countsCommand("pubsub|shardnumsub", "shard"), "SHARDNUMSUB [<channel> ...]: the same for shards."],
    [
      connectionCommand("pubsub|numpat", 2, 0, integer, ({ hub }) => hub.channels.topics.pattern.size),
      "NUMPAT: how many patterns have subscribers.",
    ],
  ]),
];
