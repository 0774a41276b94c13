import { fromBinaryString } from "../bytes.js";
import { bulks, integer, Shaped } from "../shape.js";
import type { Connection } from "./connection.js";
import { BYTES_AN_INTEREST, weightOf } from "./limits.js";

/** One connection's CLIENT TRACKING. Keys and prefixes are binary strings. */
export class Tracker {
  mode: "optin" | "optout" | undefined = undefined;
  /** Set by CLIENT CACHING: the next command is tracked under OPTIN, or is not tracked under OPTOUT. */
  isException = false;
  skipsOwnWrites = false;
  redirect: Connection | undefined = undefined;
  isRedirectBroken = false;
  readonly prefixes = new Set<string>();
  bytes = 0;

  constructor(
    readonly connection: Connection,
    readonly isBroadcast: boolean,
  ) {}

  get redirectId(): number {
    return this.redirect?.id ?? 0;
  }

  get tracksNextRead(): boolean {
    return !this.isBroadcast && (!this.mode || this.isException === (this.mode === "optin"));
  }

  addPrefix(prefix: string): void {
    if (!this.prefixes.has(prefix)) this.bytes += weightOf([prefix], BYTES_AN_INTEREST);
    this.prefixes.add(prefix);
  }

  /**
   * Tells the client that keys have changed, where null means every key. Over RESP2, only a subscribed target of
   * REDIRECT can be told.
   */
  invalidate(keys: readonly string[] | null): void {
    const { connection, redirect } = this;
    if (redirect?.wire.isClosing) {
      this.isRedirectBroken = true;
      if (connection.wire.writer.protocol === 3)
        connection.deliver(["tracking-redir-broken", new Shaped(integer, redirect.id)]);
      return;
    }
    const target = redirect ?? connection;
    const payload = keys && new Shaped(bulks, keys.map(fromBinaryString));
    if (target.wire.writer.protocol === 3) target.deliver(["invalidate", payload]);
    else if (redirect?.type === "pubsub") target.deliver(["message", "__redis__:invalidate", payload]);
  }
}
