// A bare prototype of `trackAll` with bitmaps: a day at a time, by direct calls of the core, with no checks, counters,
// presence or feed. It takes ASCII events that are in order, in UTC.

import { growAhead } from "../build/modules/wasm/growth.js";
import { CHUNKED_STRING, HASH, SORTED_SET } from "../build/modules/wasm/layout.js";
import { Column } from "../build/modules/wasm/values/column.js";
import { engineOf } from "../dist/client/internals.js";
import { Tally } from "../dist/index.js";
import { Bare } from "./bare.js";

const DAY = 86_400_000;
const MOST_ROWS = 100_000;
const ROWS_A_RUN = 256;
const NAMES = ["view", "cart", "purchase"];
const encoder = new TextEncoder();

const newNames = () => ({
  count: 0,
  ends: new Uint32Array(MOST_ROWS + 1),
  bytes: new Uint8Array(16 * MOST_ROWS),
});

class BareDay {
  users = newNames();
  items = newNames();
  everyRow = new Uint32Array(MOST_ROWS).map((_, row) => row);
  rowsByName = NAMES.map(() => new Uint32Array(MOST_ROWS));
  counts = NAMES.map(() => 0);
  userCount = 0;

  /** Takes some more of the day's events, which start at `first`. Gives how many. */
  read(events, first, dayEnd) {
    const { users, items, rowsByName, counts } = this;
    const start = users.count;
    const end = Math.min(start + ROWS_A_RUN, events.length - first);
    let [userText, itemText, row] = ["", "", start];
    for (; row < end; row++) {
      const { user, item, event, time } = events[first + row];
      if (time >= dayEnd) break;
      const group = event === "view" ? 0 : event === "cart" ? 1 : 2;
      rowsByName[group][counts[group]++] = row;
      userText += user;
      itemText += item;
      users.ends[row + 1] = users.ends[row] + user.length;
      items.ends[row + 1] = items.ends[row] + item.length;
    }
    encoder.encodeInto(userText, users.bytes.subarray(users.ends[start]));
    encoder.encodeInto(itemText, items.bytes.subarray(items.ends[start]));
    users.count = items.count = row;
    return row - start;
  }

  /** Gives the number of rows written. */
  write(keys, day) {
    const { core } = keys;
    // Adding a key ends the command, and with it the loan of the columns.
    const open = (key, encoding) => ({ cell: keys.cell(key, encoding), root: keys.root(key) });
    const ids = open("ids", HASH);
    const ranking = open(`items:${day}`, SORTED_SET);
    const bitmaps = [...NAMES, ""].map((name) => open(`users:${day}:${name}`, CHUNKED_STRING));
    const tallies = NAMES.map((name) => open(`items:${day}:${name}`, HASH));
    const [users, items] = [this.users, this.items].map((names) => new Column(core, names));
    const all = this.everyRow.subarray(0, this.users.count);
    users.lend();
    items.lend();
    this.userCount += users.number(ids, all, this.userCount);
    users.setBits(bitmaps.at(-1), all);
    items.count(ranking, all);
    for (const [at, tally] of tallies.entries()) {
      const rows = this.rowsByName[at].subarray(0, this.counts[at]);
      users.setBits(bitmaps[at], rows);
      items.tally(tally, rows);
    }
    core.finish();
    this.counts.fill(0);
    this.users.count = this.items.count = 0;
    return all.length;
  }
}

/** Gives the number of users. */
export function trackAllBare(events) {
  const keys = new Bare(engineOf(new Tally()).core);
  const rows = new BareDay();
  growAhead(keys.core, 2 ** 27);
  for (let first = 0; first < events.length; ) {
    const day = Math.floor(events[first].time / DAY);
    while (rows.read(events, first, (day + 1) * DAY) > 0);
    first += rows.write(keys, day);
  }
  return rows.userCount;
}
