// Finding one user's rows in a day's events or sequences would take a look at them all. So an edit that gives a user's
// traces to an heir leaves those rows as they are, and appends a move to the log moves:DAY of the heir's shard:
//
//   [old shard][old number + 1][heir's number + 1]        little-endian u32s, all 0 once the user is forgotten
//
// Readers follow the moves. A number is never given out twice, so a move never names someone else.

import { allFinished } from "../../lists.js";
import type { ShardKeys } from "../../schema/keys.js";
import type { Namespace } from "../../schema/namespace.js";
import { HEADER_BYTES } from "../../store/log-header.js";
import { wordsOf } from "../records.js";
import { scanIdOf } from "./ids.js";

export const MOVE_BYTES = 12;

export interface Move {
  /** Both are ids of a scan. */
  from: number;
  to: number;
  shard: ShardKeys;
  position: number;
}

async function movesIn(space: Namespace, shard: ShardKeys, day: number): Promise<Move[]> {
  const log = await space.port.openLog(shard.of(day).moves, day);
  const bytes = new Uint8Array(Math.max(0, log.length - HEADER_BYTES));
  if (bytes.length === 0 || !(await log.read(HEADER_BYTES, bytes))) return [];
  const words = wordsOf(bytes);
  const moves: Move[] = [];
  for (let at = 0; at + 2 < words.length; at += 3) {
    if (words[at + 1] === 0) continue;
    const [from, to] = [
      scanIdOf(space, words[at], words[at + 1] - 1),
      scanIdOf(space, shard.number, words[at + 2] - 1),
    ];
    moves.push({ from, to, shard, position: HEADER_BYTES + 4 * at });
  }
  return moves;
}

export const readMoves = async (space: Namespace, day: number): Promise<Move[]> =>
  (await allFinished(space.shards.map((shard) => movesIn(space, shard, day)))).flat();

/** For each id that has moved, the id at the end of its moves. */
export function heirsAfter(moves: readonly Move[]): Map<number, number> {
  const heirs = new Map(moves.map(({ from, to }) => [from, to]));
  for (const id of heirs.keys()) {
    const way = new Set<number>();
    let last = id;
    for (; heirs.has(last) && !way.has(last); last = Number(heirs.get(last))) way.add(last);
    for (const each of way) heirs.set(each, last);
  }
  return heirs;
}
