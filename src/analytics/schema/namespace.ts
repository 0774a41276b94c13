import { toBytes, toText } from "../../bytes.js";
import { Tally } from "../../client/lite-tally.js";
import { findString } from "../../families/strings/type.js";
import type { Database } from "../../kernel/database.js";
import { type Bucket, clockBucket, type Grain, startOfName } from "../time/buckets.js";
import { checkFields, oneOf, shown, wholeNumber } from "../checks.js";
import { ALL_DAYS, DAY, parseDay, type Span } from "../time/days.js";
import { Embedded } from "../store/embedded/embedded.js";
import { choicesIn, FEATURE_OPTIONS, type Features } from "./features.js";
import { LAYOUT_VERSION, namespaceKey, ShardKeys, shardOf } from "./keys.js";
import { allFinished, type Command, type Port } from "../store/port.js";
import { Settings } from "./settings.js";
import { portTo } from "../store/stores.js";
import { TimeZone } from "../time/time-zone.js";
import type { AnalyticsOptions, Counting } from "../types.js";

const OPTIONS = [
  "store",
  "namespace",
  "counting",
  "timeZone",
  "shards",
  "keepDays",
  "now",
  ...FEATURE_OPTIONS,
];
const MAX_SHARDS = 1024;
const MAX_KEEP_DAYS = 36_500;
const ELEMENTS_A_SCAN = 2000;

type Purpose = "read" | "write";

/** A namespace in a store: its settings, its keys and its clock. */
export class Namespace {
  readonly name: string;
  readonly store: object;
  readonly port: Port;
  /** The port again, if the store is an engine in this process. */
  readonly embedded: Embedded | undefined;
  readonly counting: Counting;
  readonly zone: TimeZone;
  readonly shards: ShardKeys[];
  readonly keepDays: number | null;
  readonly settings: Settings;
  /** Whether items are also counted by event name. A report that will never ask for that turns it off. */
  ranksByEvent = true;
  /** Whether each value of a dimension has its own items and percentiles. Such a report turns that off too. */
  detailsCells = true;
  /** For each shard, the edition that the settings are known to be as new as. */
  readonly editions = new Map<ShardKeys, string>();
  readonly #clock: () => number;
  #opened = false;
  #settingsLength = 0;

  constructor(options: AnalyticsOptions) {
    checkFields(options, "Analytics", OPTIONS);
    const { namespace = "analytics", counting = "bitmap", timeZone = "UTC", shards = 1, keepDays } = options;
    const { store, now = () => Date.now() } = options;
    if (typeof namespace !== "string" || namespace === "") {
      throw new TypeError(`namespace must be a string that is not empty, not ${shown(namespace)}`);
    }
    if (typeof now !== "function") throw new TypeError("now must be a function that gives milliseconds");
    this.name = namespace;
    this.counting = oneOf(counting, "counting", ["bitmap", "set", "hll"]);
    this.zone = new TimeZone(timeZone);
    const length = wholeNumber(shards, "shards", MAX_SHARDS);
    this.shards = Array.from({ length }, (_, shard) => new ShardKeys(namespace, shard));
    this.keepDays = keepDays === undefined ? null : wholeNumber(keepDays, "keepDays", MAX_KEEP_DAYS);
    const fixed = {
      version: LAYOUT_VERSION,
      counting,
      timeZone: this.zone.name,
      shards,
      keepDays: this.keepDays,
    };
    this.settings = new Settings(namespace, namespaceKey(namespace, "settings"), fixed, choicesIn(options));
    if (this.features.sequences) this.requireIds("The option sequences");
    this.#clock = now;
    this.store = store === undefined ? new Tally({ now: options.now }) : store;
    this.port = portTo(this.store);
    this.embedded = this.port instanceof Embedded ? this.port : undefined;
  }

  get features(): Features {
    return this.settings.features;
  }

  /** Whether users have numbers, in a dictionary. */
  get isNumbered(): boolean {
    return this.counting === "bitmap" || this.features.sequences;
  }

  get isOpen(): boolean {
    return this.#opened;
  }

