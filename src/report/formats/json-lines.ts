// JSON objects as rows: a nested field is a column, named by its path. The columns are those of the first objects.
import { AGENT_NAME, FORWARDED_NAMES, plainName } from "../columns/known-names.js";
import type { TextLayout } from "../types.js";

type Fields = Record<string, unknown>;

const MAX_DEPTH = 4;
const STRING_OR_SLIP = /"(?:[^"\\]|\\.)*"?|NaN|-?Infinity|,(?=\s*(?:[}\]]|$))|\]$/g;

const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

function parseStrictly(text: string): Fields | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Also takes Python's NaN and Infinity, and a last comma or bracket, as the scanner does. */
export function parseObject(text: string): Fields | undefined {
  if (text[0] !== "{") return undefined;
  const mend = (token: string): string => (token[0] === '"' ? token : token.length === 1 ? "" : "null");
  return (text.endsWith("}") && parseStrictly(text)) || parseStrictly(text.replace(STRING_OR_SLIP, mend));
}

/** The keys that objects have had at one place. */
class Keys extends Map<string, { isColumn: boolean; below?: Keys }> {
  /** Adds the path of each new field to `paths`. */
  learn(fields: Fields, parent: string[], paths: string[][]): void {
    for (const key in fields) {
      const value = fields[key];
      const known = this.get(key) ?? { isColumn: false };
      if (!this.has(key)) this.set(key, known);
      if (!isFields(value)) {
        if (!known.isColumn) paths.push([...parent, key]);
        known.isColumn = true;
      } else if (parent.length + 1 < MAX_DEPTH) {
        known.below ??= new Keys();
        known.below.learn(value, [...parent, key], paths);
      }
    }
  }
}

export function jsonLinesLayout(head: string): TextLayout {
  const [keys, found] = [new Keys(), [] as string[][]];
  for (const line of head.split("\n")) keys.learn(parseObject(line.trim()) ?? {}, [], found);
  // Spellings of one name, such as userId and user_id, are one column.
  const columns = new Map<string, string[][]>();
  for (const path of found) {
    const name = plainName(path.join("."));
    columns.set(name, [...(columns.get(name) ?? []), path]);
  }
  const paths = [...columns.values()];
  const isHeader = (name: string): boolean =>
    [AGENT_NAME, ...FORWARDED_NAMES].some((each) => each.test(name));
  const headers = [...columns.keys()].flatMap((name, field) => (isHeader(name) ? [field] : []));
  return {
    format: "JSON Lines",
    syntax: { kind: "JSON", paths, headers },
    names: paths.map(([path]) => path.join(".")),
  };
}
