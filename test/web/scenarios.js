// What every storage must do. It uses no platform, so that it also runs on IndexedDB and in Durable Objects.

/** Bytes that do not compress. */
export function noise(length) {
  let state = 1;
  return Uint8Array.from({ length }, () => {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    return state >>> 24;
  });
}

/** The same storage, but it awaits `afterPut(records, value)` after each put. */
export const watched = (storage, afterPut) => ({
  partBytes: storage.partBytes,
  transaction: (mode, work) =>
    storage.transaction(mode, (records) =>
      work({
        get: (key) => records.get(key),
        delete: (key) => records.delete(key),
        put: (key, value) => records.put(key, value).then(() => afterPut(records, value)),
      }),
    ),
});

const MANUAL = { autosave: false };
const QUIET = { onError() {} };
const outcome = (promise) =>
  promise.then(
    () => "done",
    (error) => error.code ?? error.message,
  );
const stored = (storage, key) => storage.transaction("readonly", (records) => records.get(key));
const change = (storage, work) => storage.transaction("readwrite", work);
const valueIn = async (open, storage, key) => (await open(storage)).db.get(key);

async function saveThreeParts(open, storage) {
  const opened = await open(storage, MANUAL);
  opened.db.mset({ state: "good", large: noise(storage.partBytes * 2.5) });
  await opened.save();
  return opened;
}

