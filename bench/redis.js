import { createConnection } from "node:net";
import { Redis } from "ioredis";
import { RespWriter } from "../build/modules/resp/writer.js";
import { inBatches, numbered } from "./data.js";
import { timeOnce } from "./timing.js";

const DEFAULT_PREFETCH = 16;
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
  const stats = await client.info("commandstats");
  // A script's time includes that of its commands, which are listed too.
  const counted = stats.includes("cmdstat_evalsha:") ? "evalsha:" : "(?!config|echo)";
  const lines = stats.matchAll(new RegExp(`^cmdstat_${counted}.*?usec=(\\d+)`, "gm"));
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

const ENDED = "the round has ended";

function encoded(commands) {
  const writer = new RespWriter();
  for (const command of commands) writer.command(command);
  writer.command(["echo", ENDED]);
  return writer.take();
}

/** Sends encoded commands as one pipeline, which takes a tenth of ioredis's time. Gives the replies' text. */
async function pour({ port }, bytes) {
  const socket = createConnection(port, "127.0.0.1").setEncoding("latin1");
  socket.write(bytes);
  const chunks = [];
  for await (const chunk of socket) {
    chunks.push(chunk);
    if (chunks.slice(-3).join("").endsWith(`${ENDED}\r\n`)) break;
  }
  return chunks.join("");
}

/** For replies with no line break inside them. */
function parsed(text) {
  const lines = text.split("\r\n").values();
  const replyAt = (line) => {
    if (line[0] === "-") throw new Error(line);
    if (line[0] === "*") return numbered(Number(line.slice(1)), () => replyAt(lines.next().value));
    return line[0] === "$" ? lines.next().value : line.slice(1);
  };
  return Array.from(lines, replyAt).slice(0, -2);
}

function commandsOf({ calls, step, inRedis = step }) {
  const commands = [];
  const record = (name, ...args) => String(commands.push([name, ...args.flat()]));
  const recorder = new Proxy({}, { get: (_, name) => record.bind(null, name) });
  for (let at = 0; at < calls; at++) inRedis(recorder, at);
  return commands;
}

/** Gives a function that runs one round: Redis's own microseconds a step, and the sum of its replies. */
export async function roundsInRedis(server, client, work) {
  const { setup, reset, calls, sumInRedis, prefetches = true } = work;
  const [resetting, steps] = [[...reset, ["config", "resetstat"]], commandsOf(work)].map(encoded);
  await client.config("SET", "prefetch-batch-max-size", prefetches ? DEFAULT_PREFETCH : 0);
  await pour(server, encoded([["flushall"], ...setup]));
  let sum;
  return async () => {
    await pour(server, resetting);
    const replies = await pour(server, steps);
    sum ??= sumInRedis(parsed(replies));
    return { microseconds: (await executionMicroseconds(client)) / calls, sum };
  };
}

/** Microseconds a step, as a user of ioredis sees them. Requires: the work is set up. */
export async function timeThroughIoredis(client, work) {
  const { reset, calls, step, inRedis = step } = work;
  await runAll(client, reset);
  const { milliseconds } = await timeOnce(() => pipelined(client, calls, inRedis));
  return { pipelined: (1000 * milliseconds) / calls, awaited: await timeAwaited(client, work) };
}
