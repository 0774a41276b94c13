import type { Bulk } from "../bytes.js";
import { error } from "../errors.js";
import { type Args, type Command, quoted, TAKES_INTEREST, UNQUEUED, WRITE } from "../kernel/command.js";
import type { Frame } from "../kernel/frame.js";
import { ReplySize } from "../kernel/reply-size.js";
import { type Call, Session } from "../kernel/session.js";
import { ReplyError } from "../reply-error.js";
import { Frames, writePush, writeReply } from "../resp/replies.js";
import { bulk, type Result, status } from "../shape.js";
import { Subscriptions } from "./channels.js";
import { BEFORE_AUTH, DROPS_INTEREST, NOT_IN_MULTI, WHILE_SUBSCRIBED } from "./commands/define.js";
import type { Hub } from "./hub.js";
import {
  BYTES_AN_ARGUMENT,
  BYTES_AN_INTEREST,
  MAX_INTERESTS,
  MAX_UNAUTHENTICATED_INPUT_BYTES,
  weightOf,
} from "./limits.js";
import { runsCode } from "./monitors.js";
import type { Tracker } from "./tracker.js";
import type { Endpoints, Entrance, Transport } from "./transport.js";
import { type Peer, type Receiver, Wire } from "./wire.js";

const LONGEST_TIMER = 2 ** 31 - 1;
/** Words that show a line to be HTTP. A web page can make a browser send a request here, with commands in its body. */
const HTTP_WORD = /^(?:post|host:)$/i;

/** Something sent to a client unasked: a push for a subscriber, or a line for a monitor. */
type Message = readonly Result[] | string;

export interface Wait {
  /** How long to wait, in milliseconds. 0 means for ever. */
  readonly timeout: number;
  /** Returns the reply to send when the time is up. */
  readonly timedOut: () => Result;
  /** Called once, however the wait ends. */
  readonly stop: () => void;
  /** An estimate of the memory that the wait holds. It may be left out if that is little. */
  readonly bytes?: number;
}

/** One client of the server. It adds authentication, subscriptions, waiting and limits to a session. */
export class Connection extends Session implements Peer {
  readonly wire: Wire;
  readonly subscriptions = new Subscriptions();
  readonly address: string;
  readonly localAddress: string;
  readonly openedAt: number;
  activeAt: number;
  name = "";
  readonly library = { name: "", version: "" };
  lastCommand: Command | undefined = undefined;
  /** How many of the coming replies CLIENT REPLY has asked to leave out. */
  repliesToSkip = 0;
  isWaiting = false;
  /** The state of CLIENT TRACKING, or undefined while that is off. */
  tracker: Tracker | undefined = undefined;

  private endWait: (() => void) | undefined = undefined;
  private timedOut: () => Result = () => null;
  private receiver: Receiver | undefined = undefined;
  private isHandling = false;
  /** Messages that the running command sent to its own connection. They follow its reply. */
  private ownMessages: Message[] = [];
  /** An estimate of the memory that queued commands and watched keys take. */
  private transactionBytes = 0;
  private waitBytes = 0;
  private overSoftLimitSince = Infinity;
  /** Whether the running command's reply was too large for this client's limits, so that it closes the connection. */
  private isOverrun = false;

  constructor(
    readonly hub: Hub,
    readonly id: number,
    readonly entrance: Entrance,
    transport: Transport,
    { address, localAddress }: Endpoints,
  ) {
    super(hub.engine, hub.table);
    this.defersCommit = true;
    this.wire = new Wire(hub, transport, this);
    this.address = address;
    this.localAddress = localAddress;
    this.openedAt = hub.now;
    this.activeAt = hub.now;
    this.isAuthenticated = !entrance.isPassword;
  }

  get isAuthenticated(): boolean {
    return this.wire.parser.isAuthenticated;
  }

