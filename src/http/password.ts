// Checks what a request gives against a secret, and slows guessing down.
//
// Delaying only the wrong answers would not do: a guesser would send many at once, and take any slow one for wrong. So
// once there have been too many wrong guesses, every stranger waits for a turn, and the right secret waits as long as a
// wrong one. When the queue is full, a stranger is turned away with no verdict.
//
// A client that has signed in is no stranger. It is known by the pass that it was given then, or by its connection.

import { encoder } from "../bytes.js";

const COLON = 58;
/** How many wrong guesses are answered at once after a quiet time. */
const FREE_GUESSES = 10;
/** How much each wrong guess adds to the queue. */
const TURN_MILLISECONDS = 200;
const LONGEST_WAIT_MILLISECONDS = 10_000;

export const TOO_MANY_GUESSES = "there have been too many wrong guesses: try again soon";
export const RETRY_AFTER = { "retry-after": String(LONGEST_WAIT_MILLISECONDS / 1000) };

/** The connection that each request came on, where the server tells. */
export const connections = new WeakMap<Request, object>();

/** The time that it takes depends only on the length of `given`, so it tells neither the secret's length nor a prefix. */
function isSame(given: Uint8Array, secret: Uint8Array): boolean {
  let difference = given.length ^ secret.length;
  for (let at = 0; at < given.length; at++) difference |= given[at] ^ secret[at % secret.length];
  return difference === 0;
}

export class Gate {
  readonly #secret: Uint8Array;
  /** True for a connection that has signed in. One that has carried a wrong guess stays false, as a proxy's may. */
  readonly #isTrusted = new WeakMap<object, boolean>();
  #pass: string | undefined = undefined;
  /** The time at which the wrong guesses so far will all have had their turns. */
  #quietAt = 0;

  constructor(secret: string) {
    this.#secret = encoder.encode(secret);
  }

  /**
   * What a client that gave the secret may send with it from then on, to skip the queue. It opens nothing by itself. It
   * is made on first use, since workerd has no random numbers outside a request.
   */
  get pass(): string {
    this.#pass ??= btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(18))));
    return this.#pass;
  }

  /** An empty `attempt` is no guess. A browser sends one before it asks its reader for the password. */
  async judge(request: Request, attempt: Uint8Array, pass: string): Promise<"right" | "wrong" | "busy"> {
    if (attempt.length === 0) return "wrong";
    const connection = connections.get(request);
    const isRight = isSame(attempt, this.#secret);
    const hasPass = isSame(encoder.encode(pass), encoder.encode(this.pass));
    const isTrusted = connection && this.#isTrusted.get(connection);
    if (isRight && (hasPass || isTrusted)) return "right";
    // A trusted connection would tell right from wrong at once, so it gets one wrong guess and no more.
    if (connection && isTrusted) this.#isTrusted.set(connection, false);

    const now = performance.now();
    const wait = this.#quietAt - now - (FREE_GUESSES - 1) * TURN_MILLISECONDS;
    if (wait > LONGEST_WAIT_MILLISECONDS) return "busy";
    if (!isRight) this.#quietAt = Math.max(this.#quietAt, now) + TURN_MILLISECONDS;
    // Each request has its own timer, and the queue is only a time. So nothing is stuck if a request ends while it waits.
    if (wait > 0) await new Promise((resolve) => setTimeout(resolve, wait));
    if (connection && isRight && !this.#isTrusted.has(connection)) this.#isTrusted.set(connection, true);
    return isRight ? "right" : "wrong";
  }
}

/** HTTP's Basic scheme, with any user name. It is empty if the request has none. */
function passwordIn(request: Request): Uint8Array {
  const [, base64] = /^Basic +(\S+)$/i.exec(request.headers.get("authorization") ?? "") ?? [];
  try {
    const bytes = Uint8Array.from(atob(base64 ?? ""), (character) => character.charCodeAt(0));
    return bytes.includes(COLON) ? bytes.subarray(bytes.indexOf(COLON) + 1) : new Uint8Array(0);
  } catch {
    return new Uint8Array(0);
  }
}

/** A host's cookies are shared by its ports and paths, so the name keeps the passes of two dashboards apart. */
function cookieNameFor(request: Request): string {
  const { port, pathname } = new URL(request.url);
  return `tallykv-${(port + pathname).replace(/\W/g, "-")}`;
}

/** Lets only a browser that gives the password reach `respond`. Its pass is a cookie. */
export function behindPassword(
  password: string,
  respond: (request: Request) => Promise<Response>,
  refuse: (status: number, error: string, headers: Record<string, string>) => Response,
): (request: Request) => Promise<Response> {
  const gate = new Gate(password);
  return async (request) => {
    const prefix = `${cookieNameFor(request)}=`;
    const cookies = request.headers.get("cookie")?.split(/; */) ?? [];
    const pass = cookies.find((cookie) => cookie.startsWith(prefix))?.slice(prefix.length) ?? "";
    const verdict = await gate.judge(request, passwordIn(request), pass);
    if (verdict === "busy")
      return refuse(429, `The dashboard is busy, since ${TOO_MANY_GUESSES}`, RETRY_AFTER);
    if (verdict === "wrong") {
      return refuse(401, "The dashboard needs its password", {
        "www-authenticate": 'Basic realm="Dashboard", charset="UTF-8"',
      });
    }
    const response = await respond(request);
    if (pass !== gate.pass)
      response.headers.append("set-cookie", `${prefix}${gate.pass}; HttpOnly; SameSite=Lax`);
    return response;
  };
}
