import { Redis } from "ioredis";
import { inBatches, numbered } from "./data.js";
import { median, timeOnce } from "./timing.js";

const ROUNDS = 3;
const PIPELINED_COMMANDS = 1000;
const MOST_AWAITED = 3000;

export const connect = ({ port }) => new Redis({ port, host: "127.0.0.1", protocol: 2, retryStrategy: null });

export const infoField = async (client, name) =>
  Number(new RegExp(`^${name}:(.*)`, "m").exec(await client.info())[1]);

const forIoredis = (arg) => (arg instanceof Uint8Array ? Buffer.from(arg) : arg);

async function repliesOf(pipeline) {
  return (await pipeline.exec()).map(([error, reply]) => {
    if (error) throw error;
    return reply;
  });
}

export async function runAll(client, commands) {
  for (const batch of inBatches(commands, 100))
    await repliesOf(client.pipeline(batch.map((command) => command.map(forIoredis))));
}

/** What Redis says that it has spent executing commands since CONFIG RESETSTAT. */
async function executionMicroseconds(client) {
  const lines = (await client.info("commandstats")).matchAll(/^cmdstat_(?!config).*?usec=(\d+)/gm);
  return [...lines].reduce((total, [, microseconds]) => total + Number(microseconds), 0);
}

async function pipelined(client, calls, step) {
  const replies = [];
  for (let at = 0; at < calls; ) {
    const pipeline = client.pipeline();
    while (at < calls && pipeline.length < PIPELINED_COMMANDS) step(pipeline, at++);
    replies.push(...(await repliesOf(pipeline)));
  }
  return replies;
}

/** Microseconds a step, with each step awaited before the next. */
export async function timeAwaited(client, { calls, step, inRedis = step }, most = MOST_AWAITED) {
  const steps = numbered(Math.min(calls, most), (at) => at);
  const { milliseconds } = await timeOnce(async () => {
    for (const at of steps) await inRedis(client, at);
  });
  return (1000 * milliseconds) / steps.length;
}

/** Microseconds a step: inside Redis, and as a user of ioredis sees them. */
export async function timeInRedis(client, work) {
  const { setup, reset, calls, step, inRedis = step, sumInRedis } = work;
  await runAll(client, [["flushall"], ...setup]);
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    await runAll(client, [...reset, ["config", "resetstat"]]);
    const { milliseconds, result } = await timeOnce(() => pipelined(client, calls, inRedis));
    rounds.push({
      own: await executionMicroseconds(client),
      wall: 1000 * milliseconds,
      sum: sumInRedis(result),
    });
  }
  const awaited = await timeAwaited(client, work);
  await client.flushall();
  const perStep = (field) => median(rounds.map((round) => round[field])) / calls;
  return { own: perStep("own"), pipelined: perStep("wall"), awaited, sum: rounds.at(-1).sum };
}
