import { type Bulk, toBytes } from "../bytes.js";
import { type Command, CommandTable } from "../kernel/command.js";
import type { Engine } from "../kernel/engine.js";
import { Blocking } from "./blocking.js";
import { Channels } from "./channels.js";
import { connectionCommands } from "./commands/index.js";
import { Connection } from "./connection.js";
import { registerInfo } from "./info.js";
import { Limits, MAX_UNAUTHENTICATED_CLIENTS, MIB } from "./limits.js";
import { Monitors } from "./monitors.js";
import { Notifications } from "./notifications.js";
import type { Platform } from "./platform.js";
import { registerSettings } from "./settings.js";
import { SlowLog } from "./slow-log.js";
import { Stats } from "./stats.js";
import { Tracking } from "./tracking.js";
import type { Endpoints, Entrance, Transport } from "./transport.js";
import type { Wire } from "./wire.js";

const TICK_MILLISECONDS = 100;
const SWEEP_MILLISECONDS = 10;
const KEYS_A_SWEEP = 256;
/** Clients' memory is added up at each tick, and sooner once this many bytes have come in or been published. */
const GROWTH_A_CHECK = 32 * MIB;

/** A listening port, or a Unix socket, whose host is its path and whose port is 0. */
export interface Listener {
  readonly host: string;
  readonly port: number;
  close(): Promise<void>;
}

/** What a hub needs of replication, on a platform that has it. */
export interface Replicator {
  readonly commands: readonly Command[];
  /** Sends replicas a command that published a message. It is not a write, so the feed does not carry it. */
  relay(command: readonly Bulk[]): void;
  /** Sends replicas the bytes that are buffered for them. */
  flush(): void;
}

/** What all the connections to one engine share, whichever port or pipe they came through. */
export class Hub<Replication extends Replicator | undefined = Replicator | undefined> {
  readonly table: CommandTable;
  readonly connections = new Set<Connection>();
  /** The connections that have yet to authenticate, oldest first. */
  readonly unauthenticated = new Set<Connection>();
  readonly listeners = new Set<Listener>();
  readonly channels = new Channels();
  readonly monitors = new Monitors();
  readonly slowLog = new SlowLog();
  readonly tracking = new Tracking(this);
  readonly notifications = new Notifications(this);
  readonly limits: Limits;
  readonly blocking: Blocking;
  readonly replication: Replication;
  stats = new Stats();
  /** Monotonic milliseconds, as of the last tick. */
  now = 0;

  private lastId = 0;
  private scheduled: Wire[] = [];
  private stopTimer: (() => void) | undefined = undefined;
  private growth = 0;
  private sample = { at: 0, commands: 0 };

  constructor(
    readonly engine: Engine,
    readonly platform: Platform,
    replicationFor: (hub: Hub) => Replication,
  ) {
    this.limits = new Limits(platform.allClientsBytes);
    this.blocking = new Blocking(engine);
    this.replication = replicationFor(this);
    this.table = new CommandTable([
      ...engine.table.commands,
      ...connectionCommands(this.replication?.commands ?? []),
    ]);
    registerSettings(this);
    registerInfo(this);
    engine.onResetStats(() => {
      this.stats = new Stats();
    });
    engine.onClose(() => {
      this.replication?.flush();
      for (const connection of this.connections) connection.kill();
      for (const listener of this.listeners) void listener.close();
      this.updateTimer();
    });
  }

  /** The first listener that is a TCP port and not a Unix socket. */
  get firstListener(): Listener | undefined {
    return [...this.listeners].find(({ port }) => port !== 0);
  }

  /**
   * Accepts a client. Returns the wire that the transport's input must go to, or undefined if there are too many
   * clients.
   */
  connect(transport: Transport, entrance: Entrance, endpoints: Endpoints): Wire | undefined {
    if (this.connections.size >= this.limits.clients) {
      this.stats.rejectedConnections++;
      transport.write(toBytes("-ERR max number of clients reached\r\n"));
      transport.end(() => transport.destroy());
      return undefined;
    }
    this.stats.connections++;
    this.now = this.platform.stopwatch.now();
    const connection = new Connection(this, ++this.lastId, entrance, transport, endpoints);
    this.connections.add(connection);
    this.updateTimer();
    if (this.unauthenticated.size > MAX_UNAUTHENTICATED_CLIENTS)
      this.unauthenticated.values().next().value?.kill();
    return connection.wire;
  }

