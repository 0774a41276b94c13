import { MemoryFull } from "../wasm/core.js";
import { type Cell, frequencyOf, keyOf, setFrequency, setTouchedAt, touchedAt } from "../wasm/records.js";
import type { Database } from "./database.js";
import type { Engine } from "./engine.js";
import { isNotificationOnly, type KeyListener } from "./events.js";
import type { MaxmemoryPolicy } from "./policies.js";

/**
 * How many keys are compared to choose one to evict. Redis samples 5 and keeps a pool, and a larger sample does as well
 * with no state.
 */
const SAMPLE_SIZE = 16;
// Redis's defaults for its logarithmic counter.
const NEW_KEY_FREQUENCY = 5;
const LOG_FACTOR = 10;
const DECAY_MILLISECONDS = 60_000;
const HIGHEST_FREQUENCY = 255;

/** Keeps track of how keys are used, and chooses which to give up. */
export class Eviction {
  private policyName: MaxmemoryPolicy = "noeviction";
  countsUses = false;
  /** True if a use does not simply stamp the key: LFU also counts it, and LRM stamps only changes. */
  private isUseSpecial = false;

  constructor(private readonly engine: Engine) {}

  get policy(): MaxmemoryPolicy {
    return this.policyName;
  }

  set policy(policy: MaxmemoryPolicy) {
    this.policyName = policy;
    this.countsUses = policy.endsWith("lfu");
    const followsChanges = policy.endsWith("lrm");
    this.isUseSpecial = this.countsUses || followsChanges;
    this.engine.events.setListening(this.stampChange, followsChanges);
  }

  initialize(cell: Cell): void {
    const { core, clock } = this.engine;
    setTouchedAt(core, cell, clock.stamp());
    setFrequency(core, cell, NEW_KEY_FREQUENCY);
  }

  touch(cell: Cell): void {
    const { core, clock } = this.engine;
    if (this.isUseSpecial) this.countUse(cell);
    else setTouchedAt(core, cell, clock.stamp());
  }

  /**
   * Gives a new key the idle time or frequency that was saved with it. Like Redis, it takes only the one that the
   * policy uses.
   */
  recall(cell: Cell, idleSeconds: number | undefined, frequency: number | undefined): void {
    const { core } = this.engine;
    if (this.countsUses) {
      if (frequency !== undefined) setFrequency(core, cell, frequency);
    } else if (idleSeconds !== undefined) {
      setTouchedAt(core, cell, touchedAt(core, cell) - idleSeconds * 1000);
    }
  }

  idleMilliseconds(cell: Cell): number {
    return this.engine.clock.since(touchedAt(this.engine.core, cell));
  }

  /** Returns the key's logarithmic count of uses, less one for each idle minute. */
  frequency(cell: Cell): number {
    const decay = Math.floor(this.idleMilliseconds(cell) / DECAY_MILLISECONDS);
    return Math.max(0, frequencyOf(this.engine.core, cell) - decay);
  }

  /** Evicts until no more than `bytes` are used, but never the `spared` keys. Returns false if it cannot get there. */
  shrinkTo(bytes: number, spared: ReadonlySet<Cell>): boolean {
    const { core, expiry, stats } = this.engine;
    while (core.usedBytes > bytes && (core.reclaim() || expiry.sweep()));
    while (core.usedBytes > bytes) {
      if (core.reclaim()) continue;
      const victim = this.policy === "noeviction" ? undefined : this.choose(spared);
      if (!victim) return false;
      victim.database.drop("evicted", keyOf(core, victim.cell), victim.cell);
      stats.evictedKeys++;
    }
    return true;
  }

  /** Stamps a key when it changes, for the LRM policies. It skips RESTORE, which sets the key's idle time itself. */
  private readonly stampChange: KeyListener = ({ index, event, key }) => {
    if (isNotificationOnly(event) || event === "restore" || event === "swapdb") return;
    const { core, clock, databases } = this.engine;
    try {
      const cell = databases[index].keyspace.find(key);
      if (cell !== 0) setTouchedAt(core, cell, clock.stamp());
    } catch (thrown) {
      // Looking up a very long key takes memory. The write is final, so the key keeps its old stamp.
      if (!(thrown instanceof MemoryFull)) throw thrown;
    }
    core.finish();
  };

  private countUse(cell: Cell): void {
    if (!this.countsUses) return;
    const { core, clock } = this.engine;
    const frequency = this.frequency(cell);
    const odds = Math.max(0, frequency - NEW_KEY_FREQUENCY) * LOG_FACTOR + 1;
    const rises = frequency < HIGHEST_FREQUENCY && Math.random() * odds < 1;
    setFrequency(core, cell, frequency + Number(rises));
    setTouchedAt(core, cell, clock.stamp());
  }

  /** Scores a key under the policy. The key with the lowest score is evicted first. */
  private worth(database: Database, cell: Cell): number {
    if (this.policy === "volatile-ttl") return Number(database.deadline(cell));
    // This is distributed as the least of one draw for each key, so a database loses keys in proportion to its size.
    if (this.policy.endsWith("random")) return -Math.log(1 - Math.random()) / database.keyspace.size;
    const stamp = touchedAt(this.engine.core, cell);
    // Under LFU the frequency decides, and the key that has been idle longest loses a tie.
    return this.countsUses ? this.frequency(cell) * 2 ** 40 + stamp : stamp;
  }

  private choose(spared: ReadonlySet<Cell>): { database: Database; cell: Cell } | undefined {
    const onlyVolatile = this.policy.startsWith("volatile");
    const sampleSize = this.policy.endsWith("random") ? 1 : SAMPLE_SIZE;
    let victim: { database: Database; cell: Cell } | undefined;
    let lowest = Infinity;
    for (const database of this.engine.databases) {
      const { keyspace } = database;
      const count = onlyVolatile ? keyspace.volatileCount : keyspace.size;
      if (count === 0) continue;
      const consider = (cell: Cell): boolean => {
        if (cell === 0 || spared.has(cell)) return false;
        const worth = this.worth(database, cell);
        if (worth < lowest) [lowest, victim] = [worth, { database, cell }];
        return true;
      };
      let considered =
        Number(this.policy === "volatile-ttl" && consider(keyspace.due(false, Infinity))) * sampleSize;
      // Allow enough draws to find a key that is not spared, even if there is only one.
      for (let draws = SAMPLE_SIZE * (spared.size + 1); draws > 0 && considered < sampleSize; draws--) {
        considered += Number(consider(keyspace.sample(onlyVolatile)));
      }
    }
    return victim;
  }
}
