import { dashboardHandler } from "../../src/http/index.js";

/** Gives the JSON of an answer, with the status if it is a failure. */
export async function ask(site, query) {
  const request = new Request(`http://127.0.0.1/any/path?ask=${query}`);
  const response = await dashboardHandler(site, { password: null })(request);
  return response.ok ? response.json() : { status: response.status, ...(await response.json()) };
}
