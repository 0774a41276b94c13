import type { Readable } from "node:stream";
import { MAX_DATA_BYTES } from "../../limits.js";
import { CannotApply } from "./cannot-apply.js";

const MAX_LINE_BYTES = 4096;
const MARK_BYTES = 40;
const NO_BYTES = Buffer.alloc(0);

/** What a primary sends: lines during the handshake, then perhaps a snapshot, then the stream. */
export class Incoming {
  /** The link counts it up, and every arrival resets it. */
  silentSeconds = 0;
  private readonly chunks: AsyncIterator<Buffer>;
  private unread: Buffer = NO_BYTES;

  constructor(socket: Readable) {
    this.chunks = socket[Symbol.asyncIterator]();
  }

  /** Some bytes. It throws when the connection has ended. */
  async next(): Promise<Buffer> {
    const { unread } = this;
    this.unread = NO_BYTES;
    if (unread.length > 0) return unread;
    const { done, value } = await this.chunks.next();
    if (done) throw new Error("the connection was closed");
    this.silentSeconds = 0;
    return value;
  }

  /** Passes over the empty lines by which a primary shows that it is busy. */
  async line(): Promise<string> {
    for (let text = ""; text.length <= MAX_LINE_BYTES; ) {
      const chunk = await this.next();
      const end = chunk.indexOf("\n");
      text += chunk.toString("latin1", 0, end < 0 ? chunk.length : end);
      if (end < 0) continue;
      this.unread = chunk.subarray(end + 1);
      if (text !== "") return text.trimEnd().replace(/[^ -~]/g, "?");
    }
    throw new Error("it does not speak Redis's protocol");
  }

  /** A snapshot from disk comes after its length. One streamed as it is made ends in a mark given first. */
  async snapshot(): Promise<Buffer> {
    const header = await this.line();
    const [, digits, mark] = /^\$(?:(\d+)|EOF:(.{40}))$/.exec(header) ?? [];
    if (!digits && !mark) throw new Error(`it sent ${header} in place of a snapshot`);
    const chunks: Buffer[] = [];
    let length = 0;
    let tail = "";
    while (mark ? tail !== mark : length < Number(digits)) {
      const chunk = await this.next();
      chunks.push(chunk);
      length += chunk.length;
      tail = (tail + chunk.subarray(-MARK_BYTES).toString("latin1")).slice(-MARK_BYTES);
      if (length > MAX_DATA_BYTES) throw new CannotApply(`its snapshot is over ${MAX_DATA_BYTES} bytes`);
    }
    const bytes = Buffer.concat(chunks);
    if (mark) return bytes.subarray(0, -MARK_BYTES);
    this.unread = Buffer.from(bytes.subarray(Number(digits)));
    return bytes.subarray(0, Number(digits));
  }
}
