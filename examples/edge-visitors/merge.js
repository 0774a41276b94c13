// Adds up what the workers have counted, in a central Redis. Each run adds only what is new.
import { Redis } from "ioredis";
import { Tally } from "tallykv";
import { Analytics } from "tallykv/analytics";

const [redisUrl, ...workerUrls] = process.argv.slice(2);
if (workerUrls.length === 0 || !process.env.PASSWORD) {
  console.error("Usage: PASSWORD=... node merge.js <Redis URL> <worker URL>...");
  process.exit(2);
}

const headers = { authorization: `Basic ${btoa(`merge:${process.env.PASSWORD}`)}` };

async function download(url) {
  const response = await fetch(new URL("/snapshot", url), { headers });
  if (!response.ok) throw new Error(`${url} answered ${response.status}: ${await response.text()}`);
  return new Analytics({ store: Tally.fromSnapshot(new Uint8Array(await response.arrayBuffer())) });
}

const edges = await Promise.all(workerUrls.map(download));
const redis = new Redis(redisUrl, { retryStrategy: null });
const central = new Analytics({
  store: redis,
  dimensions: ["source", "campaign", "browser", "device", "country"],
});

for (const edge of edges) await central.merge(edge);

const events = (await central.series()).reduce((sum, { events }) => sum + events, 0);
console.log(`${await central.uniques()} visitors, ${events} events`);
await redis.quit();
