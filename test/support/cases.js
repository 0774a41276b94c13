// Reads the cases in test/cases/, and records a real server's replies to them.

import { readdirSync, readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { startServer } from "./real-server.js";
import { parseStep } from "./replay.js";

const folder = new URL("../cases/", import.meta.url);

export const families = readdirSync(folder).flatMap((file) => /^(.*)\.txt$/.exec(file)?.[1] ?? []);
export const recordingPath = (family) => new URL(`recorded/${family}.json`, folder);
export const readRecording = (family) => JSON.parse(readFileSync(recordingPath(family), "utf8"));

/** SORT's ALPHA follows the server's locale, and ours is the order of bytes. */
export const startReference = () => startServer({ args: ["--locale-collate", "C"] });

export function readCases(family) {
  const sections = readFileSync(new URL(`${family}.txt`, folder), "utf8")
    .split(/^# /m)
    .slice(1);
  return sections.map((section) => {
    const [name, ...lines] = section.split(/\r?\n/).filter(Boolean);
    return { name, lines };
  });
}

/** Keeps a recording the same from run to run. */
function sortReply(reply) {
  if (!Array.isArray(reply)) return reply;
  const [type, ...items] = reply;
  if (type !== "%") return [type, ...items.map(sortReply).sort()];
  const pairs = items.flatMap((item, at) => (at % 2 ? [] : [[item, items[at + 1]]]));
  return [type, ...pairs.sort().flat()];
}

/** The steps between two sleeps go in one pipeline, so that next to no time passes among them. */
async function recordCase(connection, lines) {
  await connection.run([["RESET"], ["HELLO", 3], ["FLUSHALL"]]);
  const steps = [];
  while (steps.length < lines.length) {
    const rest = lines.slice(steps.length).map((line) => ({ line, ...parseStep(line) }));
    const pause = rest.find(({ sleep }) => sleep);
    const due = pause ? rest.slice(0, rest.indexOf(pause)) : rest;
    const replies = await connection.run(due.map(({ command }) => command));
    steps.push(
      ...due.map(({ line, isUnordered }, at) => [line, isUnordered ? sortReply(replies[at]) : replies[at]]),
    );
    if (pause) steps.push(await setTimeout(pause.sleep, [pause.line]));
  }
  return steps;
}

export async function record(connection, family) {
  const recording = [];
  for (const { name, lines } of readCases(family))
    recording.push({ name, steps: await recordCase(connection, lines) });
  return recording;
}