  set isAuthenticated(isAuthenticated: boolean) {
    this.wire.parser.isAuthenticated = isAuthenticated;
    if (isAuthenticated) this.hub.unauthenticated.delete(this);
    else this.hub.unauthenticated.add(this);
  }

  get type(): "normal" | "pubsub" | "replica" {
    if (this.wire.state === "handedOver") return "replica";
    return this.subscriptions.count > 0 ? "pubsub" : "normal";
  }

  get isMonitor(): boolean {
    return this.hub.monitors.connections.has(this);
  }

  /**
   * Whether this is a RESP2 subscriber. It may run only a few commands, since RESP2 cannot tell a message from a reply.
   */
  get isOnlyListening(): boolean {
    return this.subscriptions.count > 0 && this.wire.writer.protocol === 2;
  }

  get inputBytes(): number {
    return this.wire.inputBytes + this.transactionBytes + this.waitBytes;
  }

  /**
   * The memory that counts against `maxmemory-clients`. It is 0 for a replica, whose buffer replication limits itself.
   */
  get heldBytes(): number {
    if (this.type === "replica") return 0;
    return this.inputBytes + this.wire.outputBytes + this.subscriptions.bytes + (this.tracker?.bytes ?? 0);
  }

  handle(args: Bulk[]): void {
    const name = args.shift() as Bulk;
    this.activeAt = this.hub.now;
    let command: Command;
    try {
      command = this.resolve(name, args);
    } catch (thrown) {
      if (HTTP_WORD.test(quoted(name))) this.wire.close();
      else this.reject(this.table.find(name), thrown);
      return;
    }
    this.lastCommand = command;
    const refusal = this.refusalOf(command, args);
    if (refusal) {
      this.reject(command, this.refuse(refusal, command));
      return;
    }
    this.isHandling = true;
    const result = this.call(name, command, args);
    this.isHandling = false;
    if (result === null && command.blocking) this.hub.blocking.block(this, command, args);
    if (this.receiver) this.wire.handOver(this.receiver);
    else if (!this.isWaiting) this.answer(command, result);
    if (this.ownMessages.length > 0) for (const message of this.ownMessages.splice(0)) this.deliver(message);
  }

  /** Runs a command. An error reply is returned and not thrown. */
  attempt(command: Command, args: Args): Result {
    try {
      return this.execute(command, args);
    } catch (thrown) {
      if (!(thrown instanceof ReplyError)) throw thrown;
      this.hub.stats.of(command).failed++;
      return thrown;
    } finally {
      if (this.tracker && !this.queue) this.hub.tracking.noteRead(this.tracker, command, args);
    }
  }

  /**
   * Makes the running command wait. Its handler's result is ignored, and no later command runs until `resume` or the
   * timeout. Inside EXEC (`isExecuting`) a handler must answer at once instead.
   */
  wait({ timeout, timedOut, stop, bytes = 0 }: Wait): void {
    let stopTimer: (() => void) | undefined;
    const arm = (left: number): void => {
      const fire = left > LONGEST_TIMER ? () => arm(left - LONGEST_TIMER) : () => this.timeOut();
      stopTimer = this.hub.platform.after(Math.min(left, LONGEST_TIMER), fire);
    };
    if (timeout > 0) arm(timeout);
    this.isWaiting = true;
    this.timedOut = timedOut;
    this.waitBytes = bytes;
    this.endWait = () => {
      this.isWaiting = false;
      this.endWait = undefined;
      this.waitBytes = 0;
      stopTimer?.();
      stop();
    };
  }

  override answerLater(): (result: Result) => void {
    let isOver = false;
    const stop = (): void => {
      isOver = true;
    };
    this.wait({ timeout: 0, timedOut: () => error("the wait was ended, and the work goes on"), stop });
    return (result) => {
      if (!isOver) this.resume(result);
    };
  }

