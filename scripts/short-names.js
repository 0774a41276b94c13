// The short form that the last build gave each property's name, for programs that reach into dist/.
import { readFileSync } from "node:fs";

export const SHORT_NAMES = JSON.parse(
  readFileSync(new URL("../build/short-names.json", import.meta.url), "utf8"),
);
