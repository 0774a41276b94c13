import { Repertoire } from "../kernel/family.js";
import { geoFamily } from "./geo/index.js";
import { liteFamilies } from "./lite.js";
import { scriptFamily } from "./scripts/index.js";
import { streamFamily } from "./streams/index.js";

/** Every command that needs no connection, and every type of value. */
export const repertoire = new Repertoire([...liteFamilies, geoFamily, streamFamily, scriptFamily]);

export const commandTable = repertoire.table;
export const { commands } = commandTable;
