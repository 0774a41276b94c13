// QUIT and RESET work whatever state a connection is in.
import { once } from "node:events";
import { Redis } from "ioredis";
import { describe, expect, onTestFinished, test } from "vitest";
import { started } from "./support.js";

const SUBSCRIBED = "*3|$9|subscribe|$4|news|:1|";

describe("while subscribed", () => {
  test("QUIT answers and closes the connection", async () => {
    const client = await (await started()).client();
    client.send("SUBSCRIBE news", "QUIT");
    expect(await client.read("+OK|")).toBe(`${SUBSCRIBED}+OK|`);
    expect(await client.rest()).toBe("");
  });

  test("RESET ends the subscription", async () => {
    const client = await (await started()).client();
    expect(await client.ask("SUBSCRIBE news", "RESET", "PUBLISH news hi")).toBe(`${SUBSCRIBED}+RESET|:0|`);
  });

  test("ioredis quits over RESP2", async () => {
    const { server, client } = await started();
    const subscriber = new Redis({ host: "127.0.0.1", port: server.port, protocol: 2 });
    onTestFinished(() => subscriber.disconnect());
    await subscriber.subscribe("news");
    expect(await (await client()).ask("CLIENT LIST TYPE pubsub")).toContain("resp=2");
    const ended = once(subscriber, "end");
    expect(await subscriber.quit()).toBe("OK");
    await ended;
  });
});

describe("inside MULTI", () => {
  test("QUIT is not queued", async () => {
    const { db, client: connect } = await started();
    const client = await connect();
    client.send("MULTI", "INCR n", "QUIT", "EXEC");
    expect(await client.rest()).toBe("+OK|+QUEUED|+OK|");
    expect(db.exists("n")).toBe(0);
  });

  test("RESET is not queued, and drops the transaction", async () => {
    const client = await (await started()).client();
    expect(await client.ask("MULTI", "INCR n", "RESET", "EXEC", "EXISTS n")).toBe(
      "+OK|+QUEUED|+RESET|-ERR EXEC without MULTI|:0|",
    );
  });
});
