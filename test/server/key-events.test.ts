import { expect, test } from "vitest";
import { engineOf } from "../../src/client/internals.js";
import { TrackingTable } from "../../src/connection/tracking-table.js";
import { Tally } from "../../src/index.js";
import { hubOf } from "../../src/node/server/node-hub.js";
import { started, until } from "./support.js";

/** Gives a function that takes what has been published since, as "event key". */
async function listening({ db, client }, classes) {
  db.config("SET", "notify-keyspace-events", classes);
  const listener = await client();
  await listener.ask("PSUBSCRIBE __keyevent@*");
  return async () =>
    [...(await listener.ask()).matchAll(/__:(\w+)\|\$\d+\|([^|]*)/g)].map(
      ([, event, key]) => `${event} ${key}`,
    );
}

async function tracking({ client }, options, ...reads) {
  const reader = await client();
  await reader.ask("HELLO 3", `CLIENT TRACKING ON ${options}`, ...reads);
  return reader;
}

const invalidation = (key) => `>2|$10|invalidate|*1|$${key.length}|${key}|`;
const EVERYTHING = ">2|$10|invalidate|_|";

test("keys and fields that expire untouched are published and invalidated", async () => {
  let time = 1000;
  const server = await started({}, new Tally({ now: () => time }));
  const { db, field } = server;
  const fields = Array.from({ length: 300 }, (_, at) => `f${at}`);
  db.set("key", 1, "PX", 10);
  db.hset("hash", Object.fromEntries(fields.map((name) => [name, 1])));
  db.hpexpire("hash", 10, "FIELDS", 300, fields);
  const heard = await listening(server, "EA");
  const reader = await tracking(server, "NOLOOP", "GET key");
  time += 20;
  await until(() => field("expired_keys") === "1");
  expect(await heard()).toEqual(["expired key", "hexpired hash", "del hash"]);
  expect(await reader.ask()).toBe(invalidation("key"));
});

test("a write that memory refuses tells nobody, and one that evicts tells once", async () => {
  const server = await started({}, new Tally({ maxmemory: 200_000 }));
  const { db } = server;
  db.set("old", "x".repeat(120_000));
  const heard = await listening(server, "EAn");
  const reader = await tracking(server, "", "EXISTS old small");
  const write = () => db.mset("small", 1, "large", "y".repeat(120_000));
  expect(write).toThrow(/^OOM/);
  expect([await heard(), await reader.ask()]).toEqual([[], ""]);

  db.config("SET", "maxmemory-policy", "allkeys-lrm");
  write();
  expect(await heard()).toEqual(["evicted old", "new small", "set small", "new large", "set large"]);
  expect(await reader.ask()).toBe(invalidation("old") + invalidation("small"));
});

test("a replica invalidates everything at a full sync, and then tells of each write", async () => {
  const [primary, replica] = [await started(), await started()];
  primary.db.set("loaded", 1);
  const heard = await listening(replica, "EAn");
  const reader = await tracking(replica, "");
  await (await replica.client()).ask(`REPLICAOF 127.0.0.1 ${primary.server.port}`);
  await until(() => replica.db.exists("loaded"));
  expect(await reader.ask("GET loaded")).toBe(`${EVERYTHING}$1|1|`);
  primary.db.del("loaded");
  await until(() => !replica.db.exists("loaded"));
  expect([await heard(), await reader.ask()]).toEqual([["del loaded"], invalidation("loaded")]);
});

test("a key's bytes reach the subscriber as they are, and a miss trips no WATCH", async () => {
  const server = await started();
  const heard = await listening(server, "E$m");
  const watcher = await server.client();
  expect(await watcher.ask("WATCH k", "GET k", "MULTI", "EXEC")).toBe("+OK|$-1|+OK|*0|");
  server.db.set(Uint8Array.of(0xff, 0), 1);
  server.db.set("é", 1);
  expect(await heard()).toEqual(["keymiss k", "set \xff\0", "set \xc3\xa9"]);
});

test("SWAPDB and FLUSHALL each invalidate everything once", async () => {
  const server = await started();
  const reader = await tracking(server, "");
  expect(await reader.ask("SWAPDB 0 1", "FLUSHALL")).toBe(`+OK|${EVERYTHING}`.repeat(2));
});

test("a full table invalidates its oldest keys, after the reply", async () => {
  const server = await started();
  server.db.config("SET", "tracking-table-max-keys", 2);
  const reader = await tracking(server, "", "GET a", "GET b");
  expect(await reader.ask("GET c")).toBe(`_|${invalidation("a")}`);
  expect(server.field("tracking_total_keys")).toBe("2");
});

