import { SHORT_NAMES } from "../scripts/short-names.js";

const wholeNames = new Map(Object.entries(SHORT_NAMES).map(([whole, short]) => [short, whole]));

/** The core's exports under the names that they have in the source. The spread keeps reading them fast. */
export const exportsOf = ({ wasm }) => ({
  ...Object.fromEntries(Object.entries(wasm).map(([name, value]) => [wholeNames.get(name) ?? name, value])),
});
