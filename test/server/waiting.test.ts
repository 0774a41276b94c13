import { describe, expect, test } from "vitest";
import { started, until } from "./support.js";

describe("blocking commands", () => {
  test("serve clients in turn, before the host program's next command", async () => {
    const { db, blocked } = await started();
    const first = await blocked("BLPOP q 0", "PING");
    const second = await blocked("BLPOP other q q 0");
    expect(db.rpush("q", "a", "b", "c")).toBe(3);
    expect(db.lrange("q", 0, -1)).toEqual(["c"]);
    expect(await first.ask()).toBe("*2|$1|q|$1|a|+PONG|");
    expect(await second.ask()).toBe("*2|$1|q|$1|b|");
  });

  test("see only the end of a transaction", async () => {
    const { db, client, blocked, field } = await started();
    const waiter = await blocked("BZPOPMIN z 0");
    db.multi().zadd("z", 1, "gone").del("z").set("z", "other type").exec();
    expect(field("blocked_clients")).toBe("1");
    await (await client()).ask("MULTI", "DEL z", "ZADD z 2 b", "ZADD z 1 a", "EXEC");
    expect(await waiter.ask()).toBe("*3|$1|z|$1|a|$1|1|");
  });

  test("pass an element along a chain of moves", async () => {
    const { db, blocked } = await started();
    const last = await blocked("BLMPOP 0 1 c LEFT");
    await blocked("BRPOPLPUSH b c 0");
    await blocked("BLMOVE a b LEFT LEFT 0");
    db.lpush("a", "x");
    expect(db.dbsize()).toBe(0);
    expect(await last.ask()).toBe("*2|$1|c|*1|$1|x|");
  });

  test("wake on RENAME and SWAPDB, in their own database only", async () => {
    const { client, blocked, field } = await started();
    const waiter = await blocked("SELECT 1", "BLPOP q 0", "BLPOP r 0");
    const other = await client();
    await other.ask("RPUSH q a b");
    expect(field("blocked_clients")).toBe("1");
    await other.ask("SWAPDB 0 1", "SELECT 1", "RENAME q r");
    expect(await waiter.ask()).toBe("+OK|*2|$1|q|$1|a|*2|$1|r|$1|b|");
  });

  test("time out, and never wait inside MULTI", async () => {
    const one = await (await started()).client();
    expect(await one.ask("BLMOVE a b LEFT LEFT 0.01", "MULTI", "BLPOP q 0", "EXEC")).toBe(
      "*-1|+OK|+QUEUED|*1|*-1|",
    );
  });

  test("wait longer than one timer can, until CLIENT UNBLOCK", async () => {
    const { client, blocked } = await started();
    const waiter = await blocked("BLPOP q 3000000", "BLPOP q 0");
    const other = await client();
    expect(await other.ask("BLPOP x 0.02", "CLIENT UNBLOCK 1 ERROR")).toBe("*-1|:1|");
    expect(await waiter.read("|")).toMatch(/^-UNBLOCKED/);
    expect(await other.ask("CLIENT UNBLOCK 1", "CLIENT UNBLOCK 2")).toBe(":1|:0|");
    expect(await waiter.ask()).toBe("*-1|");
  });

  test("tell a group's reader that its stream has expired, though no command follows", async () => {
    const { db, blocked } = await started();
    db.xgroup("CREATE", "s", "g", "$", "MKSTREAM");
    const waiter = await blocked("XREADGROUP GROUP g ann BLOCK 0 STREAMS s >");
    db.pexpire("s", 20);
    expect(await waiter.read("|")).toMatch(/^-NOGROUP/);
  });

  test("bring a deleted consumer back only for a new entry", async () => {
    const { db, blocked } = await started();
    db.xgroup("CREATE", "s", "g", "$", "MKSTREAM");
    const waiter = await blocked("XREADGROUP GROUP g ann BLOCK 0 STREAMS s >");
    db.xgroup("DELCONSUMER", "s", "g", "ann");
    db.expire("s", 100);
    expect(db.xinfo("CONSUMERS", "s", "g")).toEqual([]);
    db.xadd("s", 1, "f", "v");
    expect(await waiter.ask()).toBe("*1|*2|$1|s|*1|*2|$3|1-0|*2|$1|f|$1|v|");
  });

  test("take nothing for a client that has gone", async () => {
    const { db, blocked, field } = await started();
    (await blocked("BLPOP q 0")).socket.destroy();
    await until(() => field("connected_clients") === "0");
    db.rpush("q", "a");
    expect([db.llen("q"), field("total_blocking_keys")]).toEqual([1, "0"]);
  });
});

describe("publishing", () => {
  test("reaches channels, patterns and shard channels", async () => {
    const { client } = await started();
    const [listener, speaker] = [await client(), await client()];
    await listener.ask("SUBSCRIBE news", "PSUBSCRIBE n*", "SSUBSCRIBE news");
    expect(await speaker.ask("PUBLISH news a", "SPUBLISH news b", "PUBLISH sport c")).toBe(":2|:1|:0|");
    expect(await listener.ask()).toBe(
      "*3|$7|message|$4|news|$1|a|*4|$8|pmessage|$2|n*|$4|news|$1|a|*3|$8|smessage|$4|news|$1|b|",
    );
    expect(await listener.ask("GET k", "PING", "RESET")).toMatch(
      /^-ERR Can't execute 'get'.*\*2\|\$4\|pong\|\$0\|\|\+RESET\|$/,
    );
    expect(await speaker.ask("PUBSUB CHANNELS", "PUBSUB NUMPAT", "PUBSUB SHARDCHANNELS")).toBe("*0|:0|*0|");
  });

  test("sends a client its own message after the reply", async () => {
    const one = await (await started()).client();
    await one.ask("HELLO 3", "SUBSCRIBE c");
    expect(await one.ask("PUBLISH c m")).toBe(":1|>3|$7|message|$1|c|$1|m|");
  });
});

test("INFO counts the keys that are waited for, and those whose deletion ends a wait", async () => {
  const { db, blocked, field } = await started();
  const counts = () => [field("total_blocking_keys"), field("total_blocking_keys_on_nokey")];
  db.xgroup("CREATE", "x", "g", "$", "MKSTREAM");
  await blocked("BLPOP a b 0");
  await blocked("BLPOP a 0");
  await blocked("XREAD BLOCK 0 STREAMS x y $ $");
  expect(counts()).toEqual(["4", "0"]);
  await blocked("XREADGROUP GROUP g ann BLOCK 0 STREAMS x >");
  await blocked("XREADGROUP GROUP g bob BLOCK 0 STREAMS x >");
  expect(counts()).toEqual(["4", "1"]);
  db.del("x");
  expect(counts()).toEqual(["4", "0"]);
});
