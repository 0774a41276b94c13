import { expect, test } from "vitest";
import { Tally } from "../../src/index.js";

const LETTERS = "abcdefghijklmnopqrstuvwxyz0123456789".repeat(2);

/** Each length, in ASCII and with another character at each place. U+0100 has only zeros in its low byte. */
function* texts() {
  for (let length = 0; length <= 70; length++) {
    const text = LETTERS.slice(0, length);
    yield text;
    for (let at = 0; at < length; at++)
      for (const other of ["\x80", "\u0100"]) yield text.slice(0, at) + other + text.slice(at + 1);
  }
}

test("text of any length keeps its bytes, as a key, a value and a stream's field", () => {
  const db = new Tally();
  for (const text of texts()) {
    const bytes = new TextEncoder().encode(text);
    db.set(text, text);
    const id = db.xadd("stream", "*", "name", text);
    const read = [db.getdel(bytes), db.xrange("stream", id, id)[0][1][1]];
    expect(read).toEqual([text, text]);
  }
});

test.each([2 ** 31 - 1, 2 ** 32 - 1])("a stream counts on from %d entries added", (added) => {
  const db = new Tally();
  db.xadd("stream", "1-0", "name", "value");
  db.xsetid("stream", "1-0", "ENTRIESADDED", added);
  db.xadd("stream", "2-0", "name", "value");
  expect(db.xinfo("STREAM", "stream")).toMatchObject({ "entries-added": added + 1, length: 2 });
});
