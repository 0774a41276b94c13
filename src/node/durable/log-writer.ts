import { closeSync, fdatasync, fdatasyncSync, fstatSync, ftruncateSync, openSync } from "node:fs";
import { crc32 } from "node:zlib";
import { CHECKSUM_BYTES, newTag } from "../../log/checksum.js";
import { GroupWriter, groupLine } from "../../log/framing.js";
import type { LogEnd } from "../../log/reader.js";
import type { Write } from "../../resp/write-group.js";
import { writeAt } from "./files.js";
import { SECTOR_BYTES } from "./lost-sectors.js";
import { Mirror } from "./mirror.js";

const EMPTY: LogEnd = { size: 0, sum: 0, tag: undefined };
/** Small groups say how far the log is synced only once it has come this much further. */
const ANNOUNCE_EVERY_BYTES = 4096;

/** Appends writes to one file, in groups that each end in a checksum. */
export class LogWriter {
  /** The bytes that the operating system has taken. */
  size: number;
  /** True while some of those may not have reached the disk. */
  needsSync = true;

  private readonly file: number;
  private readonly group: GroupWriter;
  private readonly mirror: Mirror;
  /** A finished group whose write failed. Writing it again, at the same place, covers any part that got there. */
  private unwritten: Uint8Array | undefined = undefined;
  private syncedSize = 0;
  private announcedSize = 0;
  private backgroundSyncs = 0;
  private isClosed = false;

  /** Creates the file, or continues it from `end` and drops what lies beyond. */
  constructor(path: string, end?: LogEnd) {
    const { size, sum, tag } = end ?? EMPTY;
    this.size = size;
    this.group = new GroupWriter(crc32, tag ?? newTag(), sum);
    this.file = openSync(path, end ? "r+" : "w");
    if (end && fstatSync(this.file).size > size) {
      ftruncateSync(this.file, size);
      // Otherwise a power cut could mix the dropped bytes with those that take their place.
      fdatasyncSync(this.file);
    }
    this.mirror = new Mirror(this.file, this.group.tag);
    // The tag comes before any write, so that a reader knows it even if the first group is damaged.
    if (tag === undefined) this.unwritten = this.finishGroup();
  }

  get pendingBytes(): number {
    return this.group.open.length + (this.unwritten?.length ?? 0);
  }

  get isSyncing(): boolean {
    return this.backgroundSyncs > 0;
  }

  add(writes: readonly Write[]): void {
    const { group, mirror } = this;
    const from = group.open.length;
    group.add(writes);
    if (this.unwritten) return;
    if (from === 0) mirror.begin(this.size, group.sum, this.syncedSize);
    mirror.append(group.open, from);
  }

  /** Has the watchdog sync what is left unsynced for a second, or not. */
  setSyncsEverySecond(isOn: boolean): void {
    this.mirror.setSyncsEverySecond(isOn);
  }

  /** Whether a sync of the watchdog's has failed. */
  get hasLostWrites(): boolean {
    return this.mirror.hasFailedSync;
  }

  /** Hands all that was added to the operating system. After a failure it may be called again. */
  write(): void {
    const rescued = this.mirror.takeBack();
    if (rescued) {
      this.group.open.drop(rescued.bytes);
      this.group.sum = rescued.sum;
      this.size = rescued.size;
      this.needsSync = true;
    }
    while (this.pendingBytes > 0) {
      this.unwritten ??= this.finishGroup();
      writeAt(this.file, this.unwritten, this.size);
      this.size += this.unwritten.length;
      this.unwritten = undefined;
      this.needsSync = true;
      this.mirror.noteUnsynced(true);
    }
  }

  sync(): void {
    this.mirror.noteUnsynced(false);
    if (this.needsSync || this.isSyncing) fdatasyncSync(this.file);
    this.needsSync = false;
    this.syncedSize = this.size;
  }

  syncInBackground(onFailure: (cause: Error) => void): void {
    this.needsSync = false;
    this.mirror.noteUnsynced(false);
    this.backgroundSyncs++;
    const { size } = this;
    fdatasync(this.file, (cause) => {
      this.backgroundSyncs--;
      if (this.isClosed) this.close();
      else if (cause) onFailure(cause);
      else this.syncedSize = Math.max(this.syncedSize, size);
    });
  }

  /** Drops what has not been written. The descriptor stays open until no background sync uses it. */
  close(): void {
    this.isClosed = true;
    this.mirror.close();
    if (!this.isSyncing) closeSync(this.file);
  }

  /** Frees the room of a log that has been closed and deleted, even if its descriptor must stay open. */
  releaseRoom(): void {
    // A backup may have given the file another name.
    if (this.isSyncing && fstatSync(this.file).nlink === 0) ftruncateSync(this.file, 0);
  }

  /** A group that is long enough to lose a sector and still parse must warn its reader. */
  private openingLine(): string {
    const { length } = this.group.open;
    const hasNews = this.syncedSize - this.announcedSize >= ANNOUNCE_EVERY_BYTES;
    if (length + CHECKSUM_BYTES <= SECTOR_BYTES && !hasNews) return "";
    this.announcedSize = this.syncedSize;
    return groupLine(this.group.tag, length, this.syncedSize);
  }

  private finishGroup(): Uint8Array {
    return this.group.finish(this.openingLine());
  }
}
