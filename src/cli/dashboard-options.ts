import { parseArgs } from "node:util";
import type { LoadOptions } from "../report/load.js";
import { NETWORK_FLAGS, NETWORK_USAGE, type Network, networkIn, portIn, secretIn } from "./network.js";
import { redisUrl } from "./redis.js";
import { parseReportRequest, FLAGS as REPORT_FLAGS } from "./report-options.js";
import { UsageError } from "./usage-error.js";

export const dashboardUsage = `Usage: tallykv dashboard FILE... [OPTIONS]
       tallykv dashboard --sample | --dir DIR | --redis URL | --replicaof HOST PORT [OPTIONS]

Serves a dashboard that can be explored, until SIGINT or SIGTERM.

What to show (one of these):
  FILE...                event files or folders, read as by tallykv report, with its flags for input
  --sample               a generated shop
  --dir DIR              a durable directory as it is now; nothing in it is changed
  --redis URL            Redis, Valkey, a cluster or tallykv serve, live (needs ioredis)
  --replicaof HOST PORT  a live copy of such a server, which then bears none of the questions

With a store:
  --namespace NAME       where Analytics recorded (default analytics, or else tallykv-report)
  --masterauth PASSWORD  the primary's password, or set TALLYKV_MASTERAUTH
  --masteruser NAME      the ACL user on the primary

${NETWORK_USAGE}
`;

const TEXT = { type: "string" } as const;
const OWN_FLAGS = {
  sample: { type: "boolean" },
  dir: TEXT,
  redis: TEXT,
  replicaof: TEXT,
  namespace: TEXT,
  masterauth: TEXT,
  masteruser: TEXT,
  ...NETWORK_FLAGS,
} as const;
const { top, cohorts, json, html, csv, ...INPUT_FLAGS } = REPORT_FLAGS;

export type Store =
  | { kind: "dir"; dir: string }
  | { kind: "redis"; url: URL }
  | { kind: "replica"; host: string; port: number; username?: string; password?: string };

export interface Files {
  kind: "files";
  /** None stands for the sample. */
  files: string[];
  options: LoadOptions;
  encoding?: string;
}

export interface DashboardRequest {
  origin: Files | (Store & { namespace?: string });
  network: Network;
}

function parseWords(argv: string[]) {
  // Redis takes the host and the port as two words, and `parseArgs` gives an option only one.
  const args = [...argv];
  const at = args.indexOf("--replicaof") + 1;
  if (at > 0 && /^\d+$/.test(args[at + 1] ?? "")) args.splice(at, 2, `${args[at]}:${args[at + 1]}`);
  return parseArgs({ args, options: { ...INPUT_FLAGS, ...OWN_FLAGS }, allowPositionals: true, tokens: true });
}

function storeIn({
  dir,
  redis,
  replicaof = "",
  masteruser,
  masterauth,
}: ReturnType<typeof parseWords>["values"]): Store {
  if (dir) return { kind: "dir", dir };
  if (redis) return { kind: "redis", url: redisUrl(redis) };
  const [, host, port] = /^\[?(.+?)\]?[ :](\d+)$/.exec(replicaof) ?? [];
  if (!host) throw new UsageError("--replicaof takes a host and a port");
  const password = masterauth ?? secretIn("TALLYKV_MASTERAUTH");
  if (masteruser && !password) throw new UsageError("--masteruser needs --masterauth");
  return { kind: "replica", host, port: portIn(port, "--replicaof"), username: masteruser, password };
}

export function parseDashboardRequest(argv: string[]): DashboardRequest {
  const { values, positionals: files, tokens } = parseWords(argv);
  const flags = tokens.filter((token) => token.kind === "option");
  const input = flags.filter(({ name }) => !Object.hasOwn(OWN_FLAGS, name));
  const empty = flags.find((flag) => flag.value === "" && !input.includes(flag));
  if (empty) throw new UsageError(`--${empty.name} must not be empty`);
  const { sample, dir, redis, replicaof, namespace } = values;
  if ([files.length > 0, sample, dir, redis, replicaof].filter(Boolean).length !== 1) {
    throw new UsageError("give one of: files, --sample, --dir, --redis or --replicaof");
  }
  const isStore = Boolean(dir ?? redis ?? replicaof);
  if (files.length === 0 && input.length > 0) throw new UsageError(`--${input[0].name} is for files`);
  if (namespace && !isStore) throw new UsageError("--namespace needs --dir, --redis or --replicaof");
  if ((values.masterauth ?? values.masteruser) && !replicaof) {
    throw new UsageError("--masterauth and --masteruser need --replicaof");
  }

  const network = networkIn(values);
  if (isStore) return { origin: { ...storeIn(values), namespace }, network };
  const words = input.map(({ name, value }) => (value === undefined ? `--${name}` : `--${name}=${value}`));
  const { options, encoding } = parseReportRequest(sample ? ["--sample"] : [...words, "--", ...files]);
  return { origin: { kind: "files", files, options, encoding }, network };
}
