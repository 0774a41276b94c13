import type { Bulk } from "../../bytes.js";
import type { Address } from "../exports.js";
import { LEADER_BYTES, TOP_K_DECAY, TOP_K_DEPTH, TOP_K_WIDTH } from "../layout.js";
import { Layered } from "./layers.js";

export const BUCKET_BYTES = 8;

export interface Leader {
  fingerprint: number;
  count: number;
  /** 0 for a place that nobody has taken yet. */
  name: Address;
}

export class TopK extends Layered {
  /** Gives a value that has just been made its buckets and its heap. */
  setUp(k: number, width: number, depth: number, decay: number): this {
    this.requireRoom(width * depth * BUCKET_BYTES + k * LEADER_BYTES);
    this.addLayer(width * depth * BUCKET_BYTES);
    this.addLayer(k * LEADER_BYTES);
    return this.set(TOP_K_WIDTH, width).set(TOP_K_DEPTH, depth).set(TOP_K_DECAY, decay);
  }

  get k(): number {
    return this.layers[1].length / LEADER_BYTES;
  }

  /** In the heap's order. */
  get leaders(): Leader[] {
    const [{ view }, { address }] = [this.core, this.layers[1]];
    return Array.from({ length: this.k }, (_, index) => {
      const word = (at: number): number => view.getUint32(address + index * LEADER_BYTES + 4 * at, true);
      return { fingerprint: word(0), count: word(1), name: word(2) };
    });
  }

  /** Requires: this is a draft, and the place is empty. */
  putLeader(index: number, fingerprint: number, count: number, item: Bulk): void {
    const { core } = this;
    const length = core.stage(item);
    core.wasm.topKName(this.root, index, core.staged, length);
    const place = this.layers[1].address + index * LEADER_BYTES;
    core.view.setUint32(place, fingerprint, true);
    core.view.setUint32(place + 4, count, true);
  }

  /** Adds each staged item's number to it. In the number's place goes the name of the leader that it expelled, or 0. */
  add(records: Address, count: number): void {
    this.core.wasm.topKAdd(this.root, this.core.staged, records, count);
  }

  /** Gives each staged item its estimate, or whether it is a leader. */
  lookUp(records: Address, count: number, asksIfLeader: boolean): void {
    this.core.wasm.topKLookUp(this.root, this.core.staged, records, count, asksIfLeader);
  }
}
