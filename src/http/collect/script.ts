// The script that a site's pages load. It sets no cookie and stores nothing. Of the page's query it sends only the campaign,
// and of the referrer only the host.

/** `credentials` is as `fetch` takes it. */
export const scriptFor = (credentials: "include" | "omit"): string => `(() => {
  const endpoint = document.currentScript.src;
  let referrer = document.referrer && new URL("/", document.referrer).href;
  let path;
  function send(event, { value, props } = {}) {
    const query = [...new URLSearchParams(location.search)].filter(([name]) => /^utm_(source|medium|campaign)$/.test(name));
    const url = location.origin + location.pathname + "?" + new URLSearchParams(query);
    const body = JSON.stringify({ url, referrer, event, value, props });
    return fetch(endpoint, { method: "POST", body, keepalive: true, credentials: "${credentials}" }).then(() => {}, () => {});
  }
  function view() {
    if (path === location.pathname || document.prerendering) return;
    if (path) referrer = "";
    path = location.pathname;
    send("pageview");
  }
  if (window.tallykv && window.tallykv.endpoint === endpoint) return;
  window.tallykv = Object.assign(send, { endpoint });
  for (const name of ["pushState", "replaceState"]) {
    const original = history[name];
    history[name] = function (...args) {
      original.apply(this, args);
      view();
    };
  }
  addEventListener("popstate", view);
  addEventListener("pageshow", ({ persisted }) => persisted && send("pageview"));
  document.addEventListener("prerenderingchange", view);
  view();
})();
`;