export const scenarios = {
  "with no autosave, keeps what was saved, and only that": {
    expected: [0, [["ann", 1.5]], 2, 1, 4102444800000, null],
    async run(open, storage) {
      const first = await open(storage, MANUAL);
      const keysAtFirst = first.db.dbsize();
      first.db.zadd("scores", 1.5, "ann");
      first.db.pfadd("visitors", "ann", "bo");
      first.db.setbit("active", 1000, 1);
      first.db.set("session", "x", "PXAT", 4102444800000);
      await first.save();
      first.db.set("unsaved", 1);
      const { db } = await open(storage);
      const scores = db.zrange("scores", 0, -1, "WITHSCORES");
      const rest = [
        db.pfcount("visitors"),
        db.bitcount("active"),
        db.pexpiretime("session"),
        db.get("unsaved"),
      ];
      return [keysAtFirst, scores, ...rest];
    },
  },

  "cuts a large engine into parts that own their buffers": {
    expected: { parts: 3, fit: true, isSame: true },
    async run(open, storage) {
      const sizes = [];
      const measuring = watched(storage, (_, value) => value.buffer && sizes.push(value.buffer.byteLength));
      await saveThreeParts(open, measuring);
      const read = (await open(storage)).db.bytes.get("large");
      return {
        parts: sizes.length,
        fit: sizes.every((size) => size <= storage.partBytes),
        isSame: noise(storage.partBytes * 2.5).every((byte, index) => byte === read[index]),
      };
    },
  },

  "saves by itself, and loses nothing at close": {
    expected: ["1", "2"],
    async run(open, storage) {
      let heard;
      const { db } = await open(watched(storage, (_, value) => value.revision && heard?.()));
      db.incr("count");
      await new Promise((resolve) => (heard = resolve));
      const first = await valueIn(open, storage, "count");
      const again = await open(storage);
      again.db.incr("count");
      again.db.close();
      return [first, await valueIn(open, storage, "count")];
    },
  },

  "removes the records that a compaction does not need": {
    expected: { left: [], keys: 1 },
    async run(open, storage) {
      const { db, save } = await saveThreeParts(open, storage);
      db.flushall();
      await save();
      db.set("filler", noise(2 ** 20 + storage.partBytes));
      db.set("filler", 1);
      await save();
      const left = [];
      for (const key of ["part:0", "part:1", "part:2", "tail:0"])
        if (await stored(storage, `tallykv:${key}`)) left.push(key);
      return { left, keys: (await open(storage)).db.dbsize() };
    },
  },

  "keeps the last good state wherever a save fails, and can save again": {
    expected: { append: true, compaction: true },
    async run(open, storage) {
      await saveThreeParts(open, storage);
      let putsLeft = 0;
      const failing = watched(storage, () => {
        if (--putsLeft === 0) throw new Error("disk full");
      });
      const { db, save } = await open(failing, MANUAL);
      async function failAtEveryPut(state, filler) {
        const before = db.get("state");
        db.mset({ state, filler });
        for (let failingPut = 1; ; failingPut++) {
          putsLeft = failingPut;
          const [result, found] = [await outcome(save()), await valueIn(open, storage, "state")];
          if (result === "done") return failingPut > 2 && found === state;
          if (result !== "disk full" || found !== before) return [failingPut, result, found];
          // With small parts, a large base has too many to fail at each.
          if (failingPut > 8) failingPut *= 2;
        }
      }
      return {
        append: await failAtEveryPut("next", 1),
        compaction: await failAtEveryPut("last", noise(2 ** 21 + 2 ** 16)),
      };
    },
  },

  "lets only one of two writers save": {
    expected: {
      outcomes: ["CONFLICT", "done"],
      again: "CONFLICT",
      isWinnerStored: true,
      isLoserIntact: true,
    },
    async run(open, storage) {
      const writers = [await open(storage, QUIET), await open(storage, QUIET)];
      for (const [index, { db }] of writers.entries()) db.set("writer", index);
      const outcomes = await Promise.all(writers.map(({ save }) => outcome(save())));
      const loser = outcomes.indexOf("CONFLICT");
      return {
        outcomes: outcomes.toSorted(),
        again: await outcome(writers[loser].save()),
        isWinnerStored: (await valueIn(open, storage, "writer")) === String(1 - loser),
        isLoserIntact: writers[loser].db.get("writer") === String(loser),
      };
    },
  },

  "is not put in conflict by a reader that saves": {
    expected: ["done", "done"],
    async run(open, storage) {
      const writer = await saveThreeParts(open, storage);
      writer.db.set("brief", 1, "PX", 1000);
      writer.db.pfadd("visitors", "ann");
      await writer.save();
      const reader = await open(storage, { now: () => Date.now() + 2000 });
      reader.db.get("brief");
      reader.db.pfcount("visitors");
      const read = await outcome(reader.save());
      writer.db.set("state", "next");
      return [read, await outcome(writer.save())];
    },
  },

  "saves afresh after the storage was cleared": {
    expected: "good",
    async run(open, storage) {
      const { save } = await saveThreeParts(open, storage);
      await change(storage, (records) => records.delete("tallykv:header"));
      await save();
      return valueIn(open, storage, "state");
    },
  },

  "shares one write among saves that overlap, and misses no change": {
    expected: { writes: 2, count: "51" },
    async run(open, storage) {
      let writes = 0;
      const overlapping = [];
      const { db, save } = await open(
        watched(storage, (_, value) => {
          if (!value.revision || ++writes > 1) return;
          for (let round = 0; round < 50; round++) {
            db.incr("count");
            overlapping.push(save());
          }
        }),
      );
      db.incr("count");
      await save();
      await Promise.all(overlapping);
      return { writes, count: await valueIn(open, storage, "count") };
    },
  },

  "refuses to open a save that lacks a part": {
    expected: "the saved engine is damaged: part 2 of 3 is missing",
    async run(open, storage) {
      await saveThreeParts(open, storage);
      await change(storage, (records) => records.delete("tallykv:part:1"));
      return outcome(open(storage));
    },
  },

  "neither opens nor overwrites a newer format": {
    expected: Array(2).fill("the saved engine has format 3, which needs a newer version of tallykv"),
    async run(open, storage) {
      const { save } = await open(storage);
      await change(storage, (records) => records.put("tallykv:header", { format: 3 }));
      return [await outcome(save()), await outcome(open(storage))];
    },
  },
};
