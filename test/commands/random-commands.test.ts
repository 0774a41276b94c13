import { expect, test } from "vitest";
import { commands } from "../../src/families/index.js";
import { randomCommands } from "../support/random-commands.js";

/** Their replies are each server's own, or they act on more than the data. */
const NOT_DRAWN = new Set([
  "dump",
  "restore",
  "wait",
  "waitaof",
  "save",
  "bgsave",
  "bgrewriteaof",
  "lastsave",
  "info",
  "config",
  "memory",
  // Scripts have a generator of their own.
  ..."eval eval_ro evalsha evalsha_ro script fcall fcall_ro function".split(" "),
]);

/** The real servers here lack these, so test/sketches has models of them. */
const isFromModule = (name) => name.includes(".");

function take(seed, count) {
  const iterator = randomCommands(seed);
  return Array.from({ length: count }, () => iterator.next().value);
}

test("a seed fixes the commands", () => {
  expect(take(5, 500)).toEqual(take(5, 500));
  expect(take(5, 500)).not.toEqual(take(6, 500));
});

test("every command on data is drawn", () => {
  const drawn = new Set(take(1, 50_000).map(([name]) => name.toLowerCase()));
  expect(
    commands
      .map(({ name }) => name)
      .filter((name) => !drawn.has(name) && !NOT_DRAWN.has(name) && !isFromModule(name)),
  ).toEqual([]);
});
