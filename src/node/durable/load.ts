// Reads a directory into an empty engine. Nothing here changes a file.

import { existsSync, fstatSync } from "node:fs";
import { join } from "node:path";
import { toText } from "../../bytes.js";
import type { Engine } from "../../kernel/engine.js";
import { LogDamage, type LogEnd } from "../../log/reader.js";
import { replay } from "../../log/replay.js";
import type { OnSkip } from "../../rdb/skipped.js";
import { loadSnapshot } from "../../snapshot/snapshot.js";
import { readRange, readWhole, withFile } from "./files.js";
import { logInFile } from "./lost-sectors.js";
import { DUMP_NAME, FOLDER_NAME, LOG_STEM, type Manifest, partsOf } from "./manifest.js";
import { messageOf, warn } from "./warning.js";

const SNAPSHOT_MAGIC = /^(REDIS|VALKE)/;
const MAGIC_BYTES = 5;

/** A snapshot, a log, or a snapshot followed by a log. Only the file that was being appended to may be torn. */
function loadFile(engine: Engine, path: string, mayBeTorn: boolean, onSkip?: OnSkip): LogEnd | undefined {
  try {
    return withFile(path, "r", (file) => {
      const { size } = fstatSync(file);
      const head = toText(readRange(file, 0, Math.min(size, MAGIC_BYTES)));
      const start =
        path.endsWith(".rdb") || SNAPSHOT_MAGIC.test(head)
          ? loadSnapshot(engine, readWhole(file), { onSkip, keepExpired: true }).length
          : 0;
      if (start === size && path.endsWith(".rdb")) return undefined;
      const end = replay(engine, logInFile(file, start), onSkip, ". Give onSkip to load the rest");
      if (end.size === size) return end;
      if (!mayBeTorn) throw new LogDamage(end.size, "it is cut short, though more was written after it");
      warn(`${path} ends in an unfinished write: dropping ${size - end.size} bytes from offset ${end.size}`);
      return end;
    });
  } catch (cause) {
    const what = cause instanceof LogDamage ? `is damaged at offset ${cause.offset}` : "cannot be loaded";
    throw new Error(`${path} ${what}: ${messageOf(cause)}`, { cause });
  }
}

/** Gives the end of the manifest's last log, if it has one. */
export function loadDirectory(
  engine: Engine,
  dir: string,
  manifest: Manifest | undefined,
  onSkip: OnSkip | undefined,
): LogEnd | undefined {
  if (!manifest) {
    // Before version 7, Redis kept its log in one file. It too prefers a log to a dump.
    const name = [LOG_STEM, DUMP_NAME].find((each) => existsSync(join(dir, each)));
    if (name) loadFile(engine, join(dir, name), name === LOG_STEM, onSkip);
    return undefined;
  }
  const parts = partsOf(manifest);
  let end: LogEnd | undefined;
  for (const part of parts) {
    end = loadFile(engine, join(dir, FOLDER_NAME, part.name), part === parts.at(-1), onSkip);
  }
  return manifest.logs.length > 0 ? end : undefined;
}