  /** Sends the waiting command's reply, in that command's reply shape. It does nothing if the wait is over. */
  resume(result: Result): void {
    if (!this.endWait) return;
    this.endWait();
    this.activeAt = this.hub.now;
    this.answer(this.lastCommand, result);
    this.hub.schedule(this.wire);
  }

  timeOut(): void {
    this.resume(this.timedOut());
  }

  /**
   * Hands the transport to replication, for PSYNC. No reply is sent, and once the command has ended, `receiver` gets
   * the bytes that were read beyond it. The client stays in CLIENT LIST, as a replica, until the transport closes.
   */
  handOver(receiver: Receiver): void {
    this.receiver = receiver;
  }

  deliver(message: Message): void {
    if (this.isHandling) {
      this.ownMessages.push(message);
    } else if (this.wire.state === "open") {
      const { writer } = this.wire;
      const before = writer.length;
      if (this.wouldOverflow(message)) {
        this.closeForOutput();
        return;
      }
      if (typeof message === "string") writeReply(writer, status, message);
      else writePush(writer, message);
      this.hub.schedule(this.wire);
      this.hub.noteGrowth(writer.length - before);
      this.checkLimits();
    }
  }

  checkLimits(): void {
    const { hub, type, wire } = this;
    if (type === "replica" || wire.transport.destroyed) return;
    const { hard, soft, softSeconds } = hub.limits.output[this.isMonitor ? "pubsub" : type];
    const output = hard > 0 || soft > 0 ? wire.outputBytes : 0;
    this.overSoftLimitSince =
      soft > 0 && output >= soft ? Math.min(this.overSoftLimitSince, hub.now) : Infinity;
    if (this.inputBytes > (this.isAuthenticated ? hub.limits.inputBytes : MAX_UNAUTHENTICATED_INPUT_BYTES)) {
      hub.stats.inputLimitClosures++;
      this.kill();
    } else if ((hard > 0 && output >= hard) || hub.now - this.overSoftLimitSince > softSeconds * 1000) {
      this.closeForOutput();
    }
  }

  kill(): void {
    this.wire.destroy();
    this.forget();
  }

  forget(): void {
    this.hub.forget(this);
  }

  release(): void {
    this.endWait?.();
    this.discard();
    this.hub.channels.unsubscribeAll(this);
    this.hub.monitors.connections.delete(this);
    this.hub.tracking.stop(this);
  }

  override roomFor(command: Command): number {
    return Math.min(super.roomFor(command), this.outputRoomFor(command));
  }

  override refuseReply(command: Command): ReplyError {
    this.isOverrun ||= this.outputRoomFor(command) < super.roomFor(command);
    return super.refuseReply(command);
  }

  override watch(key: Bulk): void {
    super.watch(key);
    this.transactionBytes += weightOf([key], BYTES_AN_INTEREST);
  }

  override unwatch(): void {
    super.unwatch();
    this.transactionBytes = 0;
  }

  override runTransaction(calls: readonly Call[]): Result[] | null {
    const results = super.runTransaction(calls);
    for (const result of results ?? [])
      if (result instanceof ReplyError) this.hub.stats.countError(result.code);
    return results;
  }

  override callWithin(frame: Frame, command: Command, args: Args, isFromScript: boolean): Result {
    const { monitors } = this.hub;
    const stats = this.hub.stats.of(command);
    stats.calls++;
    if (monitors.connections.size > 0)
      monitors.show(this, isFromScript ? "lua" : this.address, command, args);
    try {
      return frame.call(command, args);
    } catch (thrown) {
      stats.failed++;
      throw thrown;
    } finally {
      if (this.tracker) this.hub.tracking.noteRead(this.tracker, command, args);
    }
  }

  /**
   * Returns the size of reply that would close the connection. A write is not held to it: as in Redis it runs to its
   * end, since a closed connection could not be told that it was undone.
   */
  private outputRoomFor({ flags, hasBriefReply }: Command): number {
    if (hasBriefReply || flags & WRITE || this.isInScript || this.repliesToSkip > 0) return Infinity;
    return Math.min(this.hardLimit, this.hub.limits.allClientsBytes || Infinity) - this.heldReplyBytes;
  }

