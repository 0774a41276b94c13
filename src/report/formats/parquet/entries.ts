// The values of one page or dictionary, as text or as times. Each form is made once, however many rows use it.
import type { SchemaElement } from "hyparquet";
import { NameList } from "../../../analytics/ingest/name-column.js";
import { encoder } from "../../../bytes.js";
import { type Clock, fromEpoch, isPlausible } from "../../columns/times.js";
import type { Strings } from "../../scanner/dictionary.js";
import { isText, isTimeOfDay, millisecondsOf, type Stored, spellerOf, timeTypeOf } from "./types.js";

function stringsOf(list: Uint8Array[]): Strings {
  const offsets = new Uint32Array(list.length + 1);
  for (let at = 0; at < list.length; at++) offsets[at + 1] = offsets[at] + list[at].length;
  const bytes = new Uint8Array(offsets[list.length]);
  for (let at = 0; at < list.length; at++) bytes.set(list[at], offsets[at]);
  return { bytes, starts: offsets.subarray(0, -1), ends: offsets.subarray(1) };
}

export class Entries {
  readonly count: number;
  readonly #element: SchemaElement;
  /** Undefined if the values are text. */
  readonly #values: ArrayLike<Stored> | undefined;
  #strings: Strings | undefined;
  #times: Float64Array | undefined;

  constructor(element: SchemaElement, values: Strings | ArrayLike<Stored>) {
    this.#element = element;
    if ("starts" in values) this.#strings = values;
    else if (isText(element)) this.#strings = stringsOf(values as Uint8Array[]);
    else this.#values = values;
    this.count = (this.#values ?? this.strings.starts).length;
  }

  /** Each value as a CSV export would spell it. */
  get strings(): Strings {
    this.#strings ??= this.#spelt(this.#values ?? []);
    return this.#strings;
  }

  /** One of those, with no need to spell the others. Entry -1 is a null. */
  bytesAt(entry: number): Uint8Array {
    if (entry < 0) return new Uint8Array(0);
    if (this.#values) return encoder.encode(spellerOf(this.#element)(this.#values[entry]));
    const { bytes, starts, ends } = this.strings;
    return bytes.subarray(starts[entry], ends[entry]);
  }

  /** Epoch milliseconds, with NaN for those that must be read from their text. Undefined if all must be. */
  timesIn(clock: Clock): Float64Array | undefined {
    if (this.#values) this.#times ??= this.#readTimes(this.#values, clock);
    return this.#times;
  }

  #spelt(values: ArrayLike<Stored>): Strings {
    const [list, spell] = [new NameList(), spellerOf(this.#element)];
    const codes = Uint32Array.from(values, (value) => list.push(spell(value)));
    list.settle();
    const { bytes, ends } = list;
    return {
      bytes: bytes.subarray(0, list.byteLength),
      starts: codes.map((code) => ends[code]),
      ends: codes.map((code) => ends[code + 1]),
    };
  }

  #readTimes(values: ArrayLike<Stored>, clock: Clock): Float64Array | undefined {
    const type = timeTypeOf(this.#element);
    const isCount =
      !this.#element.scale && this.#element.type !== "FIXED_LEN_BYTE_ARRAY" && !mayBeDate(Number(values[0]));
    if (type ? isTimeOfDay(type) : !isCount) return undefined;
    const times = new Float64Array(this.count);
    if (!type) for (let at = 0; at < times.length; at++) times[at] = epochOf(Number(values[at]));
    else if (values instanceof BigInt64Array && type.perMillisecond <= 1e3)
      divideAll(values, type.perMillisecond, times);
    else if (values instanceof Float64Array) times.set(values);
    else for (let at = 0; at < times.length; at++) times[at] = millisecondsOf(values[at], type);
    if (type?.isLocal) toInstants(times, clock);
    return times;
  }
}

/** By halves, since reading each as a BigInt would allocate it. */
function divideAll(values: BigInt64Array, divisor: number, into: Float64Array): void {
  const halves = new Int32Array(values.buffer, values.byteOffset, 2 * values.length);
  for (let at = 0; at < into.length; at++) {
    into[at] = Math.floor((halves[2 * at + 1] * 2 ** 32 + (halves[2 * at] >>> 0)) / divisor);
  }
}

function toInstants(times: Float64Array, clock: Clock): void {
  for (let at = 0; at < times.length; at++)
    times[at] = isPlausible(times[at]) ? clock.instantOf(times[at]) : Number.NaN;
}

/** Numbers of 8, 12 or 14 digits may spell a date. */
const mayBeDate = (count: number): boolean =>
  count < 1e8 || (count >= 1e11 && count < 1e12) || (count >= 1e13 && count < 1e14);

const epochOf = (count: number): number => (mayBeDate(count) ? Number.NaN : fromEpoch(count));
