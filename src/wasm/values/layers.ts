// Handles on values that are made of layers, which assembly/structures/layers.ts draws.

import type { Core } from "../core.js";
import type { Address } from "../exports.js";
import { LAYER_HEADER_BYTES, LAYER_LENGTH, LAYER_NUMBERS } from "../layout.js";
import { Value } from "./value.js";

const numberAddress = (block: Address, number: number): Address => block + LAYER_NUMBERS + 8 * number;

export class Layer {
  constructor(
    private readonly core: Core,
    private readonly block: Address,
  ) {}

  get length(): number {
    return this.core.view.getUint32(this.block + LAYER_LENGTH, true);
  }

  /** It is valid until the next call into the core. */
  get bytes(): Uint8Array {
    return this.core.window(this.address, this.length);
  }

  /** Where the bytes are. */
  get address(): Address {
    return this.block + LAYER_HEADER_BYTES;
  }

  get(number: number): number {
    return this.core.view.getFloat64(numberAddress(this.block, number), true);
  }

  /** Requires: the command has just added the layer. */
  set(number: number, value: number): this {
    this.core.view.setFloat64(numberAddress(this.block, number), value, true);
    return this;
  }
}

export class Layered extends Value {
  /** The oldest first. */
  get layers(): Layer[] {
    const { core } = this;
    const layers: Layer[] = [];
    for (
      let block = core.view.getUint32(this.root, true);
      block !== 0;
      block = core.view.getUint32(block, true)
    )
      layers.push(new Layer(core, block));
    return layers.reverse();
  }

  get layerCount(): number {
    return this.core.view.getUint32(this.root + LAYER_LENGTH, true);
  }

  get(number: number): number {
    return this.core.view.getFloat64(numberAddress(this.root, number), true);
  }

  /** Requires: the command has just made the value, or can no longer fail. */
  set(number: number, value: number): this {
    this.core.view.setFloat64(numberAddress(this.root, number), value, true);
    return this;
  }

  /** Fails the command now if so many bytes more would not fit. */
  requireRoom(bytes: number): void {
    this.core.wasm.requireRoom(bytes);
  }

  addLayer(length: number): Layer {
    return new Layer(this.core, this.core.wasm.layersAdd(this.root, length) >>> 0);
  }
}
