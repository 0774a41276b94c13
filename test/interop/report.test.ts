import { Redis } from "ioredis";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { tallykv } from "../report/run-cli.js";
import { startCluster } from "../support/real-cluster.js";
import { startServer } from "../support/real-server.js";

async function startSingle(options) {
  const { port, stop } = await startServer(options);
  return { ports: [port], stop };
}

/** A structure's bytes depend a little on the order in which it was filled. */
function figuresOf({ stdout }) {
  const { countings, dictionaryBytes: _, ...figures } = JSON.parse(stdout);
  return { ...figures, counts: countings.map(({ users }) => users) };
}

describe.each([
  ["one server", startSingle],
  ["a cluster", startCluster],
])("report --redis on %s", (_, start) => {
  let servers: Awaited<ReturnType<typeof startSingle>>;
  let nodes: Redis[];
  const keyCounts = () => Promise.all(nodes.map((node) => node.dbsize()));
  const report = (args, options) =>
    tallykv(["report", "--json", "--redis", `redis://127.0.0.1:${servers.ports[0]}`, ...args], options);

  beforeAll(async () => {
    servers = await start();
    nodes = servers.ports.map((port) => new Redis(port, "127.0.0.1"));
  });
  afterAll(async () => {
    for (const node of nodes) node.disconnect();
    await servers.stop();
  });

  it("gives the embedded figures, refuses a second run, and takes another namespace", async () => {
    const expected = figuresOf(await tallykv(["report", "--json", "--sample"]));
    expect(figuresOf(await report(["--sample"]))).toEqual(expected);
    const counts = await keyCounts();
    expect(Math.min(...counts)).toBeGreaterThan(0);

    const again = await report(["--sample"]);
    expect(again).toMatchObject({
      status: 1,
      stdout: "",
      stderr: expect.stringContaining("already holds events"),
    });
    expect(await keyCounts()).toEqual(counts);
    expect(figuresOf(await report(["--sample", "--namespace", "other"]))).toEqual(expected);
  });

  it("removes what a failed run wrote, and nothing else", async () => {
    const input = `user,time\n${"ann,31/01/2024\n".repeat(100_000)}bob,01/02/2024\n`;
    await report(["-", "--namespace", "o:neighbour"], { input: "user,time\nann,20240101\n" });
    const counts = await keyCounts();
    const args = ["-", "--namespace", "o*"];
    expect(await report(args, { input })).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("--date-order"),
    });
    expect(await keyCounts()).toEqual(counts);
    expect(figuresOf(await report([...args, "--date-order", "dmy"], { input })).events).toBe(100_001);
  });
});

it("names a wrong password or a stopped server, and never prints the password", async () => {
  const { port, stop } = await startServer({ args: ["--requirepass", "right-one"] });
  const report = (password) =>
    tallykv(["report", "-", "--redis", `redis://:${password}@127.0.0.1:${port}`], {
      input: "user,day\na,20240101\n",
    });
  const [wrong, right] = [await report("wrong-one"), await report("right-one")];
  await stop();
  const stopped = await report("right-one");

  expect(right.status).toBe(0);
  expect(wrong).toMatchObject({ status: 1, stderr: expect.stringContaining("WRONGPASS") });
  expect(stopped).toMatchObject({ status: 1, stderr: expect.stringContaining("ECONNREFUSED") });
  expect(wrong.stderr + stopped.stderr).not.toContain("-one");
});
