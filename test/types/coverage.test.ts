import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { currentPage, currentUsage, PAGE, USAGE } from "../../scripts/command-docs.js";
import { readFamilies } from "../../scripts/typed-methods.js";
import { commands } from "../../src/families/index.js";

/** The chain that `multi()` gives stands for these. */
const TRANSACTION_CONTROL = ["multi", "exec", "discard"];
const overloads = readFamilies().flatMap((family) => family.overloads);

test("every command has a typed method, and every typed method a command", () => {
  const typed = new Set([...overloads.map(({ name }) => name), ...TRANSACTION_CONTROL]);
  expect([...typed].sort()).toEqual(commands.map(({ name }) => name).sort());
});

test("every subcommand has an overload, and the reverse", () => {
  for (const { name, subcommands } of commands.filter((command) => command.subcommands)) {
    const words = overloads
      .filter((overload) => overload.name === name)
      .flatMap(({ syntax }) => syntax.split(" ")[0].toLowerCase().split("|"));
    expect(words.sort(), name).toEqual([...subcommands.keys()].sort());
  }
});

test("docs/commands.md and the text of COMMAND DOCS are what `npm run docs` writes", () => {
  expect(readFileSync(PAGE, "utf8")).toBe(currentPage());
  expect(readFileSync(USAGE, "utf8")).toBe(currentUsage());
});
