import { HTML, POLICY } from "#dashboard-page";
import { Analytics } from "../analytics/analytics.js";
import { checkFields } from "../analytics/checks.js";
import type { Counting } from "../analytics/types.js";
import { answer } from "../dashboard/answers/index.js";
import { Refusal } from "../dashboard/protocol.js";
import { parseQuestion, type Question } from "../dashboard/question.js";
import type { Subject } from "../dashboard/subject.js";
import { behindPassword } from "./password.js";

export interface DashboardOptions {
  /** What a reader must give, with any user name. Null lets in everyone who can reach the handler. */
  password: string | null;
  /** The page's heading. By default, "Analytics". */
  title?: string;
}

type Handler = (request: Request) => Promise<Response>;

const HEADERS = {
  "cache-control": "no-store",
  "content-security-policy": POLICY,
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
};

const refusal = (status: number, error: string, headers = {}): Response =>
  Response.json({ error }, { status, headers: { ...HEADERS, ...headers } });

async function respondTo(query: string, subject: Subject): Promise<Response> {
  let question: Question | undefined;
  try {
    question = parseQuestion(query);
    return Response.json(await answer(subject, question), { headers: HEADERS });
  } catch (error) {
    const { message } = error as Error;
    if (!question) return refusal(400, message);
    // The reader's sentence is `error`. The library's or the store's own words are `detail`, for whoever runs the site.
    const [status, body] =
      error instanceof Refusal
        ? [422, { error: message, detail: (error.cause as Error | undefined)?.message }]
        : [503, { error: "The store does not answer.", detail: message }];
    return Response.json(body, { status, headers: HEADERS });
  }
}

/** The page and its JSON share one path and differ in the query, so the handler need not know where it is mounted. */
export function handlerFor(subject: Subject, password: string | null): Handler {
  async function respond(request: Request): Promise<Response> {
    if (request.method !== "GET" && request.method !== "HEAD") {
      return refusal(405, "The dashboard only reads", { allow: "GET, HEAD" });
    }
    const { search, searchParams } = new URL(request.url);
    if (searchParams.has("ask")) return respondTo(search, subject);
    return new Response(HTML, { headers: { ...HEADERS, "content-type": "text/html; charset=utf-8" } });
  }
  const guarded = password === null ? respond : behindPassword(password, respond, refusal);
  return async (request) => {
    const response = await guarded(request);
    return request.method === "HEAD" ? new Response(null, response) : response;
  };
}

/** Serves a live dashboard of `site`, and its JSON, at whatever path it is given requests for. It only reads. */
export function dashboardHandler(site: Analytics<Counting>, options: DashboardOptions): Handler {
  if (!(site instanceof Analytics)) throw new TypeError("dashboardHandler takes an Analytics first");
  checkFields(options ?? {}, "dashboardHandler", ["password", "title"]);
  const { password, title = "Analytics" } = options ?? {};
  // An empty or missing one is most often a secret that failed to load.
  if (password !== null && (typeof password !== "string" || password === "")) {
    throw new TypeError(
      "dashboardHandler needs a password that is not empty, or password: null to let everyone in",
    );
  }
  if (typeof title !== "string") throw new TypeError("title must be a string");
  return handlerFor({ site, title }, password);
}
