import { Refusal } from "./refusal.js";

const tooLarge = (most: number): Refusal =>
  new Refusal(`a request's body may have at most ${most} bytes`, 413);

/** Into one buffer, since a list of tiny chunks would weigh far more than its bytes. */
async function readAll(reader: ReadableStreamDefaultReader<Uint8Array>, most: number): Promise<Uint8Array> {
  let [bytes, length] = [new Uint8Array(0), 0];
  for (;;) {
    const { done, value } = await reader.read().catch(() => {
      throw new Refusal("the body was cut short");
    });
    if (done) return bytes.subarray(0, length);
    if (length + value.length > most) throw tooLarge(most);
    if (length + value.length > bytes.length) {
      const grown = new Uint8Array(Math.min(most, 2 * length + value.length));
      grown.set(bytes);
      bytes = grown;
    }
    bytes.set(value, length);
    length += value.length;
  }
}

/** What is past the limit is left for the host to discard. */
export async function bodyOf({ body, headers }: Request, most: number): Promise<Uint8Array> {
  if (Number(headers.get("content-length")) > most) throw tooLarge(most);
  if (!body) return new Uint8Array(0);
  const reader = body.getReader();
  return readAll(reader, most).finally(() => reader.releaseLock());
}
