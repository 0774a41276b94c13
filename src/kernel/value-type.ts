// What the kernel knows of values. Each family that has a type of value gives one of these.

import type { Bulk } from "../bytes.js";
import { peekModuleId } from "../rdb/foreign.js";
import { Type } from "../rdb/format.js";
import type { Reader } from "../rdb/reader.js";
import type { Writer } from "../rdb/writer.js";
import type { Steps } from "../steps.js";
import type { Core } from "../wasm/core.js";
import type { Address } from "../wasm/exports.js";
import { type Cell, encodingOf } from "../wasm/records.js";
import type { Value } from "../wasm/values/value.js";
import type { Database } from "./database.js";
import type { KeyEvent } from "./events.js";

/** Gives a draft, or undefined for an empty collection, which old servers sometimes saved. */
export type ValueLoader = (core: Core, reader: Reader, version: number) => Value | undefined;

/** How a type is written in RDB files and DUMP payloads. */
export interface SavedForm {
  /** Values of Redis's modules all have one RDB type, and are told apart by this. */
  readonly moduleId?: bigint;
  /** The RDB type that `save` writes for this value. */
  readonly typeOf: (core: Core, cell: Cell) => number;
  /** It writes a small value at once, and for a large one gives the steps that write the rest. */
  readonly save: (writer: Writer, core: Core, cell: Cell) => Steps | undefined;
  /** By RDB type: one for each form that any server has written. */
  readonly loaders: Readonly<Record<number, ValueLoader>>;
  /** A quicker way from a snapshot to a new key, with no draft. It gives 0 if the key is there already. */
  readonly loadKey?: (db: Database, key: Bulk, reader: Reader) => Cell;
}

/** Copies a key, member or field straight out of linear memory. */
export function writeName(writer: Writer, core: Core, name: Address): void {
  const length = core.nameLength(name);
  writer.length(length);
  writer.copy(core.bytes, core.nameBytes(name), length);
}

/** For a type whose parts have deadlines of their own, as a hash's fields do. */
export interface ExpiringParts {
  /** What announces that some have expired. */
  readonly event: KeyEvent;
  readonly hasDeadlines: (core: Core, cell: Cell) => boolean;
  readonly count: (core: Core, cell: Cell) => number;
  readonly countDue: (core: Core, cell: Cell, now: number) => number;
  /** Removes the `count` parts that are due first, announces that, and books the value again. Never fails. */
  readonly expire: (db: Database, key: Bulk, cell: Cell, count: number) => void;
  /** Books the value for its earliest deadline. Never fails. */
  readonly book: (core: Core, cell: Cell) => void;
}

interface Definition {
  /** What TYPE answers. */
  readonly name: string;
  /** What OBJECT ENCODING answers, by the numbers in wasm/layout.ts. The core frees and sizes each encoding. */
  readonly encodings: Readonly<Record<number, string>>;
  /** Gives a draft. */
  readonly copy: (core: Core, cell: Cell) => Value;
  readonly saved: SavedForm;
  readonly parts?: ExpiringParts;
}

export interface ValueType extends Definition {
  /** A bit for each encoding. */
  readonly mask: number;
}

export function valueType({ name, encodings, copy, saved, parts }: Definition): ValueType {
  const mask = Object.keys(encodings).reduce((bits, encoding) => bits | (1 << Number(encoding)), 0);
  return { name, encodings, copy, saved, parts, mask };
}

export class TypeRegistry {
  private readonly byEncoding: ValueType[] = [];
  private readonly bySavedType: ValueType[] = [];
  private readonly byModuleId = new Map<bigint, ValueType>();

  constructor(types: readonly ValueType[]) {
    const claim = (claims: ValueType[], numbers: object, type: ValueType): void => {
      for (const number of Object.keys(numbers).map(Number)) {
        if (claims[number]) throw new Error(`${claims[number].name} and ${type.name} both claim ${number}`);
        claims[number] = type;
      }
    };
    for (const type of types) {
      claim(this.byEncoding, type.encodings, type);
      if (type.saved.moduleId) this.byModuleId.set(type.saved.moduleId, type);
      else claim(this.bySavedType, type.saved.loaders, type);
    }
  }

  of(core: Core, cell: Cell): ValueType {
    const type = this.byEncoding[encodingOf(core, cell)];
    if (!type) throw new Error(`No family has registered the encoding ${encodingOf(core, cell)}`);
    return type;
  }

  /** The type that can load the value of this RDB type that a reader is at, if any. */
  savedAs(savedType: number, reader: Reader): ValueType | undefined {
    return savedType === Type.module
      ? this.byModuleId.get(peekModuleId(reader))
      : this.bySavedType[savedType];
  }
}
