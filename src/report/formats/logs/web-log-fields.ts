// The two fields of a Common or Combined log line that hold addresses, with what configurations often add:
//
//   hosts     [host:port] [forwarded] peer [forwarded]       before the ident
//   ending    [others] [forwarded] [others]                  after the agent
import { firstAddress, hasPort, isAddressList, isPrivate } from "./addresses.js";

/** A word, or several with commas between. */
const LIST = /[^\s,]+(?:,\s*[^\s,]+)*/g;
const LAST_FIELDS = /([\w-]+[=:] ?)?"((?:[^"\\]|\\.)*)"?|[^\s,"]+(?:,\s*[^\s,"]+)*/g;
const LABEL = /^[\w-]{0,20}(?:forwarded|xff|(?:connecting|real|client)[-_]?ip)[\w-]{0,20}[=:] ?/i;
const WEB_PORT = /:(?:80|443|8080|8443)$/;
const MOST_LAST_FIELDS = 40;
const LONGEST_FIELD = 8192;

/** The one or two words that may be addresses, or none if this is no such log. */
export function hostsIn(field: string): string[] {
  if (!/[\s"]/.test(field)) return [field];
  if (!/\s/.test(field)) return [field.replaceAll('"', "")];
  if (field.length > LONGEST_FIELD) return [];
  const hosts: string[] =
    field.replace(/["()]|(?<=\s)\[|(?<=\s\[[^\]]{1,200})\](?!:)/g, "").match(LIST) ?? [];
  const [first = ""] = hosts;
  const isName = first !== "-" && !isAddressList(first) && !/\s\(/.test(field);
  if (isName || (hasPort(first) && WEB_PORT.test(first))) hosts.shift();
  const present = hosts.length > 2 ? hosts.filter((host) => host !== "-") : hosts;
  return present.length <= 2 ? present : [];
}

/** `peerAt` says which of two addresses is the peer. */
export function hostsOf(field: string, peerAt: number): { peer: string; forwarded: string } | undefined {
  const hosts = hostsIn(field);
  const at = hosts.length === 1 ? 0 : hosts[peerAt] === "-" ? 1 - peerAt : peerAt;
  return hosts.length === 0 ? undefined : { peer: hosts[at], forwarded: hosts[1 - at] ?? "" };
}

/**
 * A forwarded address among a line's last fields. The upstream's or the server's own address may be there too, so a
 * field must have a header's label, or come first and in quotes, or start with a public address with no port.
 */
export function forwardedAfter(ending: string): string {
  const fields = [...ending.slice(0, LONGEST_FIELD).matchAll(LAST_FIELDS)].slice(0, MOST_LAST_FIELDS);
  let found = "";
  for (const [at, [whole, label, text = whole]] of fields.entries()) {
    if (LABEL.test(whole) || LABEL.test(text)) {
      const list = text.replace(LABEL, "");
      if (firstAddress(list) !== "") return list;
    }
    if (label || found !== "" || !isAddressList(text)) continue;
    const [isPublic, isBare] = [!isPrivate(firstAddress(text)), !hasPort(text.split(",")[0])];
    if (at === 0 && text !== whole ? isPublic || isBare : isPublic && isBare) found = text;
  }
  return found;
}
