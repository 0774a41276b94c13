// Holds the engine: loads events into it, then answers the dashboard and the console.

import { parseDay } from "../../src/analytics/time/days.js";
import { answer } from "../../src/dashboard/answers/index.js";
import { loadSubject } from "../../src/dashboard/files/load.js";
import { shop } from "../../src/dashboard/files/sample.js";
import { Refusal } from "../../src/dashboard/protocol.js";
import { parseQuestion } from "../../src/dashboard/question.js";
import { Tally } from "../../src/index.js";
import { sourceOf } from "../../src/report/input/blob-source.js";
import { inspectSource } from "../../src/report/inspect.js";
import { redisCli } from "./redis-cli.js";

const db = new Tally();
let subject;

/** A file from a dropped folder is named by its path. */
const folderOf = ({ name }) => /^[^/]+(?=\/)/.exec(name)?.[0];

const sourcesOf = (files, { encoding }, onBytes) =>
  files.length > 0
    ? files.map((file) => ({ ...sourceOf(file, { encoding, onBytes }), folder: folderOf(file) }))
    : [shop];

/** Spark writes empty part files too, and they name no columns. */
function inspect(files, options) {
  const first = files.filter((file) => file.size > 0 || !folderOf(file));
  return inspectSource(sourcesOf(first.length > 0 ? first : files, options)[0], options);
}

function commandsFor({ space, range }) {
  const keys = space.shards[0].of(parseDay(range.to));
  return [`KEYS *users:${range.to}*`, `BITCOUNT ${keys.users("")}`, `ZREVRANGE ${keys.items} 0 2 WITHSCORES`];
}

async function load(files, options) {
  const size = files.reduce((sum, file) => sum + file.size, 0);
  let bytesRead = 0;
  const sources = sourcesOf(files, options, (count) => {
    bytesRead += count;
  });
  const onProgress = (events, name) =>
    postMessage({ value: { events, name, fraction: bytesRead / (size || 1) } });
  const result = await loadSubject(sources, { ...options, db, onProgress });
  const { loaded } = result;
  subject = result.subject;
  // The console needs a clock that runs, and by that clock the last hours and minutes would expire.
  for (const key of db.bytes.keys("*")) db.persist(key);
  return {
    title: subject.title,
    events: loaded.sources.reduce((sum, source) => sum + source.events, 0),
    dateOrders: [...new Set(loaded.sources.flatMap((source) => source.dateOrder ?? []))],
    remarks: subject.loaded.notes,
    commands: commandsFor(loaded),
  };
}

const functions = {
  inspect,
  load,
  ask: (query) => answer(subject, parseQuestion(query)),
  command: redisCli(db),
};

addEventListener("message", async ({ data: { id, name, args } }) => {
  try {
    postMessage({ id, value: await functions[name](...args) });
  } catch (error) {
    // A question that cannot be read is refused too. Only other errors mean that the engine has failed.
    postMessage({
      id,
      error: error.message,
      isRefusal: error instanceof Refusal || error instanceof RangeError,
    });
  }
});
