// Which columns could play a role, going by their names alone.
import type { ColumnNames, Role } from "../types.js";
import { plainName, type Tool, toolOf, USUAL_NAMES } from "./known-names.js";

export const ROLES: readonly Role[] = ["user", "time", "item", "event"];

/** Columns whose names are equally good for a role. */
export interface Claim {
  columns: number[];
  /** A "nested" name counts by its last parts, and a "loose" one only ends like a time's. */
  by: "name" | "nested" | "loose";
}

const MOST_PARTS = 8;

const indexesWhere = <T>(list: T[], test: (each: T) => boolean): number[] =>
  list.flatMap((each, index) => (test(each) ? [index] : []));

/** Looks columns up, whatever their case and punctuation. */
export class NameIndex {
  readonly #plain: string[];
  /** For `a.b.c`: `bc`, then `c`. */
  readonly #endings: string[][];

  constructor(readonly names: string[]) {
    this.#plain = names.map(plainName);
    this.#endings = names.map((name) => {
      const parts = name.split(".");
      return parts.length > MOST_PARTS
        ? []
        : parts.slice(1).map((_, at) => plainName(parts.slice(at + 1).join("")));
    });
  }

  /** The column of the first of these names that there is, or -1. */
  first(names: string[] = []): number {
    return names.map((name) => this.#plain.indexOf(plainName(name))).find((at) => at >= 0) ?? -1;
  }

  matching(pattern: RegExp): number[] {
    return indexesWhere(this.#plain, (name) => pattern.test(name));
  }

  /** The columns that a flag names. More than one is an ambiguity. */
  called(wanted: string): number[] {
    const exact = indexesWhere(this.names, (name) => name.trim() === wanted);
    const plain = plainName(wanted);
    if (exact.length > 0 || plain === "") return exact;
    return this.#plain.includes(plain) ? this.#whole(plain) : this.#nested(plain);
  }

  /** Best first. No column is in two. */
  claims(role: Role, tool: Tool | undefined): Claim[] {
    const named = (name: string): Claim => ({ columns: this.#whole(plainName(name)), by: "name" });
    const [usual, own] = [USUAL_NAMES[role].map(named), (tool?.[role] ?? []).map(named)];
    const ranked: Claim[] = [
      // A tool's page is only a fallback for a column that is plainly the item.
      ...(role === "item" ? [...usual, ...own] : [...own, ...usual]),
      ...(role === "user" ? (tool?.peer ?? []).map(named) : []),
      ...USUAL_NAMES[role].map((name): Claim => ({ columns: this.#nested(name), by: "nested" })),
    ];
    if (role === "time") {
      const columns = this.matching(/(?<!up)date$|time$|timestamp$/);
      const topLevel = columns.filter((column) => this.#endings[column].length === 0);
      ranked.splice(own.length + usual.length, 0, { columns: topLevel, by: "loose" });
      ranked.push({ columns, by: "loose" });
      ranked.push({
        columns: this.matching(/(?:(?<!up)date|time|timestamp|created|createdat)(?:utc|gmt)\d*$/),
        by: "loose",
      });
    }
    const seen = new Set(indexesWhere(this.names, (name) => tool?.ignored?.test(name.trim()) ?? false));
    return ranked
      .map(({ columns, by }) => ({ by, columns: columns.filter((at) => !seen.has(at) && seen.add(at)) }))
      .filter(({ columns }) => columns.length > 0);
  }

  #whole(plain: string): number[] {
    return indexesWhere(this.#plain, (name) => name === plain);
  }

  /** Of the names that end so, the least deep. */
  #nested(plain: string): number[] {
    const depths = this.#endings.map((endings) => endings.indexOf(plain));
    const least = depths.reduce((a, b) => (b >= 0 && b < a ? b : a), MOST_PARTS);
    return indexesWhere(depths, (depth) => depth === least);
  }
}

export function rolesFilled(names: string[], wanted: ColumnNames): number {
  const [index, tool] = [new NameIndex(names), toolOf(names)];
  return ROLES.filter((role) => {
    const name = wanted[role];
    return name !== "" && (name === undefined ? index.claims(role, tool) : index.called(name)).length > 0;
  }).length;
}
