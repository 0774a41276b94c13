// Prints how much one load grows a fresh process's resident size.
import { setTimeout } from "node:timers/promises";
import { Tally } from "../dist/index.js";
import { loads } from "./memory-loads.js";

async function residentBytes() {
  globalThis.gc();
  // The collector hands pages back on another thread.
  await setTimeout(500);
  return process.memoryUsage.rss();
}

const { commands } = loads[process.argv[2]];
// Making the inputs warms up code and caches, which are no part of what is stored.
let argumentCount = 0;
for (const command of commands()) argumentCount += command.length;

const before = await residentBytes();
const db = new Tally();
for (const command of commands()) db.call(...command);
console.log(JSON.stringify({ bytes: (await residentBytes()) - before, keys: db.dbsize(), argumentCount }));
