// Runs the docs' snippets against the packed package. A comment that is only a value is checked.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { inCheckout, run, useConsumer } from "./support/consumer.js";

const folder = useConsumer();
const read = (page) => readFileSync(inCheckout(page), "utf8");
const snippetsOf = (page) => [...read(page).matchAll(/^```js\n(.*?)^```/gms)].map(([, code]) => code);

function runChecked(code) {
  const checked = code.replace(
    /^((?:await )?\w+\..*);\s\/\/ (\d+|".*"|\[.*\])$/gm,
    "assert.deepEqual($1, $2);",
  );
  const script = `import assert from "node:assert/strict";\n${checked}\nconsole.log("ran");`;
  expect(run(folder, process.execPath, ["--input-type=module", "-e", script])).toBe("ran\n");
}

test.each(snippetsOf("README.md").map((code, index) => [index + 1, code]))(
  "the README's snippet %i",
  (_, code) => {
    runChecked(code);
  },
);

test.each([
  "docs/analytics.md",
  "docs/analytics-breakdowns.md",
  "docs/analytics-people.md",
  "docs/limits.md",
  "docs/scripts.md",
  "docs/streams.md",
  "docs/structures.md",
  "docs/web-analytics.md",
])("the snippets of %s, in order", (page) => {
  runChecked(snippetsOf(page).join("\n"));
});

test("every relative link leads to a file", () => {
  const pages = ["README.md", ...readdirSync(inCheckout("docs")).map((name) => `docs/${name}`)];
  const targets = pages
    .filter((page) => page.endsWith(".md"))
    .flatMap((page) =>
      [...read(page).matchAll(/\]\((?!https?:)([^)#]+)/g)].map(([, link]) => join(dirname(page), link)),
    );
  expect(targets.length).toBeGreaterThan(10);
  expect(targets.filter((target) => !existsSync(inCheckout(target)))).toEqual([]);
});
