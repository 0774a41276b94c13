// Compiled as an ES module and as CommonJS, with no platform's types.
import { ReplyError, Tally } from "tallykv";
import { Analytics } from "tallykv/analytics";
import { Tally as LiteTally } from "tallykv/lite";
import { indexedDbStorage, open } from "tallykv/web";

export async function use(): Promise<unknown[]> {
  const db = new Tally({ maxmemory: 2 ** 20 });
  const added: number = db.sadd("visitors", "ann", 42);
  const top: [string, number][] = db.zrevrange("views", 0, 9, "WITHSCORES");
  const bytes: Uint8Array | null = db.bytes.get("active");
  // @ts-expect-error: the key may be missing
  const text: string = db.get("key");
  const uniques: number = await new Analytics({ store: db }).uniques();
  const saved: { db: Tally; save(): Promise<void> } = await open(indexedDbStorage("name"), { maxmemory: 0 });
  const code: string = new ReplyError("ERR text").code;
  const lite = new LiteTally();
  const members: string[] | ReplyError = lite.multi().incr("n").smembers("visitors").exec()[1];
  // @ts-expect-error: tallykv/lite has no streams
  lite.xlen("log");
  return [members, added, top, bytes, text, uniques, saved, code];
}
