import { encoder } from "../../bytes.js";
import type { Hub } from "../../connection/hub.js";
import type { Engine } from "../../kernel/engine.js";
import { ReplyError } from "../../reply-error.js";
import { Gate, RETRY_AFTER, TOO_MANY_GUESSES } from "../password.js";
import { Refusal } from "./refusal.js";
import { formatIn, Replies } from "./replies.js";
import { batchIn, TOKEN_PARAMETER } from "./requests.js";
import { RestSession, tableFor } from "./session.js";

const METHODS = ["GET", "HEAD", "POST", "PUT"];
/** It carries the gate's pass, since Upstash's clients send back what they last got in it. */
const PASS_HEADER = "upstash-sync-token";
const HEADERS = {
  "cache-control": "no-store",
  "content-type": "application/json",
  "x-content-type-options": "nosniff",
};

/** Anything else could not be sent in a header as it is. An empty one is most often a secret that failed to load. */
export const isToken = (token: unknown): token is string =>
  typeof token === "string" && /^[!-~]+$/.test(token);

const failure = (status: number, error: string, headers = {}): Response =>
  Response.json({ error }, { status, headers: { ...HEADERS, ...headers } });

function tokenIn({ headers }: Request, { search }: URL): string {
  const [, bearer] = /^Bearer +(\S+)$/i.exec(headers.get("authorization") ?? "") ?? [];
  // A token has no spaces, and one in base64 has plus signs.
  return bearer ?? new URLSearchParams(search.replaceAll("+", "%2B")).get(TOKEN_PARAMETER) ?? "";
}

/** With a server's `hub`, PUBLISH reaches its subscribers. */
export function restHandlerFor(
  engine: Engine,
  token: string,
  hub?: Hub,
): (request: Request) => Promise<Response> {
  const table = tableFor(engine, hub);
  const gate = new Gate(token);

  async function serve(request: Request, url: URL): Promise<Response> {
    const format = formatIn(request.headers);
    const { kind, commands } = await batchIn(request, url);
    if (kind === "multi-exec" && format === "resp2") throw new Refusal("/multi-exec answers only in JSON");
    if (engine.isClosed) throw new Refusal("the store is closed", 503);
    const [session, replies] = [new RestSession(engine, table, hub), new Replies()];
    if (kind === "multi-exec") {
      for (const result of session.transact(commands)) replies.add(result);
    } else {
      for (const words of commands) {
        session.heldReplyBytes = replies.length;
        replies.add(session.attempt(words));
      }
    }
    try {
      engine.storage?.commit();
    } catch (thrown) {
      throw new Refusal(
        `the commands ran, but their writes could not be saved: ${(thrown as Error).message}`,
        500,
      );
    }
    return new Response(replies.body(format, kind !== "command"), {
      status: kind === "command" && replies.startsWithError ? 400 : 200,
      headers: { ...HEADERS, ...(format === "resp2" && { "content-type": "application/octet-stream" }) },
    });
  }

  async function respondToClient(request: Request, url: URL): Promise<Response> {
    if (!METHODS.includes(request.method)) {
      return failure(405, `ERR the method must be one of ${METHODS.join(", ")}`, {
        allow: METHODS.join(", "),
      });
    }
    return serve(request, url).catch((thrown) => {
      if (thrown instanceof Refusal) return failure(thrown.status, thrown.message);
      if (thrown instanceof ReplyError) return failure(400, thrown.message);
      throw thrown;
    });
  }

  async function respond(request: Request): Promise<Response> {
    const url = new URL(request.url);
    const attempt = encoder.encode(tokenIn(request, url));
    const verdict = await gate.judge(request, attempt, request.headers.get(PASS_HEADER) ?? "");
    if (verdict === "busy") return failure(429, `ERR ${TOO_MANY_GUESSES}`, RETRY_AFTER);
    if (verdict === "wrong")
      return failure(401, "WRONGPASS the token is wrong or missing", { "www-authenticate": "Bearer" });
    const response = await respondToClient(request, url);
    response.headers.set(PASS_HEADER, gate.pass);
    return response;
  }

  return async (request) => {
    const response = await respond(request);
    return request.method === "HEAD" ? new Response(null, response) : response;
  };
}
