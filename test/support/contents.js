// Everything that a store holds, in one form for tallykv and for real servers, so that two can be compared.
import { Redis } from "ioredis";

const text = (bytes) => Buffer.from(bytes).toString("latin1");
const score = (value) => (typeof value === "number" ? value : Number(text(value).replace("inf", "Infinity")));
const pairs = (reply) =>
  reply.flat().flatMap((item, index, all) => (index % 2 ? [] : [[item, all[index + 1]]]));
/** Past 2^53, ioredis and tallykv round an integer differently. */
const rounded = (time) => (Number.isSafeInteger(time) ? time : Number(time.toPrecision(12)));

async function hashAt(call, key) {
  const fields = pairs(await call("HGETALL", key));
  const deadlines = await call(
    "HPEXPIRETIME",
    key,
    "FIELDS",
    fields.length,
    ...fields.map(([field]) => field),
  );
  return fields.map(([field, value], index) => [text(field), text(value), deadlines[index]]).sort();
}

const plain = (reply) =>
  Array.isArray(reply) ? reply.map(plain) : reply instanceof Uint8Array ? text(reply) : reply;
const named = (reply) => Object.fromEntries(pairsIn(reply));
/** tallykv gives a map as pairs, and RESP2 gives it flat. */
const pairsIn = (reply) =>
  Array.isArray(reply[0]) ? reply : reply.flatMap((name, at) => (at % 2 ? [] : [[name, reply[at + 1]]]));

/** Redis tells its replicas nothing of a consumer's rereading or of an idle consumer, so only `isWhole` has those. */
async function streamAt(call, key, isWhole) {
  const info = named(plain(await call("XINFO", "STREAM", key, "FULL", "COUNT", 0)));
  if (isWhole) return info;
  const groups = info.groups
    .map(named)
    .map((group) => [group.name, group["last-delivered-id"], group.pending.map((row) => row.slice(0, 2))]);
  return [info.entries, info["last-generated-id"], info["max-deleted-entry-id"], groups];
}

/** A probabilistic type's saved fields, less the payload's version and checksum. */
const payloadAt = async (call, key) => text(await call("DUMP", key)).slice(0, -10);

const READERS = {
  string: async (call, key) => text(await call("GET", key)),
  list: async (call, key) => (await call("LRANGE", key, 0, -1)).map(text),
  set: async (call, key) => (await call("SMEMBERS", key)).map(text).sort(),
  zset: async (call, key) =>
    pairs(await call("ZRANGE", key, 0, -1, "WITHSCORES")).map(([member, value]) => [
      text(member),
      score(value) + 0,
    ]),
  hash: hashAt,
  stream: streamAt,
};

async function read(call, isWhole) {
  const contents = {};
  for (let database = 0; database < 16; database++) {
    await call("SELECT", database);
    for (const key of await call("KEYS", "*")) {
      const reply = await call("TYPE", key);
      const type = typeof reply === "string" ? reply : text(reply);
      const deadline = rounded(Number(await call("PEXPIRETIME", key)));
      contents[`${database}/${text(key)}`] = {
        type,
        deadline,
        value: await (READERS[type] ?? payloadAt)(call, key, isWhole),
      };
    }
  }
  return contents;
}

/** An ioredis client that fails instead of reconnecting. */
export const clientAt = (port, options) =>
  new Redis({ port, host: "127.0.0.1", protocol: 2, retryStrategy: null, ...options });

/** `store` is a Tally, or a server with a `port`. */
export async function contentsOf(store, isWhole = false) {
  if (!("port" in store)) {
    const { bytes } = store.session();
    return read((...args) => bytes.call(...args), isWhole);
  }
  const client = clientAt(store.port);
  try {
    return await read((...args) => client.callBuffer(...args), isWhole);
  } finally {
    client.disconnect();
  }
}
