export const FIREFOX = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0";
export const IPHONE =
  "Mozilla/5.0 (iPhone; CPU iPhone OS 18_1 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.1 Mobile/15E148 Safari/604.1";

/** The options of `fetch` for an event on a page. */
export const beacon = (url, fields = {}, headers = {}) => ({
  method: "POST",
  body: JSON.stringify({ url, ...fields }),
  headers: { origin: new URL(url).origin, "user-agent": IPHONE, ...headers },
});
