// Merges one day's sketch from the worker into a central Redis. Merging it twice counts nobody twice.
import { Redis } from "ioredis";

const [workerUrl, redisUrl, day] = process.argv.slice(2);
if (!day) {
  console.error("Usage: node merge.js <worker URL> <Redis URL> <day>");
  process.exit(2);
}

const response = await fetch(new URL(`/sketch?${new URLSearchParams({ day })}`, workerUrl));
if (!response.ok) throw new Error(`the worker answered ${response.status}: ${await response.text()}`);
const sketch = Buffer.from(await response.arrayBuffer());

const redis = new Redis(redisUrl, { retryStrategy: null });
const total = `visitors:${day}`;
const incoming = `${total}:incoming`;
const replies = await redis.multi().set(incoming, sketch).pfmerge(total, incoming).del(incoming).exec();
for (const [error] of replies) if (error) throw error;
console.log(`${await redis.pfcount(total)} unique visitors on ${day}`);
await redis.quit();
