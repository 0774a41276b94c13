import { T_DIGEST } from "../../wasm/layout.js";
import { roomFor, TDigest } from "../../wasm/values/t-digest.js";
import { newDraft } from "../../wasm/values/value.js";
import { demand, isWithin, moduleType } from "../shared/module-types.js";

/** Its room is then about 100 MB. */
export const MOST_COMPRESSION = 1_000_000;

export const tDigestType = moduleType({
  name: "TDIS-TYPE",
  version: 0,
  encoding: T_DIGEST,
  save(fields, core, cell) {
    const digest = new TDigest(core, cell);
    const { least, greatest, total, means, weights } = digest.read();
    for (const value of [digest.get("compression"), least, greatest]) fields.double(value);
    fields.integers(roomFor(digest.get("compression")), means.length, 0, digest.get("compressions"));
    for (const values of [[total, 0], means, weights]) for (const value of values) fields.double(value);
    return undefined;
  },
  load(fields, core) {
    const [compression, least, greatest] = [fields.double(), fields.double(), fields.double()];
    const [room, count, unmerged, compressions] = [
      fields.integer(),
      fields.integer(),
      fields.integer(),
      fields.integer(),
    ];
    const [total, unmergedWeight] = [fields.double(), fields.double()];
    const fits =
      isWithin(compression, 1, MOST_COMPRESSION) && room === roomFor(compression) && count < room - 1;
    demand(fits && unmerged === 0 && unmergedWeight === 0 && isWithin(compressions, 0), "a t-digest's size");
    // The lists grow only as their numbers are read, whatever the count claims.
    const [means, weights]: number[][] = [[], []];
    for (const list of [means, weights]) while (list.length < count) list.push(fields.double());
    const isOrdered = means.every((mean, at) => Number.isFinite(mean) && (at === 0 || mean >= means[at - 1]));
    const addsUp =
      weights.every((weight) => isWithin(weight, 1)) &&
      isWithin(total, 0) &&
      weights.reduce((sum, weight) => sum + weight, 0) === total;
    demand(
      isOrdered && addsUp && Number.isFinite(least) && Number.isFinite(greatest),
      "a t-digest's list of centroids",
    );
    const digest = new TDigest(core, newDraft(core, T_DIGEST)).reset(compression).set({ compressions });
    return count === 0 ? digest : digest.write({ least, greatest, total, means, weights });
  },
});
