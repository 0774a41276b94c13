// npm run bench -- [FILTER] [--all] [--peers] [--file FILE]... [--no-redis] [--json]
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { chromiumOptions } from "../test/runtimes/support/chromium.js";
import { binaryIn } from "../test/runtimes/support/tools.js";
import { isInstalled, startServer } from "../test/support/real-server.js";
import { FORMS } from "./event-files.js";
import { loads } from "./memory-loads.js";
import { table } from "./table.js";
import { works } from "./works.js";

/** A filter chooses a suite by its name, or single rows by theirs. */
const SUITES = {
  report: [
    ...Object.keys(FORMS).map((form) => `3M events, ${form}`),
    "30M events, CSV",
    "30M events, shuffled CSV",
  ].map((name) => ({ name })),
  analytics: [{ name: "trackAll" }],
  options: ["dimensions", "option sizes", "200 countries"].map((name) => ({ name })),
  questions: [],
  commands: works,
  server: ["SET", "GET", "INCR"].map((name) => ({ name: `${name}, over TCP` })),
  memory: loads,
  scale: [],
  pauses: [],
  eviction: [],
  accuracy: [],
  sketches: [],
  persistence: [],
  edge: [],
  chromium: [],
};
/** What runs with no filter, in about five minutes. */
const HEADLINES = [
  "^3M events",
  "^trackAll$",
  "^(INCR|GET) over",
  "^HINCRBY",
  "^SADD, growing",
  "small keys",
];

const flag = { type: "boolean", default: false };
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    json: flag,
    all: flag,
    peers: flag,
    "no-redis": flag,
    file: { type: "string", multiple: true, default: [] },
  },
});
const filter = new RegExp((positionals.length > 0 || values.all ? positionals : HEADLINES).join("|"), "i");
const chosen = Object.keys(SUITES).filter(
  (suite) => filter.test(suite) || SUITES[suite].some(({ name }) => filter.test(name)),
);
if (chosen.length === 0) {
  console.error(`Nothing matches ${filter}. The suites are ${Object.keys(SUITES).join(", ")}.`);
  process.exit(2);
}

const leftOut = [];
function leaveOut(what) {
  leftOut.push(what);
  console.error(`Left out: ${what}`);
}

function canRun(suite) {
  try {
    if (suite === "chromium") chromiumOptions();
    if (suite === "edge") binaryIn("@cloudflare", "bin/workerd");
    return true;
  } catch (error) {
    leaveOut(`the ${suite} suite. ${error.message}`);
    return false;
  }
}

const redis = isInstalled() && !values["no-redis"] ? await startServer() : undefined;
if (!redis)
  leaveOut("every figure of Redis, and the server suite. scripts/install-servers.sh installs Redis.");

const suites = {};
for (const suite of chosen.filter(canRun)) {
  console.error(`Running ${suite}...`);
  const isWanted = (name) => filter.test(suite) || filter.test(name);
  const { run } = await import(`./${suite}.js`);
  suites[suite] = await run({ redis, isWanted, withPeers: values.peers, files: values.file });
  if (!values.json && suites[suite].length > 0) console.log(`\n${table(suites[suite])}\n`);
}
await redis?.stop();

const machine = {
  processor: cpus()[0].model,
  cores: cpus().length,
  node: process.version,
  redis: redis?.log().match(/version=([\d.]+)/)[1],
};
if (values.json) console.log(JSON.stringify({ machine, leftOut, suites }, null, 2));
