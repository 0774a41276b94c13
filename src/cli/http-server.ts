// Puts a function from a `Request` to a `Response` on a port.

import { once } from "node:events";
import { createServer, type IncomingMessage, type Server } from "node:http";
import { getRequestListener, RequestError } from "@hono/node-server";
import { connections } from "../http/password.js";

/** `target` is the path and query as they were sent. */
export type Handler = (request: Request, target: string) => Promise<Response>;

const failure = (status: number, error: string): Response => Response.json({ error }, { status });

function responseTo(thrown: unknown): Response {
  if (thrown instanceof RequestError) return failure(400, "The request cannot be read");
  process.emitWarning(thrown as Error);
  return failure(500, "The server failed to answer");
}

/** `flag` is the one that chooses the port. `refusalOf` sees each request first, and may say why it is forbidden. */
export async function listenForHttp(
  handle: Handler,
  address: string,
  port: number,
  flag: string,
  refusalOf?: (incoming: IncomingMessage) => string | undefined,
): Promise<Server> {
  const listener = getRequestListener(
    (request, { incoming }) => {
      // Only a proxy is sent a whole URL, and the standard `Request` has no TRACE.
      if (!incoming.url?.startsWith("/") || incoming.method === "TRACE")
        throw new RequestError("not for this server");
      // A connection that has signed in need not queue behind wrong guesses.
      connections.set(request, incoming.socket);
      return handle(request, incoming.url);
    },
    {
      errorHandler: responseTo,
      // This stands in for the Host header, which HTTP/1.0 may leave out.
      hostname: "localhost",
      overrideGlobalObjects: false,
      // The library would close the connection half a second after a refusal. A client that is still sending would then
      // see a broken connection in place of the refusal, and try again. So the rest of the body is read and dropped below.
      autoCleanupIncoming: false,
    },
  );
  const server = createServer(async (incoming, outgoing) => {
    const refusal = refusalOf?.(incoming);
    if (refusal) outgoing.writeHead(403, { "content-type": "text/plain;charset=UTF-8" }).end(`${refusal}\n`);
    else await listener(incoming, outgoing);
    incoming.removeAllListeners("data").resume();
  });
  await once(server.listen(port, address), "listening").catch((cause: NodeJS.ErrnoException) => {
    if (cause.code !== "EADDRINUSE") throw cause;
    throw new Error(`port ${port} on ${address} is already in use: choose another with ${flag}`, { cause });
  });
  // Such as running out of file descriptors, which must cost only the connection that was refused.
  return server.on("error", (cause) => process.emitWarning(cause));
}
