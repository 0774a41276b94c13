import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const inCheckout = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));

/** One of the programs in test/runtimes/package.json. */
export const tool = (path) => inCheckout(`test/runtimes/node_modules/${path}`);

/** A file in the one platform package that npm chose. Unlike the launchers, it needs no install script. */
export const binaryIn = (scope, path) =>
  readdirSync(tool(scope))
    .map((name) => join(tool(scope), name, path))
    .find((candidate) => existsSync(candidate));
