// What containers and system logs put around each line of a program's own log.

import { encoder, toText } from "../../bytes.js";

/** Gives the line within, or undefined if the line has no such wrapper. */
type Wrapper = (line: string) => string | undefined;

const ISO_TIME = String.raw`\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-][\d:]+)`;

const prefix = (pattern: string): Wrapper => {
  const start = new RegExp(`^${pattern}`);
  return (line) => (start.test(line) ? line.replace(start, "") : undefined);
};

function dockerJson(line: string): string | undefined {
  if (line[0] !== "{" || !line.includes('"log"')) return undefined;
  try {
    const { log, stream } = JSON.parse(line);
    return typeof log === "string" && stream ? log.trimEnd().replace(/[\r\n]/g, " ") : undefined;
  } catch {
    return undefined;
  }
}

export const WRAPPERS: Record<string, Wrapper> = {
  Docker: dockerJson,
  Kubernetes: prefix(`${ISO_TIME} std(?:out|err) [FP] `),
  kubectl: prefix(String.raw`\[pod/\S+\] `),
  // Compose colours its prefix on a terminal.
  Compose: prefix(String.raw`(?:\x1b\[[\d;]*m)?[\w.@-]+ +\|(?:\x1b\[0m)? (?:\x1b\[0m)?`),
  syslog: prefix(
    String.raw`(?:(?:<\d+>)?(?:[A-Z][a-z]{2} [ \d]?\d \d\d:\d\d:\d\d|${ISO_TIME}) \S+ [^\s:]+: |<\d+>1 (?:\S+ ){5}(?:-|(?:\[[^\]]*\])+) )`,
  ),
  timestamp: prefix(`${ISO_TIME} `),
};

/** A line with no wrapper stays as it is, and every line keeps its number. */
export const unwrappedLine = (line: string, names: readonly string[]): string =>
  names.reduce((text, name) => WRAPPERS[name](text) ?? text, line);

export const unwrapped = (text: Uint8Array, names: readonly string[]): Uint8Array =>
  encoder.encode(
    toText(text)
      .split("\n")
      .map((line) => unwrappedLine(line, names))
      .join("\n"),
  );
