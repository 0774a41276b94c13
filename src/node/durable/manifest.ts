// Redis 7's append-only directory: a manifest that names one base and the logs to replay over it, in order.

import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { encoder, toBinaryString, toText } from "../../bytes.js";
import { CHECKSUM_BYTES } from "../../log/checksum.js";
import { splitInline } from "../../resp/inline.js";
import { replaceFileAtOnce, TEMPORARY_PREFIX } from "./files.js";

export const DUMP_NAME = "dump.rdb";
export const FOLDER_NAME = "appendonlydir";
export const LOG_STEM = "appendonly.aof";

const MANIFEST_NAME = `${LOG_STEM}.manifest`;
const PART_NAME = /^appendonly\.aof\.(\d+)\.(base\.rdb|base\.aof|incr\.aof)$/;

export const baseName = (sequence: number): string => `${LOG_STEM}.${sequence}.base.rdb`;
export const logName = (sequence: number): string => `${LOG_STEM}.${sequence}.incr.aof`;

export interface Part {
  readonly name: string;
  readonly sequence: number;
}

export interface Manifest {
  readonly base: Part | undefined;
  readonly logs: readonly Part[];
}

export const partsOf = ({ base, logs }: Manifest): Part[] => (base ? [base, ...logs] : [...logs]);

function parseManifest(path: string): Manifest {
  let base: Part | undefined;
  const logs: Part[] = [];
  for (const [index, line] of readFileSync(path, "utf8").split("\n").entries()) {
    if (line.startsWith("#") || line.trim() === "") continue;
    const damaged = new Error(`${path} is damaged at line ${index + 1}`);
    const fields = fieldsOf(line);
    const part = { name: fields.get("file") ?? "", sequence: Number(fields.get("seq")) };
    if (!part.name || part.name !== basename(part.name) || !Number.isSafeInteger(part.sequence))
      throw damaged;
    const type = fields.get("type");
    if (type === "b" && !base) base = part;
    else if (type === "i" && logs.every(({ name }) => name !== part.name)) logs.push(part);
    // Type "h" is a file that Redis has replaced and not yet deleted.
    else if (type !== "h") throw damaged;
  }
  if (!base && logs.length === 0) throw new Error(`${path} is damaged: it names no file`);
  return { base, logs };
}

/** Empty if the line's quotes do not balance. */
function fieldsOf(line: string): Map<string, string> {
  const fields = new Map<string, string>();
  try {
    const words = splitInline(encoder.encode(line)).map(toText);
    for (let at = 0; at + 1 < words.length; at += 2) fields.set(words[at], words[at + 1]);
  } catch {}
  return fields;
}

/** Undefined for a folder with no data. Throws rather than overlook a file that may hold some. */
export function readManifest(folder: string): Manifest | undefined {
  const path = join(folder, MANIFEST_NAME);
  const names = existsSync(folder) ? readdirSync(folder) : [];
  const holdsData = (name: string): boolean => statSync(join(folder, name)).size > CHECKSUM_BYTES;

  if (!names.includes(MANIFEST_NAME)) {
    // A crash may come between the first base and the first manifest, and again once the next run has copied it.
    const copies = names.includes(baseName(1)) ? [baseName(1), baseName(2)] : [];
    const isOurs = (name: string): boolean => copies.includes(name) || name.startsWith(TEMPORARY_PREFIX);
    const stray = names.find(
      (name) => /\.(aof|rdb|manifest)$/.test(name) && !isOurs(name) && holdsData(name),
    );
    if (stray) throw new Error(`${path} is missing, though the folder holds ${stray}`);
    return copies.length > 0 ? { base: { name: baseName(1), sequence: 1 }, logs: [] } : undefined;
  }

  const manifest = parseManifest(path);
  const missing = partsOf(manifest).find(({ name }) => !names.includes(name));
  if (missing) throw new Error(`${join(folder, missing.name)} is missing, though the manifest names it`);
  const lastLog = manifest.logs.at(-1)?.sequence ?? 0;
  const overlooked = names.find((name) => {
    const match = PART_NAME.exec(name);
    return match?.[2] === "incr.aof" && Number(match[1]) > lastLog && holdsData(name);
  });
  if (overlooked) throw new Error(`${path} is damaged: it does not name ${overlooked}, which holds writes`);
  const [first] = manifest.logs;
  if (!manifest.base && names.includes(baseName(first.sequence))) {
    throw new Error(`${path} is damaged: it does not name ${baseName(first.sequence)}`);
  }
  return manifest;
}

export const logPart = (sequence: number): Part => ({ name: logName(sequence), sequence });

/** The base and the log of one sequence number. */
export const generation = (sequence: number): Manifest => ({
  base: { name: baseName(sequence), sequence },
  logs: [logPart(sequence)],
});

/** Redis allows any name, and quotes one that needs it. */
const spelt = (name: string): string =>
  /^[\w.-]+$/.test(name)
    ? name
    : `"${toBinaryString(name).replace(/[^\w.-]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16).padStart(2, "0")}`)}"`;

export function writeManifest(folder: string, manifest: Manifest): void {
  const lines = partsOf(manifest).map(
    (part) => `file ${spelt(part.name)} seq ${part.sequence} type ${part === manifest.base ? "b" : "i"}\n`,
  );
  replaceFileAtOnce(join(folder, MANIFEST_NAME), (sink) => sink(encoder.encode(lines.join(""))));
}

/** Deletes what a compaction has replaced, or left behind when it was cut short. */
export function removeUnlisted(folder: string, manifest: Manifest): void {
  const listed = new Set(partsOf(manifest).map(({ name }) => name));
  for (const name of readdirSync(folder)) {
    const isDisposable = PART_NAME.test(name) || name.startsWith(TEMPORARY_PREFIX + LOG_STEM);
    if (isDisposable && !listed.has(name)) rmSync(join(folder, name), { force: true });
  }
}
