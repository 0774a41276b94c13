#!/usr/bin/env node
import { readFileSync } from "node:fs";
import { printable } from "../report/render/printable.js";
import { UsageError } from "./usage-error.js";

const USAGE = `Usage: tallykv COMMAND [OPTIONS]

Commands:
  report FILE...   users, retention and top items from event files
  import FILE...   append event files to a directory or to Redis, each event once
  dashboard        a page to explore, on event files or live on a store
  serve            a server that speaks Redis's protocol

Options:
  -h, --help       show this, or after a command, its options
  -v, --version    show the version
`;

interface Subcommand {
  usage: string;
  run(argv: string[]): Promise<unknown>;
}

/** Loaded on demand, so that none pays for another's dependencies. */
async function load(name: string): Promise<Subcommand> {
  if (name === "report") {
    const { reportCommand, reportUsage } = await import("./report.js");
    return { usage: reportUsage, run: reportCommand };
  }
  if (name === "import") {
    const { importCommand, importUsage } = await import("./import.js");
    return { usage: importUsage, run: importCommand };
  }
  if (name === "dashboard") {
    const { dashboardCommand, dashboardUsage } = await import("./dashboard.js");
    return { usage: dashboardUsage, run: dashboardCommand };
  }
  if (name === "serve") {
    const { serveCommand, serveUsage } = await import("./serve.js");
    return { usage: serveUsage, run: serveCommand };
  }
  throw new UsageError(`there is no command ${JSON.stringify(name)}`);
}

const isHelp = (word: string): boolean => word === "--help" || word === "-h";
const print = (text: string): void => void process.stdout.write(`${text.trimEnd()}\n`);

async function main([name, ...argv]: string[]): Promise<void> {
  if (name === undefined) throw new UsageError("name a command: report, import, dashboard or serve");
  if (isHelp(name) || name === "help") return print(argv.length > 0 ? (await load(argv[0])).usage : USAGE);
  if (name === "--version" || name === "-v") {
    return print(JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8")).version);
  }
  const { usage, run } = await load(name);
  helpCommand = `tallykv ${name} --help`;
  if (argv.some(isHelp)) print(usage);
  else await run(argv);
}

function fail(error: unknown): void {
  const { message = String(error), code = "" } = error as NodeJS.ErrnoException;
  const isMisuse = error instanceof UsageError || String(code).startsWith("ERR_PARSE_ARGS");
  process.stderr.write(`tallykv: ${printable(message.replaceAll("\n", " "))}\n`);
  if (isMisuse) process.stderr.write(`See ${helpCommand}\n`);
  process.exitCode = isMisuse ? 2 : 1;
}

let helpCommand = "tallykv --help";

// A reader that has seen enough, as `head` does, is no fault.
process.stdout.on("error", (error: NodeJS.ErrnoException) => error.code === "EPIPE" || fail(error));
await main(process.argv.slice(2)).catch(fail);