test("the table is bounded in bytes too", () => {
  const table = new TrackingTable(new Set([1]));
  const long = "k".repeat(2 ** 20);
  for (let at = 0; at < 260; at++) {
    table.add(long.slice(at), 1);
    table.trim((key) => table.take(key));
  }
  expect(table.size).toBeGreaterThan(245);
  expect(table.size).toBeLessThan(257);
});

test("a program's long run of writes is broadcast whole, in pieces", async () => {
  const server = await started();
  const reader = await tracking(server, "BCAST PREFIX k");
  for (let at = 0; at < 5000; at++) server.db.mset(`k${at}`, 1, "other", 1);
  const text = await reader.read("|k4999|");
  expect(text.match(/\|k\d+/g)).toHaveLength(5000);
  expect(text.match(/invalidate/g).length).toBeGreaterThan(1);
  expect(text).not.toContain("other");
});

test("NOLOOP still broadcasts a key that someone else also wrote", async () => {
  const server = await started();
  const waiter = await server.blocked("BLPOP k 0");
  const reader = await tracking(server, "BCAST NOLOOP");
  reader.send("RPUSH k 1", "RPUSH k 2");
  expect(await reader.read("|k|")).toBe(`:1|:1|${invalidation("k")}`);
  expect(await waiter.ask()).toContain("|1|");
});

test("what is past a limit or left out is refused, and changes nothing", async () => {
  const { db, client, field } = await started();
  const prefixes = Array.from({ length: 1001 }, (_, at) => `PREFIX ${at}:`).join(" ");
  expect(await (await client()).ask(`CLIENT TRACKING ON BCAST ${prefixes}`)).toContain(
    "at most 1000 prefixes",
  );
  expect(field("tracking_clients")).toBe("0");
  expect(() => db.config("SET", "notify-keyspace-events", "Sh")).toThrow("does not have the subkey channels");
  expect(() => db.config("SET", "notify-keyspace-events", "KE?")).toThrow("Invalid event class character");
  db.config("SET", "notify-keyspace-events", "nEA");
  expect(db.config("GET", "notify*")).toEqual({ "notify-keyspace-events": "AnE" });
});

test("nothing listens to the engine once everything is off again", async () => {
  const server = await started();
  const { db, field } = server;
  const { observers } = engineOf(db).databases[0];
  db.config("SET", "notify-keyspace-events", "KA", "maxmemory-policy", "allkeys-lrm");
  const readers = [await tracking(server, "", "GET a"), await tracking(server, "BCAST")];
  expect(await readers[1].ask("CLIENT INFO")).toMatch(/flags=tB .* redir=0/);
  db.config("SET", "notify-keyspace-events", "", "maxmemory-policy", "allkeys-lru");
  await readers[0].ask("RESET");
  expect(observers.isActive).toBe(true);
  readers[1].socket.destroy();
  await until(() => !observers.isActive);
  expect([field("tracking_total_keys"), field("tracking_total_prefixes")]).toEqual(["0", "0"]);
});

test("a connection that has been answered QUIT is gone, though its transport is still open", async () => {
  const server = await started();
  const sent = [];
  const transport = {
    writable: true,
    writableLength: 0,
    destroyed: false,
    write: (bytes) => sent.push(Buffer.from(bytes).toString()),
    end() {},
    destroy() {},
    isPaused: () => false,
  };
  const wire = hubOf(engineOf(server.db)).connect(transport, {}, { address: "quitter", localAddress: "" });
  wire.receive(Buffer.from("SUBSCRIBE __redis__:invalidate\r\n"));
  const reader = await tracking(server, "REDIRECT 1", "GET k");
  wire.receive(Buffer.from("QUIT\r\n"));
  server.db.set("k", "before the reply");
  await until(() => sent.join("").endsWith("+OK\r\n"));

  expect(await reader.ask()).toBe(">2|$21|tracking-redir-broken|:1|");
  expect(await reader.ask("CLIENT TRACKINGINFO")).toContain("broken_redirect");
  expect(await reader.ask("CLIENT TRACKING ON REDIRECT 1")).toBe(
    "-ERR The client ID you want redirect to does not exist|",
  );
  expect(await reader.ask("CLIENT LIST")).not.toContain("quitter");
  expect(server.field("connected_clients")).toBe("1");
});
