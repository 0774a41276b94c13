import { spawn } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { Analytics } from "../../src/analytics/index.js";
import { eventually, served } from "../replication/support.js";

const EXAMPLE = fileURLToPath(new URL("../../examples/stream-consumer/consumer.js", import.meta.url));

test("the example records a stream, takes over from a dead consumer, and counts a redelivery once", async () => {
  const { db, port } = await served();
  const site = new Analytics({ store: db });
  const time = Date.now();
  const add = (event) => db.xadd("events", `${time}-*`, event);
  db.xgroup("CREATE", "events", "analytics", 0, "MKSTREAM");
  // A consumer took two events, and died when it had recorded the first.
  const first = { user: "ann", item: "hat", event: "view" };
  const eventId = add(first);
  add({ user: "bo", item: "scarf", event: "view" });
  db.xreadgroup("GROUP", "analytics", "dead", "STREAMS", "events", ">");
  await site.track({ ...first, time, eventId });
  add({ user: "cy", event: "view" });
  const refused = db.xadd("events", "9000000000000000-0", { user: "dee" });

  const child = spawn(process.execPath, [EXAMPLE, String(port), "heir", "300"]);
  onTestFinished(() => child.kill("SIGKILL"));
  let errors = "";
  child.stderr.on("data", (text) => (errors += text));
  await eventually(() =>
    expect(db.xinfo("GROUPS", "events"), errors).toMatchObject([{ pending: 0, lag: 0 }]),
  );
  await eventually(() => expect(errors).toContain(`Left out ${refused}`));

  expect(await site.uniques()).toBe(3);
  expect(await site.series()).toMatchObject([{ events: 3 }]);
  expect(await site.top()).toEqual([
    { item: "scarf", count: 1 },
    { item: "hat", count: 1 },
  ]);
});
