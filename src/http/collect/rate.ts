import ipaddr from "ipaddr.js";
import { MINUTE } from "../../analytics/time/days.js";

export const MOST_EVENTS_A_MINUTE = 600;
/** With more than this in a minute, the counts start again, so that memory stays bounded. */
const MOST_ADDRESSES = 100_000;

/** One subscriber has a whole /64 of IPv6 to choose from. */
function networkOf(address: string): string {
  if (!address.includes(":") || !ipaddr.isValid(address)) return address;
  return ipaddr.process(address).toByteArray().slice(0, 8).join(".");
}

/** Counts each address's requests in the minute under way. The addresses are only in memory, and only for that minute. */
export class RateLimit {
  readonly #counts = new Map<string, number>();
  #minute = 0;

  allows(address: string, now: number): boolean {
    const minute = Math.floor(now / MINUTE);
    if (minute !== this.#minute || this.#counts.size >= MOST_ADDRESSES) this.#counts.clear();
    this.#minute = minute;
    const network = networkOf(address);
    const count = (this.#counts.get(network) ?? 0) + 1;
    this.#counts.set(network, count);
    return count <= MOST_EVENTS_A_MINUTE;
  }
}
