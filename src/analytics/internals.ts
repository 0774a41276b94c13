// Lets this package reach an `Analytics`' namespace, which is no part of its public surface.

import { shown } from "./checks.js";
import type { Namespace } from "./schema/namespace.js";

export const spaces = new WeakMap<object, Namespace>();

export function spaceOf(site: object): Namespace {
  const space = spaces.get(site);
  if (space) return space;
  throw new TypeError(`Expected an Analytics from this copy of tallykv, not ${shown(site)}`);
}
