/** The latest bytes of the replication stream, in a ring, for replicas that come back. */
export class Backlog {
  private ring: Uint8Array;
  /** How many bytes are held. */
  length = 0;

  /** `end` is the stream's offset after the last byte held. */
  constructor(
    capacity: number,
    public end: number,
  ) {
    this.ring = new Uint8Array(capacity);
  }

  append(bytes: Uint8Array): void {
    const { ring } = this;
    const kept = bytes.subarray(Math.max(0, bytes.length - ring.length));
    this.end += bytes.length;
    const at = (this.end - kept.length) % ring.length;
    ring.set(kept.subarray(0, ring.length - at), at);
    ring.set(kept.subarray(ring.length - at));
    this.length = Math.min(ring.length, this.length + kept.length);
  }

  /** A copy of all that follows `offset`, or undefined if some of it is not held. */
  since(offset: number): Uint8Array | undefined {
    const count = this.end - offset;
    return count >= 0 && count <= this.length ? this.last(count) : undefined;
  }

  resize(capacity: number): void {
    const held = this.last(this.length);
    this.ring = new Uint8Array(capacity);
    this.end -= held.length;
    this.length = 0;
    this.append(held);
  }

  private last(count: number): Uint8Array {
    const { ring } = this;
    const at = (this.end - count) % ring.length;
    const head = ring.subarray(at, at + count);
    return Buffer.concat([head, ring.subarray(0, count - head.length)]);
  }
}
