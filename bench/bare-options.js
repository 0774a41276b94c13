// A bare prototype of what two dimensions, values and hours add to `trackAll`: the same cells, written by direct calls
// of the core. Work that a plain namespace does too is off its clock. It checks nothing, and takes ASCII text in UTC.
import { binOf } from "../build/modules/analytics/histogram.js";
import { EMBEDDED_BATCH } from "../build/modules/analytics/recording/batch-limits.js";
import { endOfBatch } from "../build/modules/analytics/recording/long-array.js";
import { NameColumn } from "../build/modules/analytics/recording/name-column.js";
import { splitRows } from "../build/modules/analytics/recording/splitting.js";
import { suitsRoll } from "../build/modules/analytics/records.js";
import { kernelsOf } from "../build/modules/wasm/analytics-kernels.js";
import { growAhead } from "../build/modules/wasm/growth.js";
import { CHUNKED_STRING, HASH } from "../build/modules/wasm/layout.js";
import { rootOf } from "../build/modules/wasm/records.js";
import { Column } from "../build/modules/wasm/values/column.js";
import { engineOf } from "../dist/client/internals.js";
import { Tally } from "../dist/index.js";
import { exportsOf } from "./core-exports.js";

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const UTC = { dayOf: (time) => Math.floor(time / DAY) };
const DIMENSIONS = ["country", "channel"];
const bytesOf = (text) => Buffer.from(text, "latin1");

function lent(core, texts) {
  const names = new NameColumn();
  for (const text of texts) names.push(text);
  names.settle();
  const column = new Column(core, names);
  column.lend();
  return column;
}

/** Each row's code, and each code's name. */
class Coded {
  known = new Map();
  codes = new Uint32Array(EMBEDDED_BATCH);
  names = [];

  set(row, name) {
    let code = this.known.get(name);
    if (code === undefined) {
      code = this.names.push(name) - 1;
      this.known.set(name, code);
    }
    this.codes[row] = code;
  }

  split(rows) {
    return splitRows(rows, this.codes, this.names.length);
  }
}

class BareCells {
  units = new Float64Array(EMBEDDED_BATCH);
  binRows = new Uint32Array(EMBEDDED_BATCH);
  columns = [...DIMENSIONS, "bin", "hour"].map(() => new Coded());
  cellNames = new Map();
  userCount = 0;

  constructor(oldest) {
    this.oldest = oldest;
    this.core = engineOf(new Tally()).core;
    this.wasm = exportsOf(this.core);
    this.kernels = kernelsOf(this.core);
    // Each growth of the memory may cost a full collection.
    growAhead(this.core, 2 ** 29);
  }

  /** Gives the batch's rows by day and event name. */
  prepare(events) {
    const groups = new Coded();
    for (const [row, { time, event }] of events.entries()) groups.set(row, `${UTC.dayOf(time)} ${event}`);
    const rows = Uint32Array.from(events.keys());
    const [users, items] = ["user", "item"].map((field) => events.map((event) => event[field]));
    this.users = lent(this.core, users);
    this.items = lent(this.core, items);
    const { cell } = this.open(this.start("ids"), "", HASH);
    this.userCount += this.users.number({ cell }, rows, this.userCount);
    this.items.tally(this.open(this.start("seen"), "", HASH), rows.subarray(0, 1));
    return groups.split(rows).map((part) => [...groups.names[part.code].split(" "), part.rows]);
  }

  write(events, groups) {
    const [country, channel, bins, hours] = this.columns;
    for (let row = 0; row < events.length; row++) {
      const { props, value, time } = events[row];
      country.set(row, props.country);
      channel.set(row, props.channel);
      bins.set(row, binOf(value));
      hours.set(row, Math.floor(time / HOUR));
      this.units[row] = Math.round(10_000 * value);
    }
    this.bins = lent(this.core, bins.names.map(String));
    for (const [day, event, rows] of groups) {
      this.writeBucket(new Date(day * DAY).toISOString().slice(0, 10), 0, event, rows);
      for (const part of hours.split(rows)) {
        const start = hours.names[part.code] * HOUR;
        if (start >= this.oldest) this.writeBucket(`h${start / 1000}`, 2 * start, event, part.rows);
      }
    }
    this.core.finish();
  }

