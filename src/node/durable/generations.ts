import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Engine } from "../../kernel/engine.js";
import type { LogEnd } from "../../log/reader.js";
import { writeSnapshot, writeSnapshotInSteps } from "../../snapshot/snapshot.js";
import type { Steps } from "../../steps.js";
import { replaceFile, replaceFileAtOnce, syncFolder } from "./files.js";
import { LogWriter } from "./log-writer.js";
import {
  baseName,
  generation,
  logName,
  logPart,
  type Manifest,
  partsOf,
  removeUnlisted,
  writeManifest,
} from "./manifest.js";

/** Writes the engine's data as an RDB file, and gives its size. */
export const saveSnapshot = (engine: Engine, path: string): number =>
  replaceFileAtOnce(path, (sink) => writeSnapshot(engine, sink));

/** The same in steps, for an engine that nothing else uses. */
export const saveFrozen = (frozen: Engine, path: string): Steps<number> =>
  replaceFile(path, (sink) => writeSnapshotInSteps(frozen, sink));

/** The files that the manifest names, and the step from them to a new base with an empty log. */
export class Generations {
  log: LogWriter;
  baseBytes = 0;
  /** True from when the files stop adding up to the data until the next `advance` succeeds. */
  isStale = false;

  private manifest!: Manifest;
  private sequence: number;
  private earlierLogBytes = 0;

  /** Continues the manifest's last log from `end`. With no such log, it starts from the engine's data. */
  constructor(
    private readonly engine: Engine,
    private readonly folder: string,
    manifest: Manifest | undefined,
    end: LogEnd | undefined,
  ) {
    this.sequence = Math.max(0, ...(manifest ? partsOf(manifest) : []).map((part) => part.sequence));
    const last = manifest?.logs.at(-1);
    if (!manifest || !last || !end) {
      this.log = this.writeNext();
      return;
    }
    this.manifest = manifest;
    const sizeOf = (name: string): number => statSync(join(folder, name)).size;
    this.baseBytes = manifest.base ? sizeOf(manifest.base.name) : 0;
    for (const { name } of manifest.logs.slice(0, -1)) this.earlierLogBytes += sizeOf(name);
    // The last process may have died before its manifest was safe.
    syncFolder(folder);
    removeUnlisted(folder, manifest);
    this.log = new LogWriter(join(folder, last.name), end);
  }

  get logBytes(): number {
    return this.earlierLogBytes + this.log.size;
  }

  advance(): void {
    const previous = this.log;
    this.log = this.writeNext();
    previous.close();
    previous.releaseRoom();
  }

  /**
   * The same in steps, with writes going on. The manifest first gains a new log, which takes every write after the
   * moment of `frozen`. A base of that moment then replaces all that came before it.
   *
   *   [base 1][log 1]   ->   [base 1][log 1][log 2]   ->   [base 2][log 2]
   *
   * Requires: `frozen` holds the data as it is now, and the log is synced, since only the last may be torn.
   */
  *advanceFrom(frozen: Engine): Steps {
    const { folder, log: previous } = this;
    const sequence = ++this.sequence;
    this.log = this.startLog(sequence, {
      ...this.manifest,
      logs: [...this.manifest.logs, logPart(sequence)],
    });
    this.earlierLogBytes += previous.size;
    previous.close();
    yield;
    const baseBytes = yield* saveFrozen(frozen, join(folder, baseName(sequence)));
    syncFolder(folder);
    yield;
    writeManifest(folder, generation(sequence));
    this.manifest = generation(sequence);
    this.baseBytes = baseBytes;
    this.earlierLogBytes = 0;
    syncFolder(folder);
    yield;
    removeUnlisted(folder, this.manifest);
    previous.releaseRoom();
  }

  private writeNext(): LogWriter {
    const sequence = ++this.sequence;
    const basePath = join(this.folder, baseName(sequence));
    const baseBytes = saveSnapshot(this.engine, basePath);
    let log: LogWriter | undefined;
    try {
      log = this.startLog(sequence, generation(sequence));
      removeUnlisted(this.folder, this.manifest);
    } catch (thrown) {
      log?.close();
      if (this.manifest?.base?.sequence === sequence) this.isStale = true;
      else rmSync(basePath, { force: true });
      throw thrown;
    }
    this.baseBytes = baseBytes;
    this.earlierLogBytes = 0;
    this.isStale = false;
    return log;
  }

  /** Renaming the manifest is the one step that counts: a crash finds the old files whole, or the new. */
  private startLog(sequence: number, manifest: Manifest): LogWriter {
    const { folder } = this;
    const path = join(folder, logName(sequence));
    let log: LogWriter | undefined;
    try {
      log = new LogWriter(path);
      // A reader needs the tag on the first line to tell a torn tail from damage.
      log.write();
      log.sync();
      syncFolder(folder);
      writeManifest(folder, manifest);
      this.manifest = manifest;
      syncFolder(folder);
      return log;
    } catch (thrown) {
      log?.close();
      if (this.manifest === manifest) this.isStale = true;
      else rmSync(path, { force: true });
      throw thrown;
    }
  }
}
