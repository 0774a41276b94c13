// Logs that an nginx `log_format` string describes. AWS's load balancers have one built in.
import { TOOLS, type Tool } from "../../columns/known-names.js";
import { ReportError } from "../../errors.js";
import {
  ADDRESS_SHAPE,
  ANY_SHAPE,
  ISO_TIME_SHAPE,
  LOCAL_TIME_SHAPE,
  REQUEST_SHAPE,
} from "../../scanner/layout.js";
import type { TextLayout } from "../../types.js";

const VARIABLE = /\$(?:\{(\w+)\}|(\w+))/g;
/** The string as it stands in nginx.conf: quoted pieces, perhaps within the whole directive. */
const DIRECTIVE = /^(?:log_format\s+\S+\s+(?:escape=\w+\s+)?(?=['"])|(?='))/;
const SHAPES = new Map([
  ["time_local", LOCAL_TIME_SHAPE],
  ["time_iso8601", ISO_TIME_SHAPE],
  ["request", REQUEST_SHAPE],
]);

const AWS_LINE =
  /^(?:(\w+) )?\d{4}-\d\d-\d\dT[\d:.]+Z \S+ \S+:\d+ \S+ (?:-?[\d.]+ ){3}(?:\S+ ){4}"(?:[^"]*" ("))?/;
const AWS_FORMAT =
  "$time $elb $client:$client_port $target $request_processing_time $target_processing_time " +
  '$response_processing_time $status $target_status $received_bytes $sent_bytes "$request"';

function layoutFor(given: string, format: string, tool: Tool, fault: string): TextLayout {
  const trimmed = given.trim();
  const pieces = DIRECTIVE.test(trimmed) ? [...trimmed.matchAll(/'([^']*)'|"((?:[^"\\]|\\.)*)"/g)] : [];
  const joined = pieces.map(([, single, double]) => single ?? double).join("") || trimmed;
  const pattern = joined.replaceAll("\\t", "\t").replaceAll('\\"', '"').trim();
  const found = [...pattern.matchAll(VARIABLE)];
  if (found.length === 0)
    throw new ReportError(
      "--log-format takes an nginx log_format string, such as '$remote_addr [$time_local]'",
    );
  if (/[\r\n]/.test(pattern)) throw new ReportError("--log-format must describe one line");
  const names = found.map(([, braced, bare]) => braced ?? bare);
  const variables = found.map(({ 0: variable, index }, at) => {
    const closing = pattern.slice(index + variable.length, found[at + 1]?.index);
    const isHost = closing === ":" && /addr$|^client$/.test(names[at]);
    return { shape: isHost ? ADDRESS_SHAPE : (SHAPES.get(names[at]) ?? ANY_SHAPE), closing };
  });
  return {
    format,
    syntax: { kind: "log format", opening: pattern.slice(0, found[0].index), variables, fault },
    names: names.includes("request") ? [...names, "method", "path"] : names,
    tool,
  };
}

/** It throws if the text is no such string. */
export const logFormatLayout = (format: string): TextLayout =>
  layoutFor(format, "custom log", TOOLS.nginx, "it does not match --log-format");

export const isAwsLine = (text: string): boolean => AWS_LINE.test(text);

/** An Application Load Balancer's lines start with their type, and a Classic one's with the time. Old ones have no agent. */
export function awsLayout(line: string): TextLayout {
  const [, type, agent] = AWS_LINE.exec(line) ?? [];
  const format = `${type ? "$type " : ""}${AWS_FORMAT}${agent ? ' "$agent"' : ""}`;
  return layoutFor(format, "AWS load balancer log", TOOLS["web log"], "it is not a load balancer's log line");
}
