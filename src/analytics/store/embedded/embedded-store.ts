import { toText } from "../../../bytes.js";
import { findString } from "../../../families/strings/type.js";
import type { Frame } from "../../../kernel/frame.js";
import { growAhead } from "../../../wasm/growth.js";
import { Batch } from "../../ingest/batch.js";
import { EMBEDDED_BATCH } from "../../ingest/batch-limits.js";
import type { Roster } from "../../people/roster.js";
import type { ShardKeys } from "../../schema/keys.js";
import type { Namespace } from "../../schema/namespace.js";
import type { Expectation } from "../commit.js";
import { withCopiedDictionary } from "../copying.js";
import type { KeyWriter } from "../key-writer.js";
import type { Build, KeysOf } from "../plan.js";
import type { Ranking, Step, Store, Written } from "../store.js";
import type { Embedded } from "./embedded.js";
import { EmbeddedKeys, EmbeddedWrite } from "./embedded-keys.js";
import { EmbeddedBatch } from "./embedded-writer.js";
import { OpenRuns } from "./open-runs.js";
import { measureIn, topOfHashesIn, topOfSetsIn } from "./readings.js";

/** Rows in no order touch every day's keys in each batch, so the fewer batches a load has, the better. */
const LOAD_ROWS = 2 ** 19;

export class EmbeddedStore implements Store {
  readonly batchRows = EMBEDDED_BATCH;
  readonly #writers = new WeakMap<Batch, EmbeddedBatch>();
  readonly #runs = new OpenRuns();
  /** The eviction policy as it was last seen. Another may call for taking the TTLs away. */
  #policy: string | undefined;

  constructor(
    private readonly space: Namespace,
    private readonly port: Embedded,
  ) {}

  get identity(): object {
    return this.port.engine;
  }

  /** The core is lent the whole dictionary with each batch, so a batch has at least as many rows as that has names. */
  loadRows(nameCount: number): number {
    return Math.max(LOAD_ROWS, nameCount);
  }

  newBatch(): Batch {
    return new Batch();
  }

  refresh(): void {
    this.port.read(this.#readSettings);
  }

  watchGrowth(): (timesMore: number) => void {
    const { core, budget } = this.port.engine;
    const before = core.usedBytes;
    return (timesMore) => {
      if (budget.maxmemory === 0) growAhead(core, (core.usedBytes - before) * timesMore);
    };
  }

  write(batch: Batch, now: number, _roster?: Roster, step?: Step): Written {
    let writer = this.#writers.get(batch);
    if (!writer) {
      writer = new EmbeddedBatch(this.port, this.space, batch, this.#runs);
      this.#writers.set(batch, writer);
    }
    return writer.write(now, step);
  }

  /** Commands in a transaction would each meet a full store on their own, so this is one command. */
  async transact(
    shard: ShardKeys,
    expected: Expectation[],
    write: (writer: KeyWriter) => void,
  ): Promise<boolean> {
    if (!this.port.holds(expected)) return false;
    this.port.write((frame) => {
      const attempt = new EmbeddedWrite();
      attempt.begin(frame);
      write(new EmbeddedKeys(attempt, shard));
      attempt.end();
    });
    return true;
  }

  async measure(shard: ShardKeys, keysOf: KeysOf, build: Build): Promise<number[][]> {
    return measureIn(this.port, this.space.counting, shard, keysOf, build);
  }

  async topOfSets(_shard: ShardKeys, keys: string[], limit: number): Promise<Ranking> {
    return topOfSetsIn(this.port, keys, limit);
  }

  async topOfHashes(keys: [ShardKeys, string][], limit: number): Promise<Ranking> {
    return topOfHashesIn(
      this.port,
      keys.map(([, key]) => key),
      limit,
    );
  }

  async withDictionary<T>(work: (engine: Embedded, key: string) => T): Promise<T> {
    const { shards } = this.space;
    return shards.length === 1 ? work(this.port, shards[0].ids) : withCopiedDictionary(this.space, work);
  }

  readonly #readSettings = ({ db, engine }: Frame): void => {
    if (engine.eviction.policy !== this.#policy) this.space.upkeep.minute = undefined;
    this.#policy = engine.eviction.policy;
    const stored = findString(db, this.space.settings.key);
    this.space.notice(stored?.length ?? 0, () => (stored ? toText(stored.get()) : null));
  };
}
