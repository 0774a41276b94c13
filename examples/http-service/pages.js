// The shop's pages. Only its own product names and numbers go into them.

export const PRICES = new Map([
  ["kettle", 49.9],
  ["teapot", 32.5],
  ["mug", 9.9],
]);

const page = (title, body) => `<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>${title}</title>
<link rel="icon" href="data:,">
<script src="/collect"></script>
<body style="font: 16px/1.5 system-ui; max-width: 32em; margin: 2em auto; padding: 0 1em">
<h1>${title}</h1>
${body}
<p><a href="/">Shop</a> · <a href="/dashboard">Dashboard</a></p>`;

export function homePage(online, bestSellers) {
  const products = [...PRICES.keys()].map((name) => `<li><a href="/${name}">${name}</a></li>`);
  const ranking =
    bestSellers
      .filter(({ item }) => PRICES.has(item.slice(1)))
      .map(({ item, count }) => `${item.slice(1)} (${count})`)
      .join(", ") || "none yet";
  return page(
    "The tea shop",
    `<ul>${products.join("")}</ul><p>Online now: ${online}. Best sellers: ${ranking}.</p>`,
  );
}

export const productPage = (name) =>
  page(`A ${name}`, `<form method="post"><button>Buy for ${PRICES.get(name).toFixed(2)}</button></form>`);

export const thanksPage = (name) =>
  page(
    "Thank you",
    `<p>Your ${name} is on its way.</p><script>tallykv("buy", { value: ${PRICES.get(name)} })</script>`,
  );
