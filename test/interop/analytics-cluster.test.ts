import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { Analytics } from "../../src/analytics/index.js";
import { clientPort } from "../../src/analytics/store/clients/index.js";
import { generatedEvents, NOW } from "../analytics/generated.js";
import { Model } from "../analytics/model.js";
import { startCluster, until } from "../support/real-cluster.js";
import { CLIENTS } from "../support/redis-clients.js";

const now = () => NOW;
let cluster: Awaited<ReturnType<typeof startCluster>>;

/** Resolves once the cluster has given one of these errors again. */
async function nextRefusal(...codes) {
  const count = async () => (await Promise.all(codes.map((code) => cluster.refusals(code)))).join();
  const before = await count();
  await until(`a node answers ${codes.join(" or ")}`, async () => (await count()) !== before);
}

/** Records and asks before, during and after a disturbance. Every answer must be exact. */
async function expectExactThrough(store, namespace, disturb) {
  const site = new Analytics({ store, namespace, shards: 2, now });
  const events = [];
  async function round() {
    const batch = generatedEvents(20, events.length);
    await site.trackAll(batch);
    for (const event of batch) events.push(event);
    const answers = await Promise.all([site.uniques(), site.top(), site.series({ by: "month" })]);
    const model = new Model(events, { now });
    expect(answers).toEqual([model.uniques({}), model.top({}), model.series({ by: "month" })]);
  }

  await round();
  let isOver = false;
  async function keepGoing() {
    while (!isOver) await round();
  }
  const disturbed = disturb().finally(() => {
    isOver = true;
  });
  await Promise.all([disturbed, keepGoing()]);
  await round();
}

/** Leaves a key's slot with no owner until `meanwhile` is done. */
async function withSlotDown(key, meanwhile) {
  const { slot, primary } = await cluster.locate(key);
  await primary.call("cluster", "delslots", slot);
  try {
    await meanwhile();
  } finally {
    await primary.call("cluster", "addslots", slot);
    await cluster.settled();
  }
}

async function connectionTo(store, { port }) {
  if (store.nodes) {
    const node = store.nodes("master").find(({ options }) => options.port === port);
    return (...words) => node.call(...words);
  }
  const node = await store.nodeClient(store.masters.find((master) => master.port === port));
  return (...words) => node.sendCommand(words);
}

describe.each(Object.keys(CLIENTS))("%s", (client) => {
  const connect = () => CLIENTS[client].cluster(cluster.ports[0]);
  const keyOfShard = (namespace, shard) => `{${namespace}:${shard}}`;

  // Each has its own cluster, since Redis makes a second failover of the same nodes wait.
  beforeAll(async () => {
    cluster = await startCluster({ replicas: 1 });
    return cluster.stop;
  });

  test("counts stay exact while slots move", async () => {
    const namespace = "resharding";
    await expectExactThrough(await connect(), namespace, async () => {
      await cluster.moveSlot(keyOfShard(namespace, 0), () => nextRefusal("TRYAGAIN", "ASK"));
      await cluster.moveSlot(keyOfShard(namespace, 1), () => nextRefusal("TRYAGAIN", "ASK"));
    });
  });

  test("counts stay exact through a failover", async () => {
    const namespace = "failover";
    await expectExactThrough(await connect(), namespace, () => cluster.failOver(keyOfShard(namespace, 0)));
  });

  test("counts stay exact while the cluster is down", async () => {
    const namespace = "down";
    await expectExactThrough(await connect(), namespace, () =>
      withSlotDown(keyOfShard(namespace, 0), () => nextRefusal("CLUSTERDOWN")),
    );
  });

  test("waits for keys that are split between two nodes", async () => {
    const port = clientPort(await connect());
    const keys = ["{split}a", "{split}b"];
    const increments = keys.map((key) => ["incr", key]);
    await port.run(keys[0], increments);
    const outcomes = [];
    for (const send of [() => port.run(keys[0], increments), () => port.readBytes(keys)]) {
      await cluster.moveSlot(keys[0], async () => {
        outcomes.push(send());
        await nextRefusal("TRYAGAIN", "ASK");
      });
      await outcomes.at(-1);
    }
    expect(await Promise.all(outcomes)).toEqual([
      [2, 2],
      [Buffer.from("2"), Buffer.from("2")],
    ]);
  });

  test("gives up with Redis's error after 30 seconds", async () => {
    const port = clientPort(await connect());
    const key = "bound";
    await port.run(key, [["set", key, 0]]);
    const clock = vi.spyOn(performance, "now").mockReturnValue(0);
    onTestFinished(() => clock.mockRestore());
    await withSlotDown(key, async () => {
      const outcome = port.run(key, [["incr", key]]).catch((error) => error);
      for (const time of [0, 0, 29_999, 29_999]) {
        clock.mockReturnValue(time);
        await nextRefusal("CLUSTERDOWN");
      }
      clock.mockReturnValue(30_000);
      expect((await outcome).message).toMatch(/^CLUSTERDOWN /);
    });
    expect(await port.run(key, [["get", key]])).toEqual(["0"]);
  });

  test("does not resend a transaction whose reply was lost", async () => {
    const store = await connect();
    const port = clientPort(store);
    const key = "lost";
    await port.run(key, [["set", key, 0]]);
    const { primary } = await cluster.locate(key);
    const send = await connectionTo(store, primary);
    const id = await send("client", "id");
    send("client", "reply", "off").catch(() => {});

    const outcome = port.run(key, [["incr", key]]).catch((error) => error);
    await until("the transaction has run", async () => (await primary.call("get", key)) === "1");
    await primary.call("client", "kill", "id", id);
    expect(await outcome).toBeInstanceOf(Error);
    expect(await port.run(key, [["get", key]])).toEqual(["1"]);
  });

  // These wait for a crashed primary to come back, whatever command they are given.
  if (client === "node-redis 4" || client === "node-redis 5") return;

  // This comes last, since it leaves a primary with no replica.
  test("after a primary crashes, each event that was accepted counts once", async () => {
    const { primary } = await cluster.locate(keyOfShard("crash", 0));
    const site = new Analytics({ store: await connect(), namespace: "crash", now });
    await site.track({ user: "ann", item: "hat" });
    // Replication is asynchronous, so a crash may lose the latest writes.
    await primary.call("set", keyOfShard("crash", 0), "latest");
    expect(await primary.call("wait", 1, 30_000)).toBe(1);
    await cluster.onAll("config", "set", "cluster-node-timeout", 1500);
    await cluster.kill(primary);

    const isAccepted = () =>
      site.track({ user: "bo", item: "hat" }).then(
        () => true,
        () => false,
      );
    await until("an event is accepted", isAccepted);
    expect(await site.uniques()).toBe(2);
    expect(await site.top()).toEqual([{ item: "hat", count: 2 }]);
  });
});
