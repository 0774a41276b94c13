import { pagesOf } from "../../lists.js";
import type { Trace } from "../../people/traces.js";
import { type Search, withLifetime } from "../../people/traces.js";
import { UserBits } from "../../people/user-bits.js";
import type { ShardKeys } from "../../schema/keys.js";
import { revising } from "../../store/log-header.js";
import type { Command } from "../../store/port.js";
import { SEQUENCE_RECORD } from "../records.js";
import { scanIdOf, userOfScanId } from "./ids.js";
import type { Move } from "./moves.js";
import { heirsAfter, readMoves } from "./moves.js";
import { EventReader } from "./reader.js";

const ROWS_A_TRANSACTION = 10_000;

/** One trace that overwrites some bytes of a key with zeros. */
export function blanks(
  shard: ShardKeys,
  key: string,
  positions: number[],
  bytes: number,
  lifetime: number | undefined,
  isLog: boolean,
): Trace {
  const erasers = positions.map((position): Command => ["setrange", key, position, new Uint8Array(bytes)]);
  if (isLog) erasers.push(revising(key));
  return { shard, erasers: withLifetime(erasers, lifetime) };
}

/**
 * The traces that take the subject out of the day's kept events, or else of some sequences. The rows stay, with no user.
 * Those that moves have given to the subject may be in any shard.
 */
export async function blanking(
  search: Search,
  lifetime: number | undefined,
  sequences?: Map<string, number>,
): Promise<Trace[]> {
  const { space, subject, bucket } = search;
  const among = new UserBits();
  for (const number of subject.numbers) among.add(scanIdOf(space, subject.shard.number, number) - 1);
  const reader = new EventReader(space, { listsRows: true, among: among.bytes });
  const moved = await movesTo(search);
  const shards = [...new Set([subject.shard, ...moved.map(({ from }) => userOfScanId(space, from).shard)])];
  const traces: Trace[] = [];
  for await (const { shard, key } of reader.read([bucket.day], { sequences, shards })) {
    const positions = reader.scan.takeRows().map(({ position }) => position);
    for (const page of pagesOf(positions, ROWS_A_TRANSACTION))
      traces.push(
        blanks(
          shard,
          key,
          page,
          sequences ? SEQUENCE_RECORD : Uint32Array.BYTES_PER_ELEMENT,
          lifetime,
          !sequences,
        ),
      );
  }
  return traces;
}

/** The day's moves that end at the subject. */
export async function movesTo({ space, subject, bucket }: Search): Promise<Move[]> {
  const own = subject.numbers.map((number) => scanIdOf(space, subject.shard.number, number));
  const moves = await readMoves(space, bucket.day);
  const heirs = heirsAfter(moves);
  return moves.filter(({ from }) => own.includes(Number(heirs.get(from))));
}
