// Addresses as web servers log them: with a port, or in a header's list.

import ipaddr from "ipaddr.js";

const PRIVATE_RANGES = ["private", "loopback", "linkLocal", "carrierGradeNat", "uniqueLocal"];
/** nginx's name for a Unix socket, and a looked-up loopback address. */
const LOCAL_NAME = /^(?:unix:|localhost$)/i;
/** The dot keeps an id such as user:42 whole. */
const WITH_PORT = /^(?:\[([^\]]+)\](?::\d+)?|([^:.]+\.[^:]+):\d{1,5})$/;
/** IIS writes a space as a plus, and CloudFront as an escape. */
const COMMA = /,(?:\s|\+|%20|\\x20)*/;
/** A client in the header Forwarded, of RFC 7239. */
const FORWARDED_FOR = /\bfor=(?:\\?"|\\x22)?([^\s;,"\\]+)/i;
const LONGEST_ADDRESS = 45;

/** A public IPv4 address is told by its first number, unless that starts one of the private ranges. */
const SURELY_PUBLIC = /^(?!(?:10|100|127|169|172|192)\.)[1-9]\d*\./;

const isBareAddress = (text: string): boolean =>
  text.length <= LONGEST_ADDRESS &&
  (text.includes(":")
    ? ipaddr.IPv6.isValid(text)
    : /^\d/.test(text) && ipaddr.IPv4.isValidFourPartDecimal(text));

export function isPrivate(text: string): boolean {
  if (SURELY_PUBLIC.test(text)) return false;
  return isBareAddress(text) ? PRIVATE_RANGES.includes(ipaddr.process(text).range()) : LOCAL_NAME.test(text);
}

export const hasPort = (text: string): boolean => WITH_PORT.test(text.trim());

export function withoutPort(text: string): string {
  const parts = text[0] === "[" || text.includes(":") ? WITH_PORT.exec(text) : null;
  return parts ? (parts[1] ?? parts[2]) : text;
}

export const isAddress = (text: string): boolean => isBareAddress(withoutPort(text));

/** The first address of a header such as X-Forwarded-For, or "". A proxy may have put "unknown" before it. */
export const firstAddress = (list: string): string =>
  withoutPort((FORWARDED_FOR.exec(list)?.[1] ?? list.trim()).split(COMMA).find(isAddress) ?? "");

export function isAddressList(text: string): boolean {
  const parts = text.split(COMMA);
  return parts.some(isAddress) && parts.every((part) => part === "unknown" || isAddress(part));
}

/** Some configurations log X-Forwarded-For in the peer's place. */
export function peerIn(field: string): string {
  const text = field.trim();
  return text === "-" ? "" : text.includes(",") ? firstAddress(text) : withoutPort(text);
}
