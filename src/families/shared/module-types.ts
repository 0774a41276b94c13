// What the probabilistic types share. In Redis they come from a module, and are saved as module values: an ID, and then
// fields that each say what kind they are.

import { type Bulk, toBinaryString, toBytes } from "../../bytes.js";
import { error } from "../../errors.js";
import type { Args } from "../../kernel/command.js";
import { type ValueType, valueType } from "../../kernel/value-type.js";
import { parseDouble } from "../../numbers/double.js";
import { ModuleItem, moduleId } from "../../rdb/foreign.js";
import { Malformed, Type } from "../../rdb/format.js";
import { Compressed } from "../../rdb/lzf.js";
import type { Reader } from "../../rdb/reader.js";
import type { Writer } from "../../rdb/writer.js";
import { ReplyError } from "../../reply-error.js";
import { integer, mapOf, type Result, status } from "../../shape.js";
import type { Steps } from "../../steps.js";
import type { Core } from "../../wasm/core.js";
import type { Cell } from "../../wasm/records.js";
import type { Layer } from "../../wasm/values/layers.js";
import type { Value } from "../../wasm/values/value.js";
import { asInt64, keyword } from "./arguments.js";

const BYTES_A_STEP = 2 ** 18;

export function demand(holds: boolean, what: string): void {
  if (!holds) throw new Malformed(`${what} is not valid`);
}

export const isWithin = (value: number, least: number, most = Number.MAX_SAFE_INTEGER): boolean =>
  Number.isInteger(value) && value >= least && value <= most;

export class FieldReader {
  constructor(private readonly reader: Reader) {}

  integer(): number {
    const kind = this.reader.length();
    demand(kind === ModuleItem.unsigned || kind === ModuleItem.signed, "a module value's field");
    return this.reader.length();
  }

  double(): number {
    demand(this.reader.length() === ModuleItem.double, "a module value's field");
    return this.reader.double();
  }

  /** With `length`, any other length is refused before the bytes are unpacked. */
  bytes(length?: number): Uint8Array {
    demand(this.reader.length() === ModuleItem.string, "a module value's field");
    const stored = this.reader.storedString();
    const packed = stored instanceof Compressed ? stored : toBytes(stored);
    demand(packed.length === (length ?? packed.length), "a module value's length");
    return packed instanceof Compressed ? packed.expand() : packed;
  }
}

export class FieldWriter {
  constructor(private readonly writer: Writer) {}

  integers(...values: number[]): void {
    for (const value of values) {
      this.writer.length(ModuleItem.unsigned);
      this.writer.length(value);
    }
  }

  double(value: number): void {
    this.writer.length(ModuleItem.double);
    this.writer.double(value);
  }

  bytes(bytes: Uint8Array): void {
    this.writer.length(ModuleItem.string);
    this.writer.string(bytes);
  }

  *layer(layer: Layer): Steps {
    const { writer } = this;
    writer.length(ModuleItem.string);
    writer.length(layer.length);
    for (let at = 0; at < layer.length; at += BYTES_A_STEP) {
      if (at > 0) yield;
      writer.copy(layer.bytes, at, Math.min(BYTES_A_STEP, layer.length - at));
    }
  }
}

interface Definition {
  name: string;
  version: number;
  encoding: number;
  save(fields: FieldWriter, core: Core, cell: Cell): Steps | undefined;
  /** Gives a draft. */
  load(fields: FieldReader, core: Core): Value;
}

export function moduleType({ name, version, encoding, save, load }: Definition): ValueType {
  const id = moduleId(name, version);
  return valueType({
    name,
    encodings: { [encoding]: "raw" },
    copy() {
      throw error("not supported for this module key");
    },
    saved: {
      moduleId: id,
      typeOf: () => Type.module,
      *save(writer, core, cell) {
        writer.length(id);
        yield* save(new FieldWriter(writer), core, cell) ?? [];
        writer.length(ModuleItem.end);
      },
      loaders: {
        [Type.module](core, reader) {
          reader.length();
          const draft = load(new FieldReader(reader), core);
          demand(reader.length() === ModuleItem.end, "the end of a module value");
          return draft;
        },
      },
    },
  });
}

/** The module's errors mostly have no code. */
export const refusal = (message: string): ReplyError => new ReplyError(message);

export const tooLarge = (): ReplyError =>
  error("Insufficient memory to create filter: one may have at most 512 MiB");

export function wholeOr(arg: Bulk | undefined, message: string, least = -Infinity, most = Infinity): number {
  const value = Number(arg === undefined ? Number.NaN : asInt64(arg));
  if (value >= least && value <= most) return value;
  throw refusal(message);
}

export function doubleOr(arg: Bulk | undefined, message: string): number {
  const value = typeof arg === "number" || arg === undefined ? arg : parseDouble(toBinaryString(arg));
  if (value === undefined) throw refusal(message);
  return value;
}

/** An array may stand for what follows the word ITEMS. */
export const repeatsAfterItems = {
  variadic: {
    accepts: (before: Args, _: unknown, following: number) =>
      following === 0 && keyword(before.at(-1)) === "ITEMS",
  },
};

export const infoShape = mapOf(status, integer);
export const infoOf = (fields: Record<string, Result>): Result[] => Object.entries(fields).flat();
