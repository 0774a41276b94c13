import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { afterAll, beforeAll } from "vitest";

const TYPES = { ".html": "text/html", ".js": "text/javascript" };

/** Serves a folder during a file's tests, and gives a function from path to URL. `?csp=` sets that header. */
export function useSite(folder) {
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://127.0.0.1");
    const body = await readFile(join(folder, pathname)).catch(() => undefined);
    if (searchParams.has("csp")) response.setHeader("content-security-policy", searchParams.get("csp"));
    response
      .writeHead(body ? 200 : 404, { "content-type": TYPES[extname(pathname)] ?? "text/plain" })
      .end(body);
  });
  beforeAll(() => once(server.listen(0, "127.0.0.1"), "listening"));
  afterAll(() => server.close().closeAllConnections());
  return (path) => `http://127.0.0.1:${server.address().port}/${path}`;
}
