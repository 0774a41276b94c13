// The columns of the Common and Combined log formats. assembly/scan/web-log.ts draws a line.
import { TOOLS } from "../../columns/known-names.js";
import { NO_HOSTS, type Term, termOf } from "../../columns/terms.js";
import { AGENT, ENDING, HOSTS, LOGIN, METHOD, PATH, REFERRER, STATUS, TIME } from "../../scanner/layout.js";
import type { TextLayout } from "../../types.js";
import { isAddress, isPrivate, withoutPort } from "./addresses.js";
import { hostsIn } from "./web-log-fields.js";

const LINE_START = /^(\S+(?:\s+\S+){0,12}?)\s+\S+\s+\S+\s+\[[^\]]{1,100}\]\s+"(?:[^"\\]|\\.)*"/;
const LINES_SAMPLED = 1000;
const LONGEST_SAMPLED = 8192;

const hostsField = (line: string): string =>
  LINE_START.exec(line.slice(0, LONGEST_SAMPLED).trim())?.[1] ?? "";

/** Of two addresses, the proxy's is more often private or, failing that, has fewer values. */
function isPeerFirst(head: string): boolean {
  const pairs = head
    .split("\n", LINES_SAMPLED)
    .map(hostsField)
    .map((field) => ({ hosts: hostsIn(field), isBracketed: /\s[([]/.test(field) }))
    .filter(({ hosts }) => hosts.length === 2);
  if (pairs.some(({ isBracketed }) => isBracketed)) return true;
  const [first, second] = [0, 1].map((at) => {
    const hosts = pairs.map((pair) => pair.hosts[at]);
    const singles = hosts.filter(isAddress).map(withoutPort);
    return {
      singles: singles.length,
      privates: singles.filter(isPrivate).length,
      kinds: new Set(singles).size,
    };
  });
  return (
    (first.singles - second.singles || first.privates - second.privates || second.kinds - first.kinds) > 0
  );
}

export function isLogLine(line: string): boolean {
  const field = hostsField(line);
  return field !== "" && hostsIn(field).length > 0;
}

export function webLogLayout(head: string): TextLayout {
  const peerAt = isPeerFirst(head) ? "0" : "1";
  const columns: Record<string, Term[]> = {
    client: [termOf(HOSTS, ["peerAmongHosts", peerAt])],
    login: [termOf(LOGIN)],
    time: [termOf(TIME)],
    method: [termOf(METHOD)],
    path: [termOf(PATH)],
    status: [termOf(STATUS)],
    referrer: [termOf(REFERRER)],
    agent: [termOf(AGENT)],
    forwarded_for: [termOf(HOSTS, ["forwardedAmongHosts", peerAt]), termOf(ENDING, ["forwardedAfter"])],
  };
  return {
    format: "web log",
    syntax: { kind: "web log" },
    names: Object.keys(columns),
    terms: Object.values(columns),
    checks: [{ ...termOf(HOSTS), marks: NO_HOSTS }],
    tool: TOOLS["web log"],
  };
}
