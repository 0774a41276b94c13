import { type Bulk, toBinaryString } from "../bytes.js";

const STAR = Symbol("*");
/** A star, a literal character, or a test of one character. */
type Token = typeof STAR | string | ((character: string) => boolean);

const anything = (): boolean => true;

/** Reads a character class from just after its "[". As in Redis, one that is never closed runs to the end. */
function readClass(pattern: string, start: number): { token: Token; end: number } {
  const isNegated = pattern[start] === "^";
  const listed = new Uint8Array(256);
  let at = isNegated ? start + 1 : start;
  for (; at < pattern.length && pattern[at] !== "]"; at++) {
    if (pattern[at] === "\\" && at + 1 < pattern.length) {
      listed[pattern.charCodeAt(++at)] = 1;
    } else if (pattern[at + 1] === "-" && at + 2 < pattern.length) {
      // Redis orders the ends of a range as signed bytes.
      const [from, to] = [at, at + 2].map((index) => (pattern.charCodeAt(index) << 24) >> 24);
      for (let code = Math.min(from, to); code <= Math.max(from, to); code++) listed[code & 0xff] = 1;
      at += 2;
    } else {
      listed[pattern.charCodeAt(at)] = 1;
    }
  }
  return { token: (character) => (listed[character.charCodeAt(0)] === 1) !== isNegated, end: at };
}

function tokenize(pattern: string): Token[] {
  const tokens: Token[] = [];
  for (let at = 0; at < pattern.length; at++) {
    const character = pattern[at];
    if (character === "*") {
      if (tokens.at(-1) !== STAR) tokens.push(STAR);
    } else if (character === "[") {
      const { token, end } = readClass(pattern, at + 1);
      tokens.push(token);
      at = end;
    } else if (character === "?") {
      tokens.push(anything);
    } else {
      tokens.push(character === "\\" && at + 1 < pattern.length ? pattern[++at] : character);
    }
  }
  return tokens;
}

/**
 * Matches text against a pattern's tokens. Only the latest star is ever retried, so the time is at most the product of
 * the two lengths.
 */
function matches(tokens: readonly Token[], text: string): boolean {
  let next = 0;
  let afterStar = -1;
  let starEnd = 0;
  for (let at = 0; at < text.length; ) {
    const token = tokens[next];
    if (token === STAR) {
      afterStar = ++next;
      starEnd = at;
      if (next === tokens.length) return true;
    } else if (typeof token === "function" ? token(text[at]) : token === text[at]) {
      next++;
      at++;
    } else if (afterStar < 0) {
      return false;
    } else {
      next = afterStar;
      at = ++starEnd;
    }
  }
  return next === tokens.length || (text !== "" && next === tokens.length - 1 && tokens[next] === STAR);
}

/**
 * Compiles one of Redis's glob patterns, which match bytes. As in Redis, the empty string matches a star only in the
 * pattern "*" itself.
 */
export function globMatcher(pattern: Bulk, ignoreCase = false): (text: Bulk) => boolean {
  const prepare = (value: Bulk): string =>
    ignoreCase ? toBinaryString(value).toLowerCase() : toBinaryString(value);
  const source = prepare(pattern);
  if (source === "*") return anything;
  const tokens = tokenize(source);
  return (text) => matches(tokens, prepare(text));
}