  forget(connection: Connection): void {
    this.connections.delete(connection);
    this.unauthenticated.delete(connection);
    this.updateTimer();
  }

  /**
   * Starts or stops the timer. It runs only while there is a client or a listener, since it keeps the engine from being
   * garbage collected.
   */
  updateTimer(): void {
    if (this.connections.size + this.listeners.size > 0) {
      this.stopTimer ??= this.platform.every(TICK_MILLISECONDS, () => this.tick());
    } else {
      this.stopTimer?.();
      this.stopTimer = undefined;
    }
  }

  /**
   * Has a wire's replies sent once every ready transport has been read. All clients then share one commit, and each
   * gets one write.
   */
  schedule(wire: Wire): void {
    if (wire.isScheduled) return;
    wire.isScheduled = true;
    if (this.scheduled.push(wire) === 1) this.platform.defer(this.endTurn);
  }

  /** Commits the writes so far as one group, and only then sends their replies. */
  flush(): void {
    this.tracking.broadcast();
    try {
      this.engine.storage?.commit();
    } catch (thrown) {
      this.platform.warn(`Connections were closed because their writes could not be saved: ${thrown}`);
      for (const wire of this.scheduled) wire.destroy();
    }
    for (const wire of this.scheduled) wire.flush();
  }

  noteGrowth(bytes: number): void {
    this.growth += bytes;
    if (this.growth > GROWTH_A_CHECK) this.evictClients();
  }

  private readonly endTurn = (): void => {
    this.flush();
    const wires = this.scheduled;
    this.scheduled = [];
    for (const wire of wires) wire.isScheduled = false;
    for (const wire of wires) wire.proceed();
  };

  private tick(): void {
    this.now = this.platform.stopwatch.now();
    const idleMilliseconds = this.limits.idleSeconds * 1000 || Infinity;
    for (const connection of this.connections) {
      connection.wire.tick();
      connection.checkLimits();
      const mayIdle = connection.type !== "normal" || connection.isWaiting || connection.isMonitor;
      if (!mayIdle && this.now - connection.activeAt > idleMilliseconds) connection.kill();
    }
    this.evictClients();
    this.sampleRate();
    this.sweep();
  }

  /** Closes the clients that hold the most memory, until all together are within `maxmemory-clients`. */
  private evictClients(): void {
    this.growth = 0;
    let excess = -(this.limits.allClientsBytes || Infinity);
    for (const { heldBytes } of this.connections) excess += heldBytes;
    if (excess <= 0) return;
    for (const connection of [...this.connections].sort((a, b) => b.heldBytes - a.heldBytes)) {
      excess -= connection.heldBytes;
      connection.kill();
      this.stats.evictedClients++;
      if (excess <= 0) return;
    }
  }

  private sampleRate(): void {
    const { now, sample } = this;
    if (now - sample.at < 1000) return;
    const { commands } = this.engine.stats;
    this.stats.commandsASecond = Math.round(
      (1000 * Math.max(0, commands - sample.commands)) / (now - sample.at),
    );
    this.sample = { at: now, commands };
  }

  private sweep(): void {
    const { engine } = this;
    const deadline = this.platform.stopwatch.now() + SWEEP_MILLISECONDS;
    try {
      while (engine.tidy(KEYS_A_SWEEP) && this.platform.stopwatch.now() < deadline);
    } catch (thrown) {
      this.platform.warn(`Expired keys could not be swept: ${thrown}`);
    }
    // A waiting XREADGROUP must fail once its stream has expired, and there may be no later command to trigger that.
    this.blocking.serve();
  }
}