  now(): number {
    const time = this.#clock();
    if (!Number.isFinite(time)) throw new TypeError(`now must give milliseconds, not ${shown(time)}`);
    return Math.floor(time);
  }

  requireIds(what: string): void {
    if (this.counting !== "hll") return;
    throw new Error(`${what} needs users' ids, and a HyperLogLog keeps none: use counting "bitmap" or "set"`);
  }

  shardOf(name: string): ShardKeys {
    if (this.shards.length === 1) return this.shards[0];
    const bytes = toBytes(name);
    return this.shards[shardOf(bytes, 0, bytes.length, this.shards.length)];
  }

  /** A writer checks once, since every shard's writes would otherwise wait on the node with the settings. */
  async open(purpose: Purpose): Promise<void> {
    if (purpose === "read" || !this.#opened) await this.checkSettings(purpose);
  }

  /** Compares our settings with the stored ones. A writer stores those that are missing; a reader stores nothing. */
  async checkSettings(purpose: Purpose): Promise<void> {
    const { settings } = this;
    const { key } = settings;
    // This comes first because a cluster client knows its primaries only once it has connected.
    const [stored] = await this.port.run(key, [["get", key]]);
    if (!this.#opened) await this.#refuseEviction();
    this.#accept(stored);
    if (purpose === "write" && settings.text === null)
      await this.#store(["set", key, settings.addition(this.now()), "NX"]);
    if (purpose === "write" && settings.missing.length > 0)
      await this.addSettings(settings.addition(this.now()));
    this.#opened = settings.text !== null && settings.missing.length === 0;
  }

  /** Appends lines, and has running writers read them. */
  async addSettings(lines: string): Promise<void> {
    await this.#store(["append", this.settings.key, lines]);
    await this.runOnShards((shard) => [["incr", shard.edition]]);
  }

  /** Whether an embedded engine has the settings that were last read. They only grow, so their length tells. */
  hasSettingsIn(db: Database): boolean {
    return (findString(db, this.settings.key)?.length ?? 0) === this.#settingsLength;
  }

  /** On an embedded engine, learns at once of options that another instance has turned on. */
  refresh(): void {
    try {
      this.embedded?.read(this.#refreshFrom);
    } catch {
      // The next write opens the namespace again, and says what is wrong.
      this.#opened = false;
    }
  }

  run(shard: ShardKeys, commands: Command[]): Promise<unknown[]> {
    return commands.length === 0 ? Promise.resolve([]) : this.port.run(shard.days, commands);
  }

  /** Runs one transaction a shard, and gives each shard's replies. */
  runOnShards(commandsFor: (shard: ShardKeys) => Command[]): Promise<unknown[][]> {
    return allFinished(this.shards.map((shard) => this.run(shard, commandsFor(shard))));
  }

  /** One transaction a command, since a full Redis 7.0 refuses any longer one, even of reads. */
  readEach(shard: ShardKeys, commands: Command[]): Promise<unknown[]> {
    return allFinished(commands.map(async (command) => (await this.run(shard, [command]))[0]));
  }

  /** A collection in pages, as the command gives them. An element may come twice if the collection changes. */
  async *scan(shard: ShardKeys, command: "hscan" | "sscan" | "zscan", key: string): AsyncGenerator<string[]> {
    let cursor = "0";
    do {
      const [reply] = await this.run(shard, [[command, key, cursor, "COUNT", ELEMENTS_A_SCAN]]);
      const [next, page] = reply as [unknown, unknown[]];
      cursor = String(next);
      yield page.flat().map(String);
    } while (cursor !== "0");
  }

  /** A hash's fields, or with "zscan" a sorted set's members. */
  async readHash(
    shard: ShardKeys,
    key: string,
    command: "hscan" | "zscan" = "hscan",
  ): Promise<Map<string, string>> {
    const fields = new Map<string, string>();
    for await (const page of this.scan(shard, command, key)) {
      for (let at = 0; at < page.length; at += 2) fields.set(page[at], page[at + 1]);
    }
    return fields;
  }

  oldestKeptDay(now: number): number {
    return this.keepDays === null ? ALL_DAYS.first : this.zone.dayOf(now) - this.keepDays;
  }

  /** The earliest start that a kept hour or minute can have. */
  oldestKeptStart({ option, length }: Grain, now: number): number {
    const start = now - (Number(this.features[option]) + 1) * length + 1;
    return this.keepDays === null
      ? start
      : Math.max(start, this.zone.instantOf(this.oldestKeptDay(now) * DAY));
  }

  /** The TTL of a day's keys. It is not a deadline, so that the store's clock need not agree with ours. */
  lifetimeOf(day: number, now: number): number | undefined {
    return this.keepDays === null ? undefined : this.zone.instantOf((day + 1 + this.keepDays) * DAY) - now;
  }

  lifetimeOfBucket({ day, grain, start }: Bucket, now: number): number | undefined {
    const ofDay = this.lifetimeOf(day, now);
    if (!grain) return ofDay;
    return Math.min(
      ofDay ?? Infinity,
      start + (Number(this.features[grain.option]) + 1) * grain.length - now,
    );
  }

  /** The kept days that have events, in order. Questions cost by these, however wide their range. */
  async recordedDays(span: Span = ALL_DAYS): Promise<number[]> {
    await this.open("read");
    return this.daysIn(this.shards, span);
  }

  async daysIn(shards: ShardKeys[], { first, last }: Span = ALL_DAYS): Promise<number[]> {
    const oldest = Math.max(first, this.oldestKeptDay(this.now()));
    const names = await this.#namesIn(shards, (shard) => ["zrangebyscore", shard.days, oldest, last]);
    return names.map((name) => parseDay(name)).sort((a, b) => a - b);
  }

  /** The kept hours or minutes that have events and start from `first` to `last`, in order. */
  async bucketsIn(shards: ShardKeys[], grain: Grain, first: number, last: number): Promise<Bucket[]> {
    const oldest = Math.max(first, this.oldestKeptStart(grain, this.now()));
    const names = await this.#namesIn(shards, (shard) => [
      "zrangebyscore",
      shard.indexOf(grain),
      oldest,
      last,
    ]);
    const starts = names.map(startOfName).sort((a, b) => a - b);
    return starts.map((start) => clockBucket(this.zone, grain, start));
  }

  async bucketsOfDay(shard: ShardKeys, grain: Grain, day: number): Promise<Bucket[]> {
    const buckets = await this.bucketsIn([shard], grain, (day - 1) * DAY, (day + 2) * DAY);
    return buckets.filter((bucket) => bucket.day === day);
  }

  async #namesIn(shards: ShardKeys[], commandFor: (shard: ShardKeys) => Command): Promise<string[]> {
    const replies = await allFinished(shards.map((shard) => this.run(shard, [commandFor(shard)])));
    return [...new Set(replies.flat(2).map(String))];
  }

  readonly #refreshFrom = ({ db }: { db: Database }): void => {
    if (this.hasSettingsIn(db)) return;
    const stored = findString(db, this.settings.key)?.get();
    this.#accept(stored === undefined ? null : toText(stored));
  };

  async #store(command: Command): Promise<void> {
    const { key } = this.settings;
    this.#accept((await this.port.run(key, [command, ["get", key]]))[1]);
  }

  #accept(stored: unknown): void {
    const { settings } = this;
    const wasOpened = this.#opened;
    this.#opened = false;
    settings.accept(stored === null ? null : String(stored));
    this.#settingsLength = toBytes(settings.text ?? "").length;
    this.#opened = wasOpened && settings.text !== null && settings.missing.length === 0;
  }

  async #refuseEviction(): Promise<void> {
    const policy = (await this.port.evictionPolicies()).find((name) => name.startsWith("allkeys-"));
    if (!policy) return;
    throw new Error(
      `The store's maxmemory-policy is ${policy}, which can evict the id dictionary or the index of days ` +
        "and so corrupt counts: use noeviction",
    );
  }
}
