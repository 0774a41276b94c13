// The pace of guesses at REST's token and at the dashboard's password.
import { Agent, request as httpRequest } from "node:http";
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { Analytics } from "../../src/analytics/index.js";
import { listenForHttp } from "../../src/cli/http-server.js";
import { dashboardHandler, restHandler } from "../../src/http/index.js";
import { Tally } from "../../src/index.js";

const SECRET = "secret";
const REST = {
  name: "REST",
  create: () => restHandler(new Tally(), { token: SECRET }),
  authorization: (secret) => `Bearer ${secret}`,
  passIn: ({ headers }) => ({ "upstash-sync-token": headers.get("upstash-sync-token") }),
};
const DASHBOARD = {
  name: "the dashboard",
  create: () => dashboardHandler(new Analytics(), { password: SECRET }),
  authorization: (secret) => `Basic ${btoa(`ann:${secret}`)}`,
  passIn: ({ headers }) => ({ cookie: `other=1; ${headers.get("set-cookie").split(";")[0]}` }),
};

describe.each([REST, DASHBOARD])("$name", ({ create, authorization, passIn }) => {
  let handle = create();
  beforeEach(() => {
    vi.useFakeTimers({ toFake: ["setTimeout", "performance"] });
    handle = create();
  });
  afterEach(() => vi.useRealTimers());

  const send = (secret, headers = {}) =>
    handle(
      new Request("http://127.0.0.1/ping", { headers: { authorization: authorization(secret), ...headers } }),
    );

  async function timed(...request) {
    const start = performance.now();
    const { status } = await send(...request);
    return [status, performance.now() - start];
  }

  const guesses = (count) => Array.from({ length: count }, (_, at) => timed(`wrong${at}`));

  async function settled(answers) {
    await vi.advanceTimersByTimeAsync(0);
    await vi.runAllTimersAsync();
    return Promise.all(answers);
  }

  test("judges ten parallel guesses at once, then five a second, and holds no more than fifty", async () => {
    const flood = guesses(500);
    expect(vi.getTimerCount()).toBe(50);
    expect(await settled(flood)).toEqual([
      ...Array(10).fill([401, 0]),
      ...Array.from({ length: 50 }, (_, at) => [401, 200 * (at + 1)]),
      ...Array(440).fill([429, 0]),
    ]);
  });

  test("answers the right guess no sooner than a wrong one", async () => {
    const answers = await settled([...guesses(20), timed(SECRET), ...guesses(100), timed(SECRET)]);
    expect([answers[20], answers[21], answers.at(-1)]).toEqual([
      [200, 2200],
      [401, 2200],
      [429, 0],
    ]);
  });

  test("serves a client that has signed in at once during a flood, but only with the secret", async () => {
    const pass = passIn(await send(SECRET));
    const [[name, value]] = Object.entries(pass);
    guesses(500);
    const answers = [
      timed(SECRET, pass),
      timed("wrong", pass),
      timed("", pass),
      timed(SECRET, { [name]: `${value}x` }),
    ];
    expect(await settled(answers)).toEqual([
      [200, 0],
      [429, 0],
      [401, 0],
      [429, 0],
    ]);
  });

  test("gives no pass to a stranger", async () => {
    const { headers } = await send("wrong");
    expect([headers.get("set-cookie"), headers.get("upstash-sync-token")]).toEqual([null, null]);
  });

  test("recovers after a flood whose timers never fire, and is not slowed by the right secret", async () => {
    guesses(500);
    vi.clearAllTimers();
    vi.advanceTimersByTime(10_200);
    expect(await settled(Array.from({ length: 100 }, () => timed(SECRET)))).toEqual(
      Array(100).fill([200, 0]),
    );
  });
});

test("a connection that has signed in skips the queue, until it carries a wrong guess", async () => {
  const handle = REST.create();
  const server = await listenForHttp(handle, "127.0.0.1", 0, "--port");
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  onTestFinished(() => {
    vi.useRealTimers();
    server.close().closeAllConnections();
  });
  const statusOf = (secret) =>
    new Promise((resolve) => {
      const options = { agent, headers: { authorization: `Bearer ${secret}` } };
      httpRequest(`http://127.0.0.1:${server.address().port}/ping`, options, (response) =>
        response.resume().on("end", () => resolve(response.statusCode)),
      ).end();
    });
  expect(await statusOf(SECRET)).toBe(200);
  vi.useFakeTimers({ toFake: ["setTimeout", "performance"] });
  for (let count = 0; count < 100; count++) handle(new Request("http://127.0.0.1/ping?_token=wrong"));
  expect([await statusOf(SECRET), await statusOf("wrong"), await statusOf(SECRET)]).toEqual([200, 429, 429]);
});
