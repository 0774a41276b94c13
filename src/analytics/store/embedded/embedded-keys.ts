// Writes as steps of one command of an embedded engine. The journal undoes them all if any fails, and the steps that it
// cannot undo wait until none can. The feed gets commands that Redis 7.0 knows.

import { toText } from "../../../bytes.js";
import { createHash, findHash } from "../../../families/hashes/type.js";
import { int64 } from "../../../families/shared/arguments.js";
import { checkedSum } from "../../../families/shared/sums.js";
import { createSortedSet, findSortedSet } from "../../../families/sorted-sets/type.js";
import type { Database } from "../../../kernel/database.js";
import type { Frame } from "../../../kernel/frame.js";
import type { Int64 } from "../../../numbers/int64.js";
import type { Cell } from "../../../wasm/records.js";
import { addToField, expectFields } from "../../../wasm/values/counts.js";
import type { HashValue } from "../../../wasm/values/hash.js";
import { SortedSetValue } from "../../../wasm/values/sorted-set.js";
import type { ShardKeys } from "../../schema/keys.js";
import type { KeyWriter } from "../key-writer.js";
import { newToken } from "../tokens.js";

/** One attempt at such a command. It is used again for the next. */
export class EmbeddedWrite {
  frame!: Frame;
  /** They cannot be undone, and cannot fail. */
  readonly lastSteps: (() => void)[] = [];
  hasGainedDay = false;

  begin(frame: Frame): void {
    this.frame = frame;
    this.hasGainedDay = false;
    if (this.lastSteps.length > 0) this.lastSteps.length = 0;
  }

  end(): void {
    // Until the commit, a sorted set's ranks see a changed member twice.
    if (this.lastSteps.length > 0) this.frame.engine.core.commit();
    for (const step of this.lastSteps) step();
  }
}

export class EmbeddedKeys implements KeyWriter {
  constructor(
    protected readonly write: EmbeddedWrite,
    protected readonly keys: ShardKeys,
  ) {}

  put(key: string, field: string, value: string): void {
    this.hash(key).put(field, value);
    this.db.emit("hset", key);
    this.frame.feedAs(["HSET", key, field, value]);
  }

  increment(key: string, field: string, amount: Int64): void {
    this.#incrementIn(this.hash(key), key, field, amount);
    this.db.emit("hincrby", key);
  }

  incrementAll(key: string, fields: readonly string[], amounts: readonly Int64[]): void {
    let hash: HashValue | undefined;
    for (let at = 0; at < fields.length; at++) {
      const amount = amounts[at];
      if (amount === 0) continue;
      hash ??= expectFields(this.hash(key), fields.length);
      if (typeof amount !== "number" || !addToField(hash, fields[at], amount))
        this.#incrementIn(hash, key, fields[at], amount);
      else if (this.isFed) this.frame.feedAs(["HINCRBY", key, fields[at], String(amount)]);
    }
    if (hash) this.db.emit("hincrby", key);
  }

  incrementFloat(key: string, field: string, amount: number): void {
    const hash = this.hash(key);
    const sum = String(Number(toText(hash.get(field) ?? 0)) + amount);
    hash.put(field, sum);
    this.db.emit("hincrbyfloat", key);
    this.frame.feedAs(["HSET", key, field, sum]);
  }

  incrementScore(key: string, member: string, amount: number): void {
    this.putScore(key, member, (this.sortedSet(key).score(member) ?? 0) + amount);
  }

  putScore(key: string, member: string, score: number): void {
    const set = this.sortedSet(key);
    if (set.score(member) === score) return;
    set.put(member, score);
    this.db.emit("zadd", key);
    this.frame.feedAs(["ZADD", key, score, member]);
  }

  indexDay(day: number): void {
    const { days, stamps } = this.keys;
    const { name, writesField } = this.keys.of(day);
    const hash = this.hash(stamps);
    const isNew = hash.lookUp(name) === 0;
    this.#incrementIn(hash, stamps, writesField, 1);
    this.db.emit("hincrby", stamps);
    this.putScore(days, name, day);
    if (!isNew) return;
    this.put(stamps, name, newToken());
    this.write.hasGainedDay = true;
  }

  trim(key: string, least: number): void {
    const set = findSortedSet(this.db, key);
    if (set && set.lowestScore < least) this.#trimLast(key, new SortedSetValue(set.core, set.cell), least);
  }

  /** `known` is the key's cell, if the caller has it at hand. */
  expire(key: string, milliseconds: number | undefined, known?: Cell): void {
    if (milliseconds === undefined) return;
    const { db } = this;
    const cell = known ?? db.peek(key);
    if (cell === 0) return;
    const deadline = db.engine.clock.now() + milliseconds;
    // Most writes would give a key the deadline that it has, which would only lengthen the log.
    if (db.deadline(cell) === deadline) return;
    db.setDeadline(cell, deadline);
    db.emit("expire", key);
    if (this.isFed) this.frame.feedAs(["PEXPIREAT", key, deadline]);
  }

  protected get frame(): Frame {
    return this.write.frame;
  }

  protected get db(): Database {
    return this.write.frame.db;
  }

  protected get isFed(): boolean {
    return this.frame.engine.feed.isActive;
  }

  protected hash(key: string): HashValue {
    return findHash(this.db, key) ?? createHash(this.db, key);
  }

  protected sortedSet(key: string): SortedSetValue {
    return findSortedSet(this.db, key) ?? createSortedSet(this.db, key);
  }

  #incrementIn(hash: HashValue, key: string, field: string, amount: Int64): void {
    const handle = hash.lookUp(field);
    if (handle === 0 || typeof amount !== "number" || !hash.increment(handle, amount)) {
      const old = handle === 0 ? 0 : int64(hash.valueAt(handle), "hash value is not an integer");
      const sum = checkedSum(old, amount);
      hash.put(field, typeof sum === "number" ? sum : String(sum));
    }
    if (this.isFed) this.frame.feedAs(["HINCRBY", key, field, String(amount)]);
  }

  #trimLast(key: string, set: SortedSetValue, least: number): void {
    const { db } = this;
    db.core.prepareToStage([key]);
    this.write.lastSteps.push(() => {
      // An earlier step may have trimmed the same key away.
      const count = db.keyspace.find(key) === 0 ? 0 : set.countToScore(least, false);
      if (count === 0) return;
      set.removeRange(0, count);
      db.shrank("zremrangebyscore", key, set);
      this.frame.feedAs(["ZREMRANGEBYSCORE", key, "-inf", `(${least}`]);
    });
  }
}