  /** A day has no deadline. */
  writeBucket(bucket, deadline, event, rows) {
    this.deadline = deadline;
    this.writeCells(bucket, "", [{ rows }], [bytesOf(event)]);
    for (const [at, facet] of DIMENSIONS.entries()) {
      const column = this.columns[at];
      const parts = column.split(rows);
      const names = this.cellNames.get(event + facet) ?? [];
      this.cellNames.set(event + facet, names);
      for (const { code } of parts) names[code] ??= bytesOf(`${event}:${facet}:${column.names[code]}`);
      const cells = parts.map(({ code }) => names[code]);
      this.writeCells(bucket, facet, parts, cells);
    }
  }

  writeCells(bucket, facet, parts, cells) {
    const { core, kernels, units, deadline } = this;
    if (facet || deadline) this.addUsers(bucket, parts, cells);
    if (!deadline) this.tally(bucket, facet, parts, cells);
    for (const kind of ["cells", "sums"]) {
      const { cell } = this.open(this.start(`${kind}:${bucket}:${facet}`), "", HASH);
      kernels.hashExpect(cell, parts.length);
      for (let at = 0; at < parts.length; at++) {
        const { rows } = parts[at];
        let amount = kind === "cells" ? rows.length : 0;
        if (kind === "sums") for (let next = 0; next < rows.length; next++) amount += units[rows[next]];
        kernels.hashAdd(cell, core.firstStage, this.copy(cells[at], core.firstStage), amount);
      }
    }
  }

  addUsers(bucket, parts, cells) {
    const { core, wasm, users } = this;
    const bitmaps = [];
    let start = this.start(`roll:${bucket}:`);
    for (let at = 0; at < parts.length; at++) {
      const { rows } = parts[at];
      const highest = suitsRoll(0, rows.length, this.userCount) ? users.highestOffset(rows) : 0;
      const roll = suitsRoll(0, rows.length, highest) && this.open(start, cells[at]);
      if (roll && (roll.isNew || suitsRoll(core.nameLength(roll.root), rows.length, highest))) {
        const { address, length } = users.stageRoll(rows);
        wasm.cellAppend(roll.cell, address, length);
      } else bitmaps.push(at);
    }
    start = this.start(`users:${bucket}:`);
    for (const at of bitmaps) users.setBits(this.open(start, cells[at], CHUNKED_STRING), parts[at].rows);
  }

  tally(bucket, facet, parts, cells) {
    const { codes } = this.columns[2];
    let start = this.start(`histogram:${bucket}:`);
    for (const [at, { rows }] of parts.entries()) {
      for (let next = 0; next < rows.length; next++) this.binRows[next] = codes[rows[next]];
      this.bins.tally(this.open(start, cells[at], HASH), this.binRows.subarray(0, rows.length));
    }
    if (!facet) return;
    start = this.start(`items:${bucket}:`);
    for (const [at, { rows }] of parts.entries()) this.items.tally(this.open(start, cells[at], HASH), rows);
  }

  copy(name, at) {
    const { bytes } = this.core;
    for (let index = 0; index < name.length; index++) bytes[at + index] = name[index];
    return name.length;
  }

  /** Stages the part that the next keys share, and gives its length. */
  start(text) {
    return this.copy(bytesOf(`analytics:{analytics:0}:${text}`), this.core.secondStage);
  }

  open(start, end, encoding) {
    const { core, wasm } = this;
    const length = start + this.copy(end, core.secondStage + start);
    const added = wasm.keyAdd(0, core.secondStage, length, 0);
    const cell = added || wasm.keyFind(0, core.secondStage, length);
    if (added && encoding) wasm.cellSetEmpty(cell, encoding);
    if (this.deadline) wasm.keySetDeadline(cell, this.deadline);
    return { cell, root: rootOf(core, cell), isNew: added !== 0 };
  }
}

/** The milliseconds that the cells take, with hours from `oldest` on. */
export function timeBareCells(events, oldest) {
  const cells = new BareCells(oldest);
  let milliseconds = 0;
  for (let first = 0; first < events.length; ) {
    const batch = events.slice(first, endOfBatch(UTC, events, first));
    first += batch.length;
    const groups = cells.prepare(batch);
    const start = performance.now();
    cells.write(batch, groups);
    milliseconds += performance.now() - start;
  }
  return milliseconds;
}
