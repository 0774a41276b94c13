// Feeds the events in a stream to Analytics, as one member of a consumer group. docs/streams.md explains it.
//
//   node examples/stream-consumer/consumer.js PORT NAME [IDLE_MILLISECONDS]
import { Redis } from "ioredis";
import { Analytics } from "tallykv/analytics";

const STREAM = "events";
const GROUP = "analytics";
const BATCH = 1000;

const [port, name, idle = 60_000] = process.argv.slice(2);
if (!name) {
  console.error("Usage: node consumer.js PORT NAME [IDLE_MILLISECONDS]");
  process.exit(2);
}
const redis = new Redis({ host: "127.0.0.1", port: Number(port), protocol: 2 });
const site = new Analytics({ store: redis });

function eventOf([id, fields]) {
  // With the entry's ID as its own, an event that is delivered again counts once.
  const event = { eventId: id, time: Number(id.split("-")[0]) };
  for (let at = 0; at < fields.length; at += 2) {
    if (["user", "item", "event"].includes(fields[at])) event[fields[at]] = fields[at + 1];
  }
  return event;
}

/** Left pending, an event that Analytics refuses would stop every consumer in turn. */
async function record(entries) {
  try {
    await site.trackAll(entries.map(eventOf));
  } catch (error) {
    const index = Number(/\(at index (\d+)[^(]*$/.exec(error.message)?.[1]);
    if (Number.isNaN(index)) throw error;
    console.error(`Left out ${entries[index][0]}: ${error.message}`);
    await record(entries.slice(index + 1));
  }
}

await redis.xgroup("CREATE", STREAM, GROUP, 0, "MKSTREAM").catch((error) => {
  if (!error.message.startsWith("BUSYGROUP")) throw error;
});
console.log(`Reading ${STREAM} from 127.0.0.1:${port}`);

// CLAIM first takes over what another consumer has held for too long.
const options = ["COUNT", BATCH, "CLAIM", idle, "BLOCK", 0];
for (;;) {
  const [[, entries]] = await redis.xreadgroup("GROUP", GROUP, name, ...options, "STREAMS", STREAM, ">");
  await record(entries);
  // This comes last, so a crash loses nothing.
  await redis.xack(STREAM, GROUP, ...entries.map(([id]) => id));
}
