// GEOSEARCH, GEOSEARCHSTORE and the older GEORADIUS commands, which differ only in how they are told the same things.

import type { Bulk } from "../../bytes.js";
import { error, syntaxError } from "../../errors.js";
import {
  type Args,
  type Command,
  command,
  GROW,
  type Keys,
  LOOKS_UP,
  oneKey,
  READ,
  twoKeys,
} from "../../kernel/command.js";
import type { Frame } from "../../kernel/frame.js";
import { arrayOf, bulk, bulks, integer, type Result, type Shape, Shaped, tuple } from "../../shape.js";
import { checkReplySize } from "../../wasm/values/collection.js";
import { SortedSetValue } from "../../wasm/values/sorted-set.js";
import { float, index, keyword } from "../shared/arguments.js";
import { findSortedSet } from "../sorted-sets/type.js";
import { type Extent, type Place, placesWithin } from "./area.js";
import { type Point, pointOf } from "./grid.js";
import { coordinates, distanceText, pointAt, unitOf } from "./quantities.js";

type Origin = "FROMMEMBER" | "FROMLONLAT";

/** In the order of a reply. */
const DETAILS: [word: string, shape: Shape, of: (place: Place, unit: number) => Result][] = [
  ["WITHDIST", bulk, ({ distance }, unit) => distanceText(distance / unit)],
  ["WITHHASH", integer, ({ score }) => BigInt(Math.trunc(score))],
  ["WITHCOORD", coordinates, ({ score }) => pointOf(score)],
];

function extentAt(args: Args, at: number, isBox: boolean): Extent {
  const sizes = (isBox ? ["width", "height"] : ["radius"]).map((name, place) =>
    float(args[at + place], `need numeric ${name}`),
  );
  if (sizes.some((size) => size < 0))
    throw error(`${isBox ? "height or width" : "radius"} cannot be negative`);
  const [across, up = across] = sizes.map((size) => (isBox ? size / 2 : size));
  return { isBox, across, up, unit: unitOf(args[at + sizes.length]) };
}

/** Where the options of a GEORADIUS command start. */
const optionsAt = (origin: Origin): number => (origin === "FROMMEMBER" ? 4 : 5);

