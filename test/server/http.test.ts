// The port behind `tallykv dashboard` and `tallykv serve --http-port`.
import { expect, onTestFinished, test, vi } from "vitest";
import { listenForHttp } from "../../src/cli/http-server.js";
import { rawClient } from "./support.js";

async function listening(handle) {
  const server = await listenForHttp(handle, "127.0.0.1", 0, "--port");
  onTestFinished(() => {
    server.close().closeAllConnections();
  });
  return server.address().port;
}

test("a request reaches the handler whole, and the global classes stay the platform's", async () => {
  const before = [Request, Response];
  const port = await listening(async (request) =>
    Response.json([request.method, new URL(request.url).search, await request.text()], { status: 201 }),
  );
  const response = await fetch(`http://127.0.0.1:${port}/?a=1`, { method: "POST", body: "text" });
  expect([response.status, await response.json()]).toEqual([201, ["POST", "?a=1", "text"]]);
  expect([Request, Response]).toEqual(before);
});

test("HTTP/1.0 needs no Host header", async () => {
  const client = await rawClient(await listening(async () => new Response("here")));
  client.send("GET / HTTP/1.0", "");
  expect(await client.rest()).toMatch(/^HTTP\/1.1 200 .*here$/s);
});

test.each(["OPTIONS *", "GET http://localhost/", "TRACE /"])("%s is refused as unreadable", async (line) => {
  const client = await rawClient(await listening(async () => new Response("here")));
  client.send(`${line} HTTP/1.0`, "");
  expect(await client.rest()).toMatch(/^HTTP\/1.1 400 .*The request cannot be read/s);
});

test("a handler's failure is a warning here, and a plain 500 there", async () => {
  const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  const cause = new Error("a secret");
  const response = await fetch(`http://127.0.0.1:${await listening(() => Promise.reject(cause))}`);
  expect([response.status, await response.json()]).toEqual([500, { error: "The server failed to answer" }]);
  expect(warn).toHaveBeenCalledWith(cause);
});

test.each([
  ["unread", async () => {}],
  ["partly read", ({ body }) => body.getReader().read()],
])("a slow client whose body is refused %s keeps its connection", async (_name, read) => {
  const port = await listening(async (request) => {
    if (request.method === "GET") return new Response(null, { status: 204 });
    await read(request);
    return new Response(null, { status: 413, headers: { "content-length": "0" } });
  });
  const client = await rawClient(port);
  const half = "x".repeat(2 ** 21);
  client.send("POST / HTTP/1.1", "Host: localhost", `Content-Length: ${2 * (half.length + 2)}`, "", half);
  expect(await client.read("||")).toMatch(/^HTTP\/1.1 413/);
  await new Promise((resolve) => setTimeout(resolve, 700));
  client.send(half, "GET / HTTP/1.1", "Host: localhost", "");
  expect(await client.read("||")).toMatch(/^HTTP\/1.1 204/);
});

test("a port that is taken names the flag", async () => {
  const port = await listening(async () => new Response());
  await expect(listenForHttp(fetch, "127.0.0.1", port, "--port")).rejects.toThrow(
    "choose another with --port",
  );
});
