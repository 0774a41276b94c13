import { engineOf } from "../client/internals.js";
import type { TallyOptions } from "../client/types.js";
import { closed } from "../errors.js";
import type { Engine } from "../kernel/engine.js";
import { LogDamage } from "../log/reader.js";
import { replay } from "../log/replay.js";
import { loadSnapshot } from "../snapshot/snapshot.js";
import { Autosave, isWorthSavingIn } from "./autosave.js";
import { crc32 } from "./crc32.js";
import {
  bytesIn,
  damaged,
  type Header,
  readBase,
  readHeader,
  readLogRecords,
  type Stored,
} from "./format.js";
import { Saver } from "./saver.js";
import { type TallyStorage, traits } from "./storage.js";

export interface OpenOptions extends TallyOptions {
  /** With false, writes are stored only by `save()`. */
  readonly autosave?: boolean;
  /** Hears of each save that tallykv begins by itself and that fails. By default, the console does. */
  readonly onError?: (error: unknown) => void;
}

export interface Saved<Db> {
  readonly db: Db;
  /**
   * Resolves once every write made before the call is durable. If it rejects, the storage holds the last good
   * save; the error's `code` is "CONFLICT" if another tab or worker saved first.
   */
  readonly save: () => Promise<void>;
}

/** By place, the last saves of engines that have been closed. `open` waits for them. */
const closings = new Map<unknown, Promise<unknown>>();

/** Gives the log's tag, if it has any writes. */
function replayLog(engine: Engine, header: Header, records: Uint8Array[]): string | undefined {
  try {
    const end = replay(engine, {
      start: 0,
      firstSum: header.firstSum,
      crc32,
      chunks: () => records.values(),
    });
    if (end.size !== bytesIn(records) || end.sum !== header.lastSum)
      throw damaged("its log does not match its checksum");
    return end.tag;
  } catch (error) {
    throw error instanceof LogDamage ? damaged(`in its log, ${error.message}`, error) : error;
  }
}

async function load(engine: Engine, storage: TallyStorage): Promise<{ stored?: Stored; tag?: string }> {
  const found = await storage.transaction("readonly", async (records) => {
    const header = await readHeader(records);
    return (
      header && { header, base: await readBase(records, header), log: await readLogRecords(records, header) }
    );
  });
  if (!found) return {};
  const { header, base, log } = found;
  loadSnapshot(engine, base, { keepExpired: log.length > 0 });
  const tag = replayLog(engine, header, log);
  engine.resetStats();
  return { stored: { header: { ...header, baseBytes: base.length }, tail: log.slice(header.records) }, tag };
}

/** The work of `open`, for either entry's `Tally`. */
export async function openSaved<Db extends object>(
  Class: new (options?: TallyOptions) => Db,
  storage: TallyStorage,
  {
    autosave: isAutomatic = true,
    onError = (error) => console.error("tallykv could not save:", error),
    ...options
  }: OpenOptions = {},
): Promise<Saved<Db>> {
  if (typeof storage?.transaction !== "function" || !(storage.partBytes >= 1)) {
    throw new TypeError("open needs indexedDbStorage(name) or durableObjectStorage(ctx.storage)");
  }
  if (typeof isAutomatic !== "boolean") throw new TypeError("autosave must be true or false");
  if (typeof onError !== "function") throw new TypeError("onError must be a function");
  const { place = storage, sync } = traits.get(storage) ?? {};
  const db = new Class(options);
  const engine = engineOf(db);
  await closings.get(place);
  const { stored, tag } = await load(engine, storage);

  const saver = new Saver(engine, storage, stored, tag);
  const autosave = isAutomatic ? new Autosave(saver, onError) : undefined;
  const isWorthSaving = isWorthSavingIn(engine);
  engine.feed.listen((writes) => {
    saver.add(writes, isWorthSaving());
    autosave?.request();
  });
  engine.info.add("persistence", () => ({
    rdb_changes_since_last_save: engine.changes - saver.savedChanges,
  }));
  engine.onClose(() => {
    autosave?.request();
    const closing = Promise.all([closings.get(place), saver.idle]);
    closings.set(place, closing);
    closing.then(() => closings.get(place) === closing && closings.delete(place));
  });
  async function save(): Promise<void> {
    if (engine.isClosed && !isAutomatic) throw closed();
    await saver.save();
    autosave?.succeed();
    await sync?.();
  }
  return { db, save };
}
