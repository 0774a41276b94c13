// The script of the page that `dashboardHandler` serves.

import { Refusal } from "../protocol.js";
import { Dashboard } from "./dashboard.js";

/** The outline is quick, so its silence soon shows a lost server. Other questions may be slow. */
const patienceFor = (query: string): number => (query === "ask=outline" ? 15_000 : 120_000);

async function ask(query: string): Promise<unknown> {
  // A relative URL would inherit a password in the page's own, which `fetch` refuses.
  const url = `${location.origin}${location.pathname}?${query}`;
  const [status, body] = await fetch(url, { signal: AbortSignal.timeout(patienceFor(query)) })
    .then(async (response) => [response.status, await response.json()])
    .catch(() => [0]);
  if (status === 200) return body;
  if (status === 401) throw new Error("The server no longer takes this password: reload the page.");
  if (typeof body?.error !== "string") throw new Error("Lost the server.");
  throw status === 400 || status === 422
    ? new Refusal(body.error)
    : new Error(body.error, { cause: body.detail });
}

void new Dashboard(document.body.appendChild(document.createElement("main"))).open(ask);
