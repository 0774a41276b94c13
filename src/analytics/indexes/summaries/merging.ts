import { normalized } from "../../../numbers/int64.js";
import type { DayMerge } from "../../edits/day-merge.js";
import type { Count } from "../../edits/ledger.js";
import { type Facet, WHOLE } from "../../schema/features.js";
import { escaped, type ShardKeys } from "../../schema/keys.js";
import type { Bucket } from "../../time/buckets.js";
import { admit, admittedKey, areWhole, isCapped } from "./admission.js";
import { Cell, cellName, hasOwnUsers, isLacking, readCells, spellOthers } from "./cells.js";

/** Applies for cells for the source's values, and gives those that have them. */
export async function admitFrom(merging: DayMerge, facet: Facet): Promise<Set<string>> {
  const { source, target, day, bucket } = merging;
  if (facet === WHOLE) return new Set();
  const listed = await source.commands.readHash(source.shards[0], admittedKey(source, day, facet), "zscan");
  const values = [...listed.keys()].sort();
  const verdicts = await admit(target, { day, facet, values }, target.now());
  if (await isCapped(source, day, facet)) {
    const whole = await areWhole(source, day, facet, values);
    const key = target.shards[0].key("vouched", bucket.name, facet.name);
    // Each pass counts like another source, so a value stays whole only if it was in all of them.
    await merging.write(target.shards[0], key, (writer) => {
      for (const value of ["", ...values.filter((_, at) => whole[at])]) writer.increment(key, value, 1);
    });
  }
  return new Set(values.filter((_, at) => verdicts[at]));
}

export async function mergeCells(
  merging: DayMerge,
  shard: ShardKeys,
  bucket: Bucket,
  facet: Facet,
  admitted: Set<string>,
): Promise<void> {
  const cells = await readCells(merging.source, shard, bucket, facet, { withSums: true });
  if (cells.length === 0) return;
  const home = merging.homeOf(shard);
  // A value that is past the target's cap goes among its others.
  const heirs = cells.map(({ name, event, spelt, events }) => {
    const isOwn = facet === WHOLE || isLacking(spelt) || admitted.has(spelt);
    return new Cell(
      home,
      bucket,
      facet,
      isOwn ? name : cellName(escaped(event), facet, spellOthers(facet)),
      events,
    );
  });
  const [counts, sums, rests] = (["cells", "sums", "rests"] as const).map((kind) =>
    home.key(kind, bucket.name, facet.name),
  );
  const ofCells = cells.map(
    ({ name, events, sum }, at): Count => ({
      name,
      note: `${events} ${sum.units} ${sum.rest}`,
      add(writer, before) {
        const [oldEvents, oldUnits = "0", oldRest = "0"] = before.split(" ");
        const [units, rest] = [sum.units - BigInt(oldUnits), sum.rest - Number(oldRest)];
        writer.increment(counts, heirs[at].name, events - Number(oldEvents));
        if (units !== 0n) writer.increment(sums, heirs[at].name, normalized(units));
        if (rest !== 0) writer.incrementFloat(rests, heirs[at].name, rest);
      },
    }),
  );
  await merging.addCounts(
    { shard, key: shard.key("cells", bucket.name, facet.name), counts: ofCells },
    { shard: home, keys: [counts, sums, rests], bucket },
  );
  for (const [at, cell] of cells.entries()) {
    const add = (kind: "histogram" | "items"): Promise<void> =>
      merging.addHash(shard, () => cell.key(kind), { into: heirs[at].key(kind), bucket });
    await add("histogram");
    if (!hasOwnUsers(bucket, facet)) continue;
    await add("items");
    await merging.users.addPlace(shard, cell, heirs[at]);
  }
}
