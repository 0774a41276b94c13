import { toBytes } from "../../bytes.js";
import { Tally } from "../../client/lite-tally.js";
import { checkFields, oneOf, shown, wholeNumber } from "../checks.js";
import { allFinished } from "../lists.js";
import { Commands } from "../store/commands.js";
import type { Command, Port } from "../store/port.js";
import { portTo } from "../store/ports.js";
import { TimeZone } from "../time/time-zone.js";
import type { AnalyticsOptions, Counting } from "../types.js";
import { choicesIn, FEATURE_OPTIONS, type Features } from "./features.js";
import { LAYOUT_VERSION, MAX_SHARDS, ShardKeys, shardOf } from "./keys.js";
import { Retention } from "./retention.js";
import { Settings } from "./settings.js";

const OPTIONS = ["store", "namespace", "counting", "timeZone", "shards", "now", ...FEATURE_OPTIONS];

type Purpose = "read" | "write";

/** A namespace in a store: its settings, its shards and its clock. */
export class Namespace {
  readonly name: string;
  /** The `Tally` or the client that it was given. */
  readonly client: object;
  readonly port: Port;
  readonly commands: Commands;
  readonly retention: Retention;
  readonly counting: Counting;
  readonly zone: TimeZone;
  readonly hasOwnClock: boolean;
  readonly shards: ShardKeys[];
  readonly settings: Settings;
  /** What its writers leave out, because a report will never ask for it. */
  omits: { presence?: boolean; itemsByEvent?: boolean; cellDetails?: boolean } = {};
  /** For each shard, the edition that the settings are known to be as new as. */
  readonly editions = new Map<ShardKeys, string>();
  /**
   * The same for each shard's revision. A transaction expects it, so none that was worked out under older settings can come
   * after a change.
   */
  readonly revisions = new Map<ShardKeys, string | null>();
  /** How far this instance has got with removing what is too old. */
  readonly upkeep: { minute?: number; oldestEventDay?: number } = {};
  /** Keys that were below their limit after the last write to them, which spares the next write a look. */
  readonly smallKeys = new Set<string>();
  readonly #clock: () => number;
  #opened = false;
  #settingsLength = 0;

  constructor(options: AnalyticsOptions) {
    checkFields(options, "Analytics", OPTIONS);
    const { namespace = "analytics", counting = "bitmap", timeZone = "UTC", shards = 1 } = options;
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
    const fixed = { version: LAYOUT_VERSION, counting, timeZone: this.zone.name, shards };
    this.settings = new Settings(namespace, fixed, choicesIn(options));
    if (this.features.sequences) this.requireIds("The option sequences");
    if (this.features.keepEvents) this.requireIds("The option keepEvents");
    this.#clock = now;
    this.hasOwnClock = options.now !== undefined;
    this.client = store === undefined ? new Tally({ now: options.now }) : store;
    this.port = portTo(this.client);
    this.commands = new Commands(this.port, this.shards);
    this.retention = new Retention(this.zone, this.settings);
  }

  get features(): Features {
    return this.settings.features;
  }

  get keepDays(): number | null {
    return this.features.keepDays;
  }

  /** Whether users have numbers, in a dictionary. */
  get isNumbered(): boolean {
    return this.counting === "bitmap" || this.features.sequences || this.features.keepEvents !== false;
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
    await this.commands.runOnShards((shard) => [["incr", shard.edition]]);
  }

  /** Appends lines that keep less or for another time. Once this resolves, no write under the old settings can land. */
  async changeSettings(lines: string): Promise<void> {
    const { key } = this.settings;
    // A line that comes twice does no harm, so this needs no receipt.
    if (lines !== "")
      await this.port.commit(undefined, { writes: [["append", key, lines]], isRemoval: true });
    await allFinished(
      this.shards.map((shard) =>
        this.commands.remove(shard, [
          ["incr", shard.edition],
          ["incr", shard.revision],
        ]),
      ),
    );
    await this.checkSettings("read");
  }

  async readRevision(shard: ShardKeys): Promise<void> {
    const [reply] = await this.commands.run(shard, [["get", shard.revision]]);
    const revision = reply === null ? null : String(reply);
    if (revision === (this.revisions.get(shard) ?? null)) return;
    await this.checkSettings("write");
    this.revisions.set(shard, revision);
  }

  /** Gives the policies that the store's primaries tell. */
  async readEvictionPolicy(): Promise<string[]> {
    const policies = await this.port.evictionPolicies();
    this.retention.mayEvict = policies.length === 0 || policies.some((name) => name !== "noeviction");
    return policies;
  }

  /** Takes the settings key's text, unless it is as long as the last. Settings only grow, so their length tells. */
  notice(length: number, read: () => string | null): void {
    try {
      if (length !== this.#settingsLength) this.#accept(read());
    } catch {
      // The next write opens the namespace again, and says what is wrong.
      this.#opened = false;
    }
  }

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
    const policy = (await this.readEvictionPolicy()).find((name) => name.startsWith("allkeys-"));
    if (!policy) return;
    throw new Error(
      `The store's maxmemory-policy is ${policy}, which can evict the id dictionary or the index of days ` +
        "and so corrupt counts: use noeviction",
    );
  }
}
