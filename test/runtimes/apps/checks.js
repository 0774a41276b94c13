// What every runtime runs. Like all the apps, it is copied into a project that has installed the tarball.
import recordings from "./recordings.js";
import { replayCases } from "./support/replay.js";

export async function runChecks({ Tally, ReplyError, Analytics }) {
  const db = new Tally();
  db.zincrby("views", 2, "sku-1");
  let errorCode;
  try {
    db.incr("views");
  } catch (error) {
    errorCode = error instanceof ReplyError && error.code;
  }

  const site = new Analytics({ store: db, timeZone: "Asia/Tokyo" });
  await site.trackAll([
    { user: "ann", time: "2026-12-01T14:00:00Z" },
    { user: "ann", time: "2026-12-01T16:00:00Z" },
    { user: "bo", time: "2026-12-01T17:00:00Z" },
  ]);

  return {
    replay: replayCases(Tally, recordings),
    errorCode,
    restored: Tally.fromSnapshot(db.snapshot()).zrange("views", 0, -1, "WITHSCORES"),
    uniquesInTokyo: (await site.series({ from: "2026-12-01", to: "2026-12-02" })).map((row) => row.users),
  };
}
