import { Repertoire } from "../kernel/family.js";
import { bloomFamily } from "./bloom/index.js";
import { countMinFamily } from "./count-min/index.js";
import { cuckooFamily } from "./cuckoo/index.js";
import { geoFamily } from "./geo/index.js";
import { liteFamilies } from "./lite.js";
import { scriptFamily } from "./scripts/index.js";
import { streamFamily } from "./streams/index.js";
import { tDigestFamily } from "./t-digest/index.js";
import { topKFamily } from "./top-k/index.js";

/** Every command that needs no connection, and every type of value. */
export const repertoire = new Repertoire([
  ...liteFamilies,
  geoFamily,
  streamFamily,
  scriptFamily,
  bloomFamily,
  cuckooFamily,
  countMinFamily,
  topKFamily,
  tDigestFamily,
]);

export const commandTable = repertoire.table;
export const { commands } = commandTable;
