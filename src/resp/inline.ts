// Inline commands: a line of words, quoted as redis-cli quotes them.

import { type Bulk, isAscii, toBinaryString } from "../bytes.js";
import { ProtocolError } from "./protocol-error.js";

const BLANKS = /[ \t-\r]*/y;
/** A bare part, then perhaps one quoted part, which must end the word. */
const WORD =
  /([^ \t\r\n"']*)(?:(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\'|\\(?!'))*)')(?![^ \t-\r])|(?![^ \t\r\n]))/sy;
const ESCAPE = /\\(?:x([\da-fA-F]{2})|(.))/gs;
const CONTROLS: Record<string, string> = { n: "\n", r: "\r", t: "\t", b: "\b", a: "\x07" };

const unescaped = (text: string): string =>
  text.replace(ESCAPE, (_, hex: string | undefined, letter: string) =>
    hex ? String.fromCharCode(Number.parseInt(hex, 16)) : (CONTROLS[letter] ?? letter),
  );

export function splitInline(line: Uint8Array): Bulk[] {
  const text = toBinaryString(line);
  const words: Bulk[] = [];
  for (let at = 0; ; at = WORD.lastIndex) {
    BLANKS.lastIndex = at;
    BLANKS.test(text);
    if (BLANKS.lastIndex === text.length) return words;
    WORD.lastIndex = BLANKS.lastIndex;
    const match = WORD.exec(text);
    if (!match) throw new ProtocolError("unbalanced quotes in request");
    const [, bare, doubleQuoted = "", singleQuoted = ""] = match;
    const word = bare + unescaped(doubleQuoted) + singleQuoted.replaceAll("\\'", "'");
    words.push(isAscii(word) ? word : Uint8Array.from(word, (character) => character.charCodeAt(0)));
  }
}