  private get hardLimit(): number {
    const { normal, pubsub } = this.hub.limits.output;
    return (this.subscriptions.count > 0 ? pubsub : normal).hard || Infinity;
  }

  /** Whether a published message would pass the hard limit, in which case it need not be copied. */
  private wouldOverflow(message: Message): boolean {
    return typeof message !== "string" && new ReplySize().add(message as Result[]).bytes >= this.hardLimit;
  }

  private closeForOutput(): void {
    this.hub.stats.outputLimitClosures++;
    this.kill();
  }

  /** Closes the connection in place of a reply, and counts that under the lower of its two limits. */
  private closeForReply(): void {
    const { limits, stats } = this.hub;
    if (this.hardLimit <= (limits.allClientsBytes || Infinity)) stats.outputLimitClosures++;
    else stats.evictedClients++;
    this.kill();
  }

  private refusalOf({ flags, name, blocking }: Command, args: Args): ReplyError | undefined {
    if (!this.isAuthenticated && !(flags & BEFORE_AUTH))
      return new ReplyError("NOAUTH Authentication required.");
    if (this.queue && flags & NOT_IN_MULTI) return error("Command not allowed inside a transaction");
    if (args.length > MAX_INTERESTS && (blocking || flags & (TAKES_INTEREST | DROPS_INTEREST))) {
      return error(`'${name}' takes at most ${MAX_INTERESTS} arguments`);
    }
    if (!this.isOnlyListening || flags & WHILE_SUBSCRIBED) return undefined;
    const allowed = "(P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET";
    return error(`Can't execute '${name}': only ${allowed} are allowed in this context`);
  }

  private call(name: Bulk, command: Command, args: Args): Result {
    if (this.queue && !(command.flags & UNQUEUED)) {
      this.transactionBytes += BYTES_AN_ARGUMENT + weightOf(args, BYTES_AN_ARGUMENT);
      return this.attempt(command, args);
    }
    const { monitors } = this.hub;
    if (monitors.connections.size === 0) return this.timed(name, command, args);
    const isShownFirst = runsCode(command);
    if (isShownFirst) monitors.show(this, this.address, command, args, name);
    const result = this.timed(name, command, args);
    if (!isShownFirst) monitors.show(this, this.address, command, args, name);
    return result;
  }

  private timed(name: Bulk, command: Command, args: Args): Result {
    const { slowLog } = this.hub;
    const stats = this.hub.stats.of(command);
    const isSampled = stats.count();
    if (!isSampled && !slowLog.needsTiming(command, args)) return this.attempt(command, args);
    const { stopwatch } = this.hub.platform;
    const start = stopwatch.now();
    const result = this.attempt(command, args);
    const milliseconds = stopwatch.now() - start;
    if (isSampled) stats.addTiming(milliseconds);
    slowLog.note(this, name, command, args, milliseconds);
    return result;
  }

  private reject(command: Command | undefined, thrown: unknown): void {
    if (!(thrown instanceof ReplyError)) throw thrown;
    if (command) this.hub.stats.of(command).rejected++;
    this.answer(command, thrown);
  }

  private answer(command: Command | undefined, result: Result): void {
    if (this.isOverrun) {
      this.closeForReply();
      return;
    }
    // CLIENT CACHING applies only to the next command or transaction, so it ends with that one's reply.
    if (this.tracker && !this.queue && !command?.name.startsWith("client|")) this.tracker.isException = false;
    if (result instanceof ReplyError) this.hub.stats.countError(result.code);
    if (this.repliesToSkip > 0) {
      this.repliesToSkip--;
      if (!(result instanceof Frames)) return;
    }
    writeReply(this.wire.writer, command?.reply ?? bulk, result);
  }
}
