// Rewrites one JSON array, however it is laid out in lines, as JSON Lines. So a line's number is that of its element.
import { Tokenizer, TokenParser } from "@streamparser/json";
import { encoder } from "../../bytes.js";
import { ReportError } from "../errors.js";
import { LONGEST_ROW } from "../scanner/layout.js";

const PIECE_LENGTH = 2 ** 16;

class ExactTokenizer extends Tokenizer {
  /** Two 64-bit ids can round to one double, so a large number stays text. */
  protected override parseNumber(text: string): number {
    const number = Number(text);
    return Math.abs(number) > Number.MAX_SAFE_INTEGER ? (text as unknown as number) : number;
  }
}

export async function* elementLines(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const [tokenizer, parser] = [new ExactTokenizer(), new TokenParser({ paths: ["$.*"], keepStack: false })];
  const decoder = new TextDecoder();
  let lines = "";
  let count = 0;
  /** About how much of the element at hand has come. */
  let length = 0;
  tokenizer.onToken = (token) => parser.write(token);
  parser.onValue = ({ value }) => {
    lines += `${JSON.stringify(value)}\n`;
    count++;
    length = 0;
  };
  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length; at += PIECE_LENGTH) {
      length += PIECE_LENGTH;
      try {
        tokenizer.write(decoder.decode(chunk.subarray(at, at + PIECE_LENGTH), { stream: true }));
      } catch (cause) {
        const reason = (cause as Error).message.replace(/ (at chunk position|in state) .*/s, "").slice(0, 80);
        const where = parser.isEnded ? "after the array" : `in row ${count + 1} of the array`;
        throw new ReportError(`the JSON is not valid ${where}: ${reason}`, { cause });
      }
      if (length >= LONGEST_ROW) throw new ReportError(`row ${count + 1} is longer than 1 MiB`);
    }
    yield encoder.encode(lines);
    lines = "";
  }
  if (!parser.isEnded) throw new ReportError(`the JSON array is cut short after row ${count}`);
}
