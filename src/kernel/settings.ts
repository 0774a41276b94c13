// The registries and parsers through which the server, the log and replication add settings to CONFIG and fields to
// INFO.

import { parseInt64 } from "../numbers/int64.js";

export interface Setting {
  get(): string;
  /**
   * Checks a new value and gives the step that applies it, so that CONFIG SET is all or nothing. It throws
   * a RangeError with the reason. A setting without it is read-only.
   */
  parse?(text: string): () => void;
}

export type InfoFields = Record<string, string | number>;

const SECTION_ORDER = ["server", "clients", "memory", "persistence", "stats", "replication", "cpu"];

const placeOf = (section: string): number =>
  section === "keyspace" ? Infinity : SECTION_ORDER.indexOf(section) >>> 0;

export class InfoRegistry {
  private readonly sources = new Set<{ section: string; read: () => InfoFields }>();

  /**
   * Adds fields to a section, and returns a function that removes them. Of two fields with one name, the later wins.
   */
  add(section: string, read: () => InfoFields): () => void {
    const source = { section: section.toLowerCase(), read };
    this.sources.add(source);
    return () => void this.sources.delete(source);
  }

  /** The sections' names, in Redis's order. */
  get sections(): string[] {
    const names = new Set([...this.sources].map(({ section }) => section));
    return [...names].sort((a, b) => placeOf(a) - placeOf(b));
  }

  read(section: string): InfoFields {
    const sources = [...this.sources].filter((source) => source.section === section);
    return Object.assign({}, ...sources.map(({ read }) => read()));
  }
}

const BYTES_A_UNIT: Record<string, number> = {
  "": 1,
  b: 1,
  k: 1e3,
  kb: 2 ** 10,
  m: 1e6,
  mb: 2 ** 20,
  g: 1e9,
  gb: 2 ** 30,
};

/** Reads a size as Redis's settings spell it: "1048576", "1mb" or "1m". */
export function parseMemory(text: string): number {
  const [, digits, unit] = /^(\d+)([kmg]?b?)$/.exec(text.toLowerCase()) ?? [];
  const bytes = Number(digits) * BYTES_A_UNIT[unit];
  if (!Number.isSafeInteger(bytes)) throw new RangeError("argument must be a memory value");
  return bytes;
}

export function parseChoice<Choice extends string>(text: string, choices: readonly Choice[]): Choice {
  const choice = choices.find((each) => each === text.toLowerCase());
  if (!choice) throw new RangeError(`argument(s) must be one of the following: ${choices.join(", ")}`);
  return choice;
}

export function parseInteger(text: string): number {
  const value = parseInt64(text);
  if (value === undefined) throw new RangeError("argument couldn't be parsed into an integer");
  return Number(value);
}

/** Makes a setting for `limits[field]`, which `read` parses and which must lie from `low` to `high`. */
export function bounded<Field extends string>(
  limits: Record<NoInfer<Field>, number>,
  field: Field,
  read: (text: string) => number,
  low: number,
  high = Number.MAX_SAFE_INTEGER,
): Setting {
  return {
    get: () => String(limits[field]),
    parse(text) {
      const value = read(text);
      if (value < low || value > high)
        throw new RangeError(`argument must be between ${low} and ${high} inclusive`);
      return () => {
        limits[field] = value;
      };
    },
  };
}
