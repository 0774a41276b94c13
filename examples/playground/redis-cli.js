// Runs a typed line on an engine, and gives what redis-cli would print in a terminal.
import { toBinaryString, toBytes, toText } from "../../src/bytes.js";
import { engineOf } from "../../src/client/internals.js";
import { Session } from "../../src/kernel/session.js";
import { ReplyError } from "../../src/reply-error.js";
import { splitInline } from "../../src/resp/inline.js";
import { writeError, writeReply } from "../../src/resp/replies.js";
import { RespWriter } from "../../src/resp/writer.js";

/** A page cannot show much more, however large the value is. */
const MAX_REPLY_BYTES = 2 ** 18;
const ESCAPES = {
  "\\": "\\\\",
  '"': '\\"',
  "\n": "\\n",
  "\r": "\\r",
  "\t": "\\t",
  "\x07": "\\a",
  "\b": "\\b",
};

const hex = (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`;
const quoted = (bytes) =>
  `"${toBinaryString(bytes).replace(/[^ !#-[\]-~]/g, (character) => ESCAPES[character] ?? hex(character))}"`;

/** It reads the reply as RESP2, since that alone tells a status from a string and an integer from a double. */
function printed(resp, isRaw) {
  let at = 0;
  function next() {
    const end = resp.indexOf("\r".charCodeAt(0), at);
    const [kind, rest] = [String.fromCharCode(resp[at]), toText(resp.subarray(at + 1, end))];
    at = end + 2;
    if (kind === "+") return rest;
    if (kind === "-") return `(error) ${rest}`;
    if (kind === ":") return `(integer) ${rest}`;
    const length = Number(rest);
    if (length < 0) return "(nil)";
    if (kind === "$") {
      const bytes = resp.subarray(at, Math.min(at + length, MAX_REPLY_BYTES));
      at += length + 2;
      return isRaw ? toText(bytes) : quoted(bytes);
    }
    const lines = [];
    while (lines.length < length && at < MAX_REPLY_BYTES) {
      const label = `${String(lines.length + 1).padStart(rest.length)}) `;
      lines.push(label + next().replaceAll("\n", `\n${" ".repeat(label.length)}`));
    }
    return length === 0 ? "(empty array)" : lines.join("\n");
  }
  const text = next();
  if (resp.length <= MAX_REPLY_BYTES) return text;
  return `${text}\n(cut short: the reply has ${resp.length} bytes, and the console shows ${MAX_REPLY_BYTES})`;
}

/** Gives a function from a line to `{ text, isError }`. Like a connection, it remembers SELECT and MULTI. */
export function redisCli(db) {
  const session = new Session(engineOf(db));
  return (line) => {
    let words;
    try {
      words = splitInline(toBytes(line));
    } catch {
      return { text: "Invalid argument(s)", isError: true };
    }
    const [name, ...args] = words;
    const writer = new RespWriter();
    try {
      const command = session.resolve(name, args);
      writeReply(writer, command.reply, session.execute(command, args));
    } catch (error) {
      if (!(error instanceof ReplyError)) throw error;
      writeError(writer, error.message);
    }
    const text = printed(writer.take(), toText(name).toLowerCase() === "info");
    return { text, isError: text.startsWith("(error)") };
  };
}
