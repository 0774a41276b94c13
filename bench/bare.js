// Bare prototypes: each work as direct calls of the core, with no command, frame, type check, statistics or events.
// A prototype bounds what any tuning of the layers can give. It takes ASCII text and keys that are there.
import { writeAscii } from "../build/modules/ascii.js";
import { listOf } from "../build/modules/shape.js";
import {
  AND,
  CHUNKED_STRING,
  HASH,
  QUEUE_EARLIEST,
  SKETCH_STRING,
  SORTED_SET,
  STREAM,
  TABLE_SET,
} from "../build/modules/wasm/layout.js";
import { rootOf } from "../build/modules/wasm/records.js";
import { readNames } from "../build/modules/wasm/runs.js";
import { Bitmap, combineBitsets } from "../build/modules/wasm/values/bitset.js";
import { SetValue } from "../build/modules/wasm/values/set.js";
import { countSets } from "../build/modules/wasm/values/set-algebra.js";
import { StreamValue } from "../build/modules/wasm/values/stream.js";
import { append } from "../build/modules/wasm/values/stream-entries.js";
import { idText } from "../build/modules/wasm/values/stream-id.js";
import { exportsOf } from "./core-exports.js";

function stage({ view }, text, at) {
  writeAscii(view, at, text);
  return text.length;
}

/** Stands in for a `Tally` in a work's step. Make one for each round, since it remembers where keys are. */
export class Bare {
  cells = new Map();
  id = [0, 0];

  constructor(core) {
    this.core = core;
    this.wasm = exportsOf(core);
    this.first = core.firstStage;
    this.second = core.secondStage;
    this.earliest = this.wasm.queueAt(0, false) + QUEUE_EARLIEST;
  }

  find(key) {
    return this.wasm.keyFind(0, this.first, stage(this.core, key, this.first));
  }

  cell(key, encoding) {
    return this.cells.get(key) ?? this.learn(key, encoding);
  }

  learn(key, encoding) {
    let cell = this.find(key);
    if (cell === 0) {
      cell = this.wasm.keyAdd(0, this.first, key.length, 0);
      if (encoding) this.wasm.cellSetEmpty(cell, encoding);
      else this.wasm.cellSetInteger(cell, 0);
      this.wasm.finish();
    }
    this.cells.set(key, cell);
    return cell;
  }

  root(key, encoding) {
    return rootOf(this.core, this.cell(key, encoding));
  }

  add(address, amount) {
    const sum = this.core.view.getFloat64(address, true) + amount;
    this.core.view.setFloat64(address, sum, true);
    return sum;
  }

  member(root, name) {
    return this.wasm.tableFind(root, this.first, stage(this.core, name, this.first));
  }

  incr(key) {
    return this.add(this.cell(key), 1);
  }

  hincrby(key, field, amount) {
    const cell = this.cell(key, HASH);
    const name = this.member(rootOf(this.core, cell), field);
    if (name !== 0) return this.add(name + 1 + field.length, amount);
    this.wasm.hashPutNumber(cell, this.first, field.length, amount);
    this.wasm.finish();
    return amount;
  }

  setbit(key, offset, bit) {
    return this.wasm.bitsetAssign(this.root(key, CHUNKED_STRING), offset, bit);
  }

  pfadd(key, element) {
    const root = this.root(key, SKETCH_STRING);
    return this.wasm.sketchAdd(root, this.first, stage(this.core, element, this.first));
  }

  set(key, value, _unit, seconds) {
    const cell = this.find(key);
    this.wasm.cellSetBytes(cell, this.first, stage(this.core, value, this.first), 1);
    this.wasm.keyRenewDeadline(cell, Date.now() + 1000 * seconds);
    return "OK";
  }

  get(key) {
    const cell = this.find(key);
    const now = Date.now();
    const isDue = this.core.view.getFloat64(this.earliest, true) < now && this.wasm.keyDeadline(cell) < now;
    return isDue ? null : this.core.readName(rootOf(this.core, cell));
  }

  sadd(key, member) {
    const cell = this.cell(key, TABLE_SET);
    const added = this.wasm.setAdd(cell, this.first, stage(this.core, member, this.first));
    this.wasm.finish();
    return added;
  }

  zadd(key, score, member) {
    const cell = this.cell(key, SORTED_SET);
    this.wasm.sortedSetPut(cell, this.first, stage(this.core, member, this.first), score, false);
    this.wasm.finish();
    return 1;
  }

  zincrby(key, amount, member) {
    const name = this.member(this.root(key), member);
    const score = this.core.view.getFloat64(name - 8, true) + amount;
    this.wasm.sortedSetRescore(this.cell(key), name, score);
    return score;
  }

  zrank(key, member) {
    const root = this.root(key);
    return this.wasm.sortedSetRank(root, this.member(root, member));
  }

  zcount(key, least, most) {
    const root = this.root(key);
    return (
      this.wasm.sortedSetCountToScore(root, most, true) - this.wasm.sortedSetCountToScore(root, least, false)
    );
  }

  xadd(key, _star, ...pairs) {
    const now = Date.now();
    this.id = now > this.id[0] ? [now, 0] : [this.id[0], this.id[1] + 1];
    append(new StreamValue(this.core, this.cell(key, STREAM)), this.id, pairs, 0, true);
    this.core.finish();
    return idText(this.id);
  }

  zrevrange(key, start, stop) {
    const { core, wasm } = this;
    const root = this.root(key);
    wasm.sortedSetRange(root, wasm.tableCount(root) - 1 - stop, stop - start + 1);
    const members = core.takeOutput().reverse();
    const reply = readNames(core, members);
    for (let at = 0; at < reply.length; at++)
      reply[at] = listOf(reply[at], core.view.getFloat64(members[at] - 8, true));
    return reply;
  }

  bitop(_operator, target, ...sources) {
    const { core, wasm } = this;
    const cell = this.cell(target);
    const result = Bitmap.draft(core);
    combineBitsets(
      core,
      AND,
      sources.map((key) => new Bitmap(core, this.cell(key))),
      result.root,
    );
    wasm.cellMove(cell, result.cell);
    wasm.finish();
  }

  bitcount(key) {
    return this.wasm.bitsetCount(this.root(key));
  }

  sintercard(_count, ...keys) {
    const count = countSets(
      this.core,
      AND,
      keys.map((key) => new SetValue(this.core, this.cell(key))),
      Infinity,
    );
    this.wasm.finish();
    return count;
  }
}

export const HAS_PROTOTYPE =
  /^(INCR over 30|HINCRBY|SETBIT|PFADD over|SET EX|GET|SADD, growing|Z|XADD|BITOP|SINTERCARD.*strings)/;
