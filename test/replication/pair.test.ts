// One tallykv following another.
import { once } from "node:events";
import { connect } from "node:net";
import { describe, expect, test } from "vitest";
import { follow, open } from "../../src/node/index.js";
import { fieldTtls, filled, sample } from "../rdb/sample.js";
import { contentsOf } from "../support/contents.js";
import {
  clientOf,
  eventually,
  faultyLine,
  infoOf,
  newFolder,
  newTally,
  senderTo,
  served,
  writeThroughFaults,
} from "./support.js";

async function pair({ primaryDb = newTally(), replica = newTally() } = {}) {
  const primary = await served(primaryDb);
  const line = await faultyLine(primary);
  const errors = [];
  const link = await follow(replica, { port: line.port, onError: (error) => errors.push(error) });
  const caughtUp = async () => expect(await primary.client.wait(1, 30_000)).toBe(1);
  return { ...primary, line, replica, link, errors, caughtUp };
}

test("a replica's data is replaced, stays live, and is read-only until the link closes", async () => {
  const replica = newTally();
  replica.set("mine", 1);
  const primaryDb = filled(newTally(), [...sample, ...fieldTtls]);
  const { db, link, caughtUp } = await pair({ primaryDb, replica });
  expect(await contentsOf(replica)).toEqual(await contentsOf(db));
  db.incr("n");
  await caughtUp();
  expect(() => replica.incr("n")).toThrow(/^READONLY/);
  link.close();
  expect(replica.incr("n")).toBe(2);
});

test("it converges under random writes and cut connections, by partial resyncs", async () => {
  const { db, client, replica, line, errors, caughtUp } = await pair();
  await client.config("SET", "repl-backlog-size", "64mb");
  const check = async () => {
    await caughtUp();
    expect(await contentsOf(replica)).toEqual(await contentsOf(db));
  };
  await writeThroughFaults({ seed: 11, rounds: 30, send: senderTo(db), line, check });
  const info = await infoOf(client);
  expect(info.sync_full).toBe("1");
  expect(Number(info.sync_partial_ok)).toBeGreaterThan(10);
  expect(new Set(errors.map(({ code }) => code))).toEqual(new Set(["LINK_DOWN"]));
});

test("a replica that missed more than the backlog starts again, and so does its own replica", async () => {
  const { db, client, replica, line, caughtUp } = await pair();
  const last = newTally();
  await follow(last, { port: (await served(replica)).port, onError() {} });
  line.isBlocked = true;
  db.set("long", "x".repeat(2 ** 20));
  await eventually(async () => expect((await infoOf(client)).connected_slaves).toBe("0"));
  line.isBlocked = false;
  await caughtUp();
  expect(await infoOf(client)).toMatchObject({ sync_full: "2", sync_partial_err: "1" });
  db.incr("after");
  await eventually(() => expect([last.strlen("long"), last.get("after")]).toEqual([2 ** 20, "1"]));
});

test("the primary decides when a key expires", async () => {
  let time = 1000;
  const { db, replica, caughtUp } = await pair({
    primaryDb: newTally({ now: () => time }),
    replica: newTally({ now: () => 9000 }),
  });
  db.set("kept", 1, "PXAT", 5000);
  db.set("gone", 1, "PXAT", 5000);
  await caughtUp();
  expect([replica.get("kept"), replica.dbsize()]).toEqual([null, 2]);
  db.persist("kept");
  time = 6000;
  await eventually(() => expect([replica.get("kept"), replica.dbsize()]).toEqual(["1", 1]));
});

test("a durable replica holds the primary's data, and no more, when it is opened again", async () => {
  const dir = newFolder();
  const replica = await open(dir);
  replica.set("mine", 1);
  const { db, client } = await pair({ primaryDb: filled(newTally(), sample), replica });
  db.incr("after");
  expect(await client.call("WAITAOF", 0, 1, 30_000)).toEqual([0, 1]);
  replica.close();
  const reopened = await open(dir);
  expect(await contentsOf(reopened)).toEqual(await contentsOf(db));
  reopened.close();
});

test("the last writes before a primary closes still reach its replica", async () => {
  const { db, replica } = await pair();
  db.set("last", 1);
  db.close();
  await eventually(() => expect(replica.get("last")).toBe("1"));
});

test("a replica that falls silent is dropped, and later the backlog is let go", async () => {
  const { port, client } = await served();
  await client.config("SET", "repl-timeout", 1, "repl-backlog-ttl", 1);
  const socket = connect(port, "127.0.0.1");
  socket.write("PSYNC ? -1\r\n");
  const [, id] = String(await once(socket, "data")).split(" ");
  expect(await infoOf(client)).toMatchObject({ connected_slaves: "1", master_replid: id });
  await once(socket.resume(), "close");
  await eventually(async () => expect((await infoOf(client)).repl_backlog_active).toBe("0"));
  expect((await infoOf(client)).master_replid).not.toBe(id);
});

describe("over a connection", () => {
  test("REPLICAOF follows once the password is right, and NO ONE promotes", async () => {
    const primary = await served(newTally(), { password: "secret" });
    const replica = await served();
    primary.db.set("k", "v");
    const blocked = clientOf(replica)
      .blpop("queue", 0)
      .catch((error) => error.message);
    await eventually(async () => expect(await replica.client.info("clients")).toContain("blocked_clients:1"));

    expect(await replica.client.replicaof("127.0.0.1", primary.port)).toBe("OK");
    expect(await blocked).toMatch(/^UNBLOCKED/);
    await eventually(async () =>
      expect((await infoOf(replica.client)).master_link_error).toContain("NOAUTH"),
    );
    await replica.client.config("SET", "masterauth", "secret");
    expect(await primary.client.wait(1, 30_000)).toBe(1);

    expect(await replica.client.replicaof("127.0.0.1", primary.port)).toMatch(/Already connected/);
    expect(await replica.client.role()).toEqual([
      "slave",
      "127.0.0.1",
      primary.port,
      "connected",
      expect.any(Number),
    ]);
    expect((await primary.client.role())[2]).toEqual([
      ["127.0.0.1", String(replica.port), expect.any(String)],
    ]);
    expect(await infoOf(replica.client)).toMatchObject({ role: "slave", master_link_status: "up" });
    await expect(replica.client.wait(0, 0)).rejects.toThrow("cannot be used with replica");

    await replica.client.replicaof("no", "one");
    expect(await replica.client.append("k", "!")).toBe(2);
    expect((await infoOf(replica.client)).role).toBe("master");
  });

  test("a message reaches a replica's subscribers after the writes that came before it", async () => {
    const { client, replica } = await pair();
    const subscriber = clientOf(await served(replica));
    await subscriber.subscribe("news");
    const heard = new Promise((resolve) =>
      subscriber.on("message", (_, text) => resolve([text, replica.get("k")])),
    );
    await client.multi().set("k", "v").publish("news", "changed").exec();
    expect(await heard).toEqual(["changed", "v"]);
  });

  test("WAIT and WAITAOF give what they have when the time is up, and at once inside MULTI", async () => {
    const primaryDb = await open(newFolder());
    const { client } = await pair({ primaryDb });
    await client.set("k", 1);
    expect(await client.wait(1, 0)).toBe(1);
    expect(await client.wait(2, 20)).toBe(1);
    expect(await client.call("WAITAOF", 1, 1, 20)).toEqual([1, 0]);
    expect(await client.multi().wait(2, 0).exec()).toEqual([[null, 1]]);
    primaryDb.close();
  });
});
