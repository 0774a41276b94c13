import type { Family } from "../kernel/family.js";
import { bitmapFamily } from "./bitmaps/index.js";
import { hashFamily } from "./hashes/index.js";
import { hyperLogLogFamily } from "./hyperloglogs/index.js";
import { keyFamily } from "./keys/index.js";
import { listFamily } from "./lists/index.js";
import { serverFamily } from "./server/index.js";
import { sessionFamily } from "./sessions/index.js";
import { setFamily } from "./sets/index.js";
import { sortedSetFamily } from "./sorted-sets/index.js";
import { stringFamily } from "./strings/index.js";

/** The families that every engine has, and all that tallykv/lite has. index.ts adds the rest. */
export const liteFamilies: readonly Family[] = [
  stringFamily,
  bitmapFamily,
  hyperLogLogFamily,
  setFamily,
  sortedSetFamily,
  hashFamily,
  listFamily,
  keyFamily,
  sessionFamily,
  serverFamily,
];
