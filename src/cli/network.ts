// The flags that say where a dashboard listens, and who may read it.

import { UsageError } from "./usage-error.js";

const DEFAULT_PORT = 8379;
const TEXT = { type: "string" } as const;

export const NETWORK_FLAGS = {
  port: TEXT,
  bind: TEXT,
  password: TEXT,
  "allow-host": { type: "string", multiple: true },
} as const;

export const NETWORK_USAGE = `Network:
  --port N               0 picks a free one (default ${DEFAULT_PORT})
  --bind ADDRESS         any but loopback needs a password (default 127.0.0.1)
  --password PASSWORD    or set TALLYKV_DASHBOARD_PASSWORD, which stays out of the process list
  --allow-host NAME      a name that readers may use besides localhost and addresses (repeatable)`;

export interface Network {
  port: number;
  bind: string;
  password: string | undefined;
  allowedHosts: string[];
}

export function portIn(text: string | undefined, flag: string): number {
  if (/^\d+$/.test(text ?? "") && Number(text) <= 65535) return Number(text);
  throw new UsageError(`${flag} takes a port from 0 to 65535`);
}

/** An empty one is most often a secret that failed to load. */
export function secretIn(variable: string): string | undefined {
  if (process.env[variable] === "") throw new UsageError(`${variable} is empty`);
  return process.env[variable];
}

export const networkIn = (flags: {
  port?: string;
  bind?: string;
  password?: string;
  "allow-host"?: string[];
}): Network => ({
  port: portIn(flags.port ?? String(DEFAULT_PORT), "--port"),
  bind: flags.bind ?? "127.0.0.1",
  password: flags.password ?? secretIn("TALLYKV_DASHBOARD_PASSWORD"),
  allowedHosts: flags["allow-host"] ?? [],
});
