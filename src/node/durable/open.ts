import { mkdirSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { engineOf } from "../../client/internals.js";
import { Tally } from "../../client/tally.js";
import type { TallyOptions } from "../../client/types.js";
import type { Engine } from "../../kernel/engine.js";
import type { OnSkip } from "../../rdb/skipped.js";
import { Directory } from "./directory.js";
import { codeOf, syncFolder, TEMPORARY_PREFIX } from "./files.js";
import { FSYNC_POLICIES, type FsyncPolicy } from "./fsync-policy.js";
import { Generations } from "./generations.js";
import { loadDirectory } from "./load.js";
import { lock } from "./lock.js";
import { DUMP_NAME, FOLDER_NAME, readManifest } from "./manifest.js";
import { addInfo, addSettings } from "./settings.js";
import { startWatchdog } from "./watchdog.js";

export interface OpenOptions extends TallyOptions {
  /** When the log is synced to the disk: before each write returns, every second (the default), or never. */
  readonly appendfsync?: FsyncPolicy;
  /** Allows loading Redis's files without what tallykv cannot hold, and is told of each thing left out. */
  readonly onSkip?: OnSkip;
}

/** A folder above ours may be closed to us, or on a file system that cannot be written. */
const OUT_OF_REACH = ["EACCES", "EPERM", "EROFS", "ENOTSUP", "ERR_ACCESS_DENIED"];

/** One listener serves every open directory, however many there are. */
const exitSteps = new Set<() => void>();

function runExitSteps(): void {
  for (const step of exitSteps) step();
}

function atExit(step: () => void): () => void {
  if (exitSteps.add(step).size === 1) process.on("exit", runExitSteps);
  return () => {
    exitSteps.delete(step);
    if (exitSteps.size === 0) process.off("exit", runExitSteps);
  };
}

/** Makes a new folder survive a power cut. Whoever made the folders above it may not have synced them. */
function syncPathTo(folder: string): void {
  syncFolder(dirname(folder));
  for (let path = dirname(folder); path !== dirname(path); path = dirname(path)) {
    try {
      syncFolder(dirname(path));
    } catch (thrown) {
      if (!OUT_OF_REACH.includes(codeOf(thrown) ?? "")) throw thrown;
    }
  }
}

function attach(engine: Engine, path: string, policy: FsyncPolicy, onSkip: OnSkip | undefined): Directory {
  const folder = join(path, FOLDER_NAME);
  const manifest = readManifest(folder);
  const end = loadDirectory(engine, path, manifest, onSkip);
  engine.resetStats();
  mkdirSync(folder, { recursive: true });
  if (!manifest) syncPathTo(folder);
  rmSync(join(path, TEMPORARY_PREFIX + DUMP_NAME), { force: true });
  const directory = new Directory(engine, path, new Generations(engine, folder, manifest, end), policy);
  engine.storage = directory;
  engine.onClose(() => directory.close());
  addSettings(engine, directory);
  addInfo(engine, directory);
  return directory;
}

/** A `Tally` whose data is kept in a directory, which is created if it is missing. */
export async function open(dir: string, options: OpenOptions = {}): Promise<Tally> {
  const { appendfsync = "everysec", onSkip, ...tallyOptions } = options;
  if (typeof dir !== "string" || dir === "") throw new TypeError("dir must be the path of a directory");
  if (!FSYNC_POLICIES.includes(appendfsync)) {
    throw new TypeError(`appendfsync must be one of ${FSYNC_POLICIES.join(", ")}`);
  }
  if (onSkip !== undefined && typeof onSkip !== "function") throw new TypeError("onSkip must be a function");

  const db = new Tally(tallyOptions);
  const engine = engineOf(db);
  const path = resolve(dir);
  try {
    mkdirSync(path, { recursive: true });
    await startWatchdog();
    const unlock = await lock(path);
    engine.onClose(unlock);
    const directory = attach(engine, path, appendfsync, onSkip);
    engine.onClose(atExit(() => directory.prepareToExit()));
    return db;
  } catch (thrown) {
    db.close();
    throw thrown;
  }
}