/** `fixed` is set for the GEORADIUS commands, whose center and radius come first. */
function search(frame: Frame, args: Args, name: string, mayStore: boolean, fixed?: Origin): Result {
  let destination = mayStore && !fixed ? args[0] : undefined;
  let at = destination === undefined ? 1 : 2;
  const set = findSortedSet(frame.db, args[at - 1]);
  const flags = new Set<string>();
  let origin = fixed;
  let center: Point = [0, 0];
  let extent: Extent | undefined;
  let [count, direction, storesDistance] = [Infinity, 0, false];

  function takeCenter(): void {
    if (origin === "FROMLONLAT") center = pointAt(args, at++);
    else if (set) {
      const score = set.score(args[at]);
      if (score === undefined) throw error("could not decode requested zset member");
      center = pointOf(score);
    }
    at++;
  }

  if (fixed) {
    takeCenter();
    // With no key to find the member in, Redis does not look at the radius.
    if (set || fixed === "FROMLONLAT") extent = extentAt(args, at, false);
    at += 2;
  }
  while (at < args.length) {
    const word = keyword(args[at++]);
    const left = args.length - at;
    const isBox = word === "BYBOX";
    if (word === "ANY" || DETAILS.some(([detail]) => detail === word)) flags.add(word);
    else if (word === "ASC" || word === "DESC") direction = word === "ASC" ? 1 : -1;
    else if (word === "COUNT" && left > 0) {
      count = index(args[at++]);
      if (count <= 0) throw error("COUNT must be > 0");
    } else if (mayStore && (fixed ? isStore(word) && left > 0 : word === "STOREDIST")) {
      storesDistance = word === "STOREDIST";
      if (fixed) destination = args[at++];
    } else if (fixed) throw syntaxError();
    else if ((word === "FROMMEMBER" || word === "FROMLONLAT") && (origin ?? word) === word) {
      if (left < (word === "FROMMEMBER" ? 1 : 2)) throw syntaxError();
      origin = word;
      takeCenter();
    } else if ((isBox || word === "BYRADIUS") && left > (isBox ? 2 : 1) && extent?.isBox !== !isBox) {
      extent = extentAt(args, at, isBox);
      at += isBox ? 3 : 2;
    } else throw syntaxError();
  }

  const details = DETAILS.filter(([word]) => flags.has(word));
  const isAny = flags.has("ANY");
  if (destination !== undefined && details.length > 0) {
    const what = fixed ? "STORE option in GEORADIUS" : name;
    throw error(`${what} is not compatible with WITHDIST, WITHHASH and WITHCOORD options`);
  }
  if (!origin) throw error(`exactly one of FROMMEMBER or FROMLONLAT can be specified for ${name}`);
  if (!fixed && !extent) throw error(`exactly one of BYRADIUS and BYBOX can be specified for ${name}`);
  if (isAny && count === Infinity) throw error("the ANY argument requires COUNT argument");

  // With a destination, the reply is only a count.
  if (destination !== undefined) frame.replyRoom = Infinity;
  const found = set && extent ? placesWithin(set, center, extent, isAny ? count : Infinity) : [];
  if (count < Infinity && !isAny) direction ||= 1;
  if (direction) found.sort((a, b) => direction * (a.distance - b.distance));
  const places = found.slice(0, count);
  const names = set?.namesAt(places.map(({ handle }) => handle)) ?? [];
  const unit = extent?.unit ?? 1;
  if (destination !== undefined) {
    const scored = places.flatMap(({ distance, score }, at) => [
      storesDistance ? distance / unit : score,
      names[at],
    ]);
    return store(frame, fixed ? "georadiusstore" : "geosearchstore", destination, scored);
  }
  if (details.length === 0) return names;
  checkReplySize(places.length * (1 + details.length));
  return new Shaped(
    arrayOf(tuple(bulk, ...details.map(([, shape]) => shape))),
    places.map((place, at) => [names[at], ...details.map(([, , of]) => of(place, unit))]),
  );
}

function store(frame: Frame, event: `geo${"radius" | "search"}store`, key: Bulk, scored: Bulk[]): Result {
  const result = SortedSetValue.draft(frame.db.core);
  for (let at = 0; at < scored.length; at += 2) result.put(scored[at + 1], scored[at] as number);
  const size = frame.db.store(event, key, result, result.size, result.size);
  // A sine's last bit depends on the runtime, so the feed gets the outcome.
  frame.feedAs(["DEL", key]);
  if (size > 0) frame.feedAs(["ZADD", key, ...scored]);
  return new Shaped(integer, size);
}

const isStore = (word: string): boolean => word === "STORE" || word === "STOREDIST";

const sourceAndDestinations = (origin: Origin): Keys => ({
  ...oneKey,
  find(args) {
    const keys = [args[0]];
    for (let at = optionsAt(origin); at + 1 < args.length; at++)
      if (isStore(keyword(args[at]))) keys.push(args[++at]);
    return keys;
  },
});

function searchCommand(name: string, arity: number, flags: number, keys: Keys, fixed?: Origin): Command {
  const spelt = name.toUpperCase();
  const reply = keys === twoKeys ? integer : bulks;
  return command(name, arity, flags, keys, reply, (frame, args) =>
    search(frame, args, spelt, flags !== READ, fixed),
  );
}

const radiusCommands = (name: string, origin: Origin): Command[] => [
  searchCommand(name, -1 - optionsAt(origin), GROW | LOOKS_UP, sourceAndDestinations(origin), origin),
  searchCommand(`${name}_ro`, -1 - optionsAt(origin), READ, oneKey, origin),
];

export const searchCommands: Command[] = [
  searchCommand("geosearch", -7, READ, oneKey),
  searchCommand("geosearchstore", -8, GROW | LOOKS_UP, twoKeys),
  ...radiusCommands("georadius", "FROMLONLAT"),
  ...radiusCommands("georadiusbymember", "FROMMEMBER"),
];
