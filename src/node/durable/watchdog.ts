// A thread that writes and syncs the log while the program is too busy to. It reads each log's mirror, which mirror.ts draws.
//
// It is text, and not a module, so that it needs no file of its own and survives a user's bundler.

import { Worker } from "node:worker_threads";
import { CHECKSUM_BYTES } from "../../log/checksum.js";
import { SECTOR_BYTES } from "./lost-sectors.js";
import { messageOf, warn } from "./warning.js";

/** The places of a mirror's 32-bit words, and then of its 64-bit ones. */
export const WORDS = {
  lock: 0,
  isClosed: 1,
  length: 2,
  rescued: 3,
  round: 4,
  isUnsynced: 5,
  syncs: 6,
  hasFailedSync: 7,
};
export const NUMBERS = { size: 4, sum: 5, synced: 6 };
export const HEADER_BYTES = 64;

/** Writes wait between one and two of these. */
const LOOK_EVERY_MS = 15;
const SYNC_AFTER_MS = 950;

const SOURCE = `
const { parentPort, workerData: { WORDS, NUMBERS, HEADER_BYTES, SHORT_GROUP } } = require("node:worker_threads");
const { fdatasync, writeSync } = require("node:fs");
const { crc32 } = require("node:zlib");
const logs = new Set();
let timer;

function rescue({ file, tag, words, numbers, bytes }) {
  const length = Atomics.load(words, WORDS.length);
  const writes = bytes.subarray(words[WORDS.rescued], length);
  if (writes.length === 0) return;
  const opening = writes.length > SHORT_GROUP ? "#GROUP:" + [tag, writes.length, numbers[NUMBERS.synced]].join(":") + "\\r\\n" : "";
  const body = Buffer.concat([Buffer.from(opening), writes]);
  const sum = crc32(body, numbers[NUMBERS.sum]);
  const line = Buffer.from("#CRC32:" + tag + ":" + sum.toString(16).padStart(8, "0") + "\\r\\n");
  const group = Buffer.concat([body, line]);
  for (let done = 0; done < group.length; ) done += writeSync(file, group, done, group.length - done, numbers[NUMBERS.size] + done);
  numbers[NUMBERS.size] += group.length;
  numbers[NUMBERS.sum] = crc32(line, sum);
  words[WORDS.rescued] = length;
  Atomics.store(words, WORDS.isUnsynced, 1);
}

function look(log) {
  const { words } = log;
  const round = Atomics.load(words, WORDS.length) > words[WORDS.rescued] ? words[WORDS.round] : undefined;
  // If a write fails, the program meets the same failure when it writes these bytes itself.
  if (round !== undefined && round === log.waitingRound) try { rescue(log); } catch {}
  log.waitingRound = round;
  const now = performance.now();
  if (!Atomics.load(words, WORDS.isUnsynced) || !words[WORDS.syncs]) log.cleanAt = now;
  if (now - log.cleanAt < ${SYNC_AFTER_MS}) return;
  Atomics.store(words, WORDS.isUnsynced, 0);
  fdatasync(log.file, (failure) => failure && Atomics.store(words, WORDS.hasFailedSync, 1));
}

function lookAtAll() {
  for (const log of logs) {
    if (Atomics.compareExchange(log.words, WORDS.lock, 0, 1) !== 0) continue;
    if (log.words[WORDS.isClosed]) logs.delete(log);
    else look(log);
    Atomics.store(log.words, WORDS.lock, 0);
    Atomics.notify(log.words, WORDS.lock);
  }
  timer = logs.size > 0 ? setTimeout(lookAtAll, ${LOOK_EVERY_MS}) : undefined;
}

parentPort.on("message", ({ file, tag, buffer }) => {
  const views = { words: new Int32Array(buffer), numbers: new Float64Array(buffer), bytes: new Uint8Array(buffer, HEADER_BYTES) };
  logs.add({ file, tag, ...views, cleanAt: performance.now() });
  if (!timer) lookAtAll();
});
parentPort.postMessage("ready");
`;

let thread: Worker | undefined;
let starting: Promise<void> | undefined;

/** One thread serves every directory, and never keeps the process alive. */
export function startWatchdog(): Promise<void> {
  starting ??= new Promise<void>((resolve, reject) => {
    const workerData = { WORDS, NUMBERS, HEADER_BYTES, SHORT_GROUP: SECTOR_BYTES - CHECKSUM_BYTES };
    thread = new Worker(SOURCE, { eval: true, execArgv: [], env: {}, workerData });
    thread.on("error", reject).once("message", () => {
      thread?.unref();
      resolve();
    });
  }).catch((cause) =>
    warn(
      `the log will wait for the program while that is busy, since no thread can start: ${messageOf(cause)}`,
    ),
  );
  return starting;
}

export const watch = (file: number, tag: string, buffer: SharedArrayBuffer): void =>
  thread?.postMessage({ file, tag, buffer });
