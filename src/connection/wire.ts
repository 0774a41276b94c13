import type { Bulk } from "../bytes.js";
import type { Database } from "../kernel/database.js";
import { ProtocolError } from "../resp/protocol-error.js";
import { writeError } from "../resp/replies.js";
import { RequestParser } from "../resp/request-parser.js";
import { RespWriter } from "../resp/writer.js";
import type { Hub } from "./hub.js";
import { BYTES_AN_ARGUMENT, MIB } from "./limits.js";
import { Pipeline } from "./pipeline.js";
import type { Transport } from "./transport.js";

/** While this many bytes of replies are unsent, a connection's commands wait. */
const BATCH_BYTES = 64 * 1024;
/** After this many commands, other connections get their turn. */
const COMMANDS_A_TURN = 4096;
/** How much is read beyond the commands that can run, before the transport is paused. */
const READ_AHEAD_BYTES = 4 * MIB;

export type Receiver = (rest: Uint8Array) => void;

/** What a wire needs from the connection whose bytes it carries. */
export interface Peer {
  readonly db: Database;
  readonly isWaiting: boolean;
  /** Runs one command, given its name and arguments. It may change the array. */
  handle(parts: Bulk[]): void;
  checkLimits(): void;
  /** Called once, when no more commands will run. */
  release(): void;
  /** Called when the client is gone: the transport has closed, or has taken the last reply. It may be called again. */
  forget(): void;
}

/**
 * Carries one connection's bytes. It parses commands and passes them to its peer, no faster than the client reads the
 * replies.
 */
export class Wire {
  readonly parser = new RequestParser();
  readonly writer = new RespWriter();
  state: "open" | "closing" | "handedOver" = "open";
  /** Whether the hub will call `flush`. */
  isScheduled = false;
  private readonly pipeline = new Pipeline(this.parser);
  /** Whether the parser may hold complete commands that have not run. */
  private hasBacklog = false;
  private hasInputEnded = false;
  private pauseAt = READ_AHEAD_BYTES;
  private offsetAtTick = 0;

  constructor(
    private readonly hub: Hub,
    readonly transport: Transport,
    private readonly peer: Peer,
  ) {
    this.parser.skipsBlanks = false;
  }

  /** Whether the connection has ended or is about to, so that nothing more can be sent to it. */
  get isClosing(): boolean {
    return this.state === "closing" || this.transport.destroyed;
  }

  get inputBytes(): number {
    return this.parser.pendingBytes + this.parser.pendingArguments * BYTES_AN_ARGUMENT;
  }

  get outputBytes(): number {
    return this.writer.length + this.transport.writableLength;
  }

  /** Sends the buffered replies. Only the hub calls it, once the writes that they acknowledge are safely stored. */
  flush(): void {
    const { transport, writer } = this;
    const bytes = writer.take();
    if (!transport.writable) return;
    this.hub.stats.outputBytes += bytes.length;
    if (bytes.length > 0) transport.write(bytes);
    if (this.state !== "closing") return;
    // A client that has yet to take its last replies stays with the hub, so that the limits still apply to it.
    if (transport.writableLength === 0) this.peer.forget();
    transport.end(() => transport.destroy());
  }

  /** Runs the commands that had to wait, if they now can. */
  readonly proceed = (): void => {
    if (this.hasBacklog) this.run();
  };

  /** Closes once the replies so far are sent. */
  close(): void {
    if (this.state === "handedOver") this.destroy();
    this.leave("closing");
    this.hub.schedule(this);
  }

  destroy(): void {
    this.leave("closing");
    this.writer.take();
    this.transport.destroy();
  }

  handOver(receiver: Receiver): void {
    this.hub.flush();
    if (this.state !== "open") return;
    this.transport.resume();
    const rest = this.parser.takeRest();
    this.leave("handedOver");
    receiver(rest);
  }

  /**
   * Lets a connection that has made no progress since the last tick send a little more, up to its limit. Some clients
   * send a whole pipeline before they read, and would otherwise hang for ever on a paused transport.
   */
  tick(): void {
    const { offset, pendingBytes } = this.parser;
    if (this.state === "open" && offset === this.offsetAtTick && this.transport.isPaused()) {
      this.pauseAt = pendingBytes + READ_AHEAD_BYTES;
      this.transport.resume();
    }
    this.offsetAtTick = offset;
  }

  /** Takes bytes from the client, and runs the commands in them. The chunk must not be changed afterwards. */
  readonly receive = (chunk: Uint8Array): void => {
    if (this.state !== "open") return;
    this.hub.stats.inputBytes += chunk.length;
    this.parser.push(chunk);
    this.run();
    if (this.state !== "open") return;
    if (this.hasBacklog && this.parser.pendingBytes > this.pauseAt) this.transport.pause();
    this.hub.noteGrowth(chunk.length);
  };

  /** Call this when the client will send no more. It may still read. */
  readonly endInput = (): void => {
    this.hasInputEnded = true;
    if (this.state === "handedOver") this.destroy();
    else this.run();
  };

  /** Call this when the transport has closed, whichever side began it. */
  readonly closed = (): void => {
    this.leave("closing");
    this.peer.forget();
  };

  private run(): void {
    if (this.state !== "open") return;
    const { peer } = this;
    try {
      this.runCommands();
    } catch (thrown) {
      this.fail(thrown);
    }
    if (this.state !== "open") return;
    if (this.hasInputEnded && (!this.hasBacklog || peer.isWaiting)) this.close();
    else peer.checkLimits();
  }

  private runCommands(): void {
    const { hub, parser, peer, pipeline, transport, writer } = this;
    const room = BATCH_BYTES - transport.writableLength;
    this.hasBacklog = true;
    if (peer.isWaiting || room <= 0) return;
    hub.schedule(this);
    parser.maxBulkBytes = hub.limits.bulkBytes;
    for (let left = COMMANDS_A_TURN; left > 0 && writer.length < room; left--) {
      const parts = pipeline.read(peer.db);
      if (parts === undefined) {
        this.hasBacklog = false;
        this.pauseAt = READ_AHEAD_BYTES;
        if (transport.isPaused()) transport.resume();
        return;
      }
      if (parts.length > 0) peer.handle(parts);
      if (peer.isWaiting || this.state !== "open") return;
    }
  }

  fail(thrown: unknown): void {
    if (thrown instanceof ProtocolError) {
      writeError(this.writer, `ERR ${thrown.message}`);
      this.close();
    } else {
      // Half a reply may have been written, and a fault in one command must not end the host program.
      this.hub.platform.warn(`A connection was closed after an unexpected error: ${thrown}`);
      this.destroy();
    }
  }

  private leave(state: "closing" | "handedOver"): void {
    if (this.state !== "open") return;
    this.state = state;
    this.parser.takeRest();
    this.peer.release();
  }
}
