import { createHash } from "node:crypto";
import { createWriteStream, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { parseArgs } from "node:util";
import { Namespace } from "../analytics/schema/namespace.js";
import { type FileOutcome, importSources } from "../report/import.js";
import { counted, describeSkips, whole } from "../report/render/figures.js";
import { printable } from "../report/render/printable.js";
import type { ReadOptions, Source } from "../report/types.js";
import { sourcesAt } from "./report-files.js";
import { FLAGS, INPUT_USAGE, parseReportRequest } from "./report-options.js";
import { withThreads } from "./report-thread.js";
import { UsageError } from "./usage-error.js";
import { openWritableStore, STORE_FLAGS, STORE_USAGE } from "./writable-store.js";

export const importUsage = `Usage: tallykv import FILE... --dir DIR | --redis URL [OPTIONS]

Appends event files to a store, for tallykv dashboard or Analytics. Each event is
recorded once, however often its file is named, and even if an import is killed.

${STORE_USAGE}
  --replace-days      first delete the days that the files have events on

${INPUT_USAGE}
`;

const { top, cohorts, json, html, csv, sample, redis, namespace, ...INPUT_FLAGS } = FLAGS;
const OPTIONS = { ...INPUT_FLAGS, ...STORE_FLAGS, "replace-days": { type: "boolean" } } as const;

const note = (text: string): void => void process.stderr.write(`${printable(text)}\n`);

function tell(outcome: FileOutcome): void {
  const say = (text: string): void => void process.stdout.write(`${printable(`${outcome.name}: ${text}`)}\n`);
  if ("passedOver" in outcome) {
    say(`passed over, since ${outcome.passedOver}`);
    return;
  }
  const { summary, added, expired } = outcome;
  const known = summary.events - added - expired;
  const others = [
    known > 0 && `${whole(known)} more were imported already`,
    expired > 0 && `${whole(expired)} more are older than keepDays`,
  ];
  say([`imported ${counted(added, "event")}`, ...others.filter(Boolean)].join("; "));
  describeSkips(summary).forEach(note);
}

/** A pipe can be read only once, so its text goes to a file in `folder`. */
async function rereadable(source: Source, folder: string): Promise<Source> {
  if (source.file) return source;
  const path = join(folder, crypto.randomUUID());
  await pipeline(source.open(), createWriteStream(path));
  return { ...sourcesAt(path)[0], name: source.name };
}

function noteLacking({ features }: Namespace, { by = [], value }: ReadOptions): void {
  for (const name of features.dimensions.filter((each) => !by.includes(each)))
    note(`The namespace has the dimension ${JSON.stringify(name)}, which these events will lack: see --by.`);
  if (features.values && !value) note("The namespace has values, which these events will lack: see --value.");
}

export async function importCommand(argv: string[]): Promise<void> {
  const {
    values,
    positionals: files,
    tokens,
  } = parseArgs({ args: argv, options: OPTIONS, allowPositionals: true, tokens: true });
  if (files.length === 0) throw new UsageError("name the files to import (- is standard input)");
  const words = tokens
    .filter((token) => token.kind === "option")
    .filter(({ name }) => Object.hasOwn(INPUT_FLAGS, name))
    .map(({ name, value }) => (value === undefined ? `--${name}` : `--${name}=${value}`));
  const { options, encoding } = parseReportRequest([...words, "--", ...files]);
  const given = files.flatMap((path) => sourcesAt(path, encoding));
  const store = await openWritableStore(values);
  const folder = given.every(({ file }) => file) ? "" : mkdtempSync(join(tmpdir(), "tallykv-"));
  try {
    const space = new Namespace({
      ...(store.isNew && { keepEvents: true }),
      ...store.options,
      ...(options.timeZone && { timeZone: options.timeZone }),
      ...(options.value && { values: true }),
      dimensions: options.by,
    });
    await space.open("read");
    noteLacking(space, options);
    const sources: Source[] = [];
    for (const source of given) sources.push(await rereadable(source, folder));
    const settings = {
      replacesDays: values["replace-days"] ?? false,
      newHash: () => createHash("sha256"),
      onFile: tell,
    };
    await withThreads(sources, (threads) =>
      importSources(space, sources, { ...options, ...settings, threads }),
    );
  } finally {
    store.close();
    if (folder) rmSync(folder, { recursive: true });
  }
}
