import { afterAll, beforeAll, describe, expect, test } from "vitest";
import * as format1 from "../web/format-1.js";
import { scenarios } from "../web/scenarios.js";
import { BROWSERS, launch, newProfile } from "./support/browsers.js";
import { useConsumer } from "./support/consumer.js";
import { useSite } from "./support/site.js";

const folder = useConsumer();
const urlOf = useSite(folder);
let browser: Awaited<ReturnType<typeof launch>>;

async function newTab() {
  const page = await browser.newPage();
  await page.goto(urlOf("browser/storage.html"));
  return page;
}

/** Opens the database as the page's `opened`, and gives its "state" key. */
const openIn = (page, name) =>
  page.evaluate(async (name) => {
    globalThis.opened = await app.open(app.indexedDbStorage(name), { onError() {} });
    return opened.db.get("state");
  }, name);

const saveIn = (page, state, bytes = 0) =>
  page.evaluate(
    ([state, bytes]) => {
      opened.db.mset({ state, large: app.noise(bytes) });
      return opened.save().then(
        () => "saved",
        (error) => (error instanceof DOMException ? error.name : error.code),
      );
    },
    [state, bytes],
  );

const QUOTA_BYTES = 2_000_000;

/** Starts the browser on a new profile with little room, and gives a tab. */
const tabWithQuota = {
  async Chromium() {
    browser = await launch("Chromium", newProfile(folder));
    const page = await newTab();
    // Chromium remembers how much room an origin has, so the quota is set before the first write.
    const devtools = await page.createCDPSession();
    await devtools.send("Storage.overrideQuotaForOrigin", {
      origin: new URL(page.url()).origin,
      quotaSize: QUOTA_BYTES,
    });
    return page;
  },
  async Firefox() {
    const prefs = { "dom.quotaManager.temporaryStorage.fixedLimit": QUOTA_BYTES / 1000 };
    browser = await launch("Firefox", newProfile(folder), prefs);
    return newTab();
  },
};

describe.each(BROWSERS)("IndexedDB in %s", (browserName) => {
  const profile = newProfile(folder);
  beforeAll(async () => {
    browser = await launch(browserName, profile);
  });
  afterAll(() => browser?.close());

  test.each(Object.keys(scenarios))("%s", async (name) => {
    const page = await newTab();
    const result = await page.evaluate(
      (name) => app.scenarios[name].run(app.open, app.indexedDbStorage(name)),
      name,
    );
    await page.close();
    expect(result).toEqual(scenarios[name].expected);
  });

  test("keeps a save across a reload and a restart of the browser", async () => {
    const page = await newTab();
    expect(await openIn(page, "reload")).toBe(null);
    expect(await saveIn(page, "good", 9_000_000)).toBe("saved");
    await page.reload();
    expect(await openIn(page, "reload")).toBe("good");
    await browser.close();
    browser = await launch(browserName, profile);
    expect(await openIn(await newTab(), "reload")).toBe("good");
  });

  test("keeps writes across a reload with no call of save, soon after they were made", async () => {
    const page = await newTab();
    await openIn(page, "automatic");
    await saveIn(page, "good", 9_000_000);
    const waits = await page.evaluate(async () => {
      const storage = app.indexedDbStorage("automatic");
      const revision = async () =>
        (await storage.transaction("readonly", (records) => records.get("tallykv:header"))).revision;
      const waits = [];
      for (let round = 1; round <= 9; round++) {
        const [before, start] = [await revision(), performance.now()];
        opened.db.set("state", round);
        while ((await revision()) === before);
        waits.push(performance.now() - start);
      }
      return waits.sort((a, b) => a - b);
    });
    expect(waits[4]).toBeLessThan(100);
    await page.reload();
    expect(await openIn(page, "automatic")).toBe("9");
  });

  // Only Chromium tells a page of its long tasks.
  if (browserName === "Chromium")
    test("saves and compacts 10 MB beside writes with no task of over 50 ms", async () => {
      const page = await newTab();
      const longest = await page.evaluate(async () => {
        const storage = app.indexedDbStorage("long tasks");
        const { db, save } = await app.open(storage);
        const turn = () => new Promise((resolve) => setTimeout(resolve));
        const firstPart = async () =>
          (await storage.transaction("readonly", (records) => records.get("tallykv:header"))).firstPart;
        for (let id = 0; id < 250_000; id++)
          db.hset(`hash:${id % 1000}`, `field ${id}`, `a value of some length ${id}`);
        await save();
        const longest = [];
        // The machine may stall any one try.
        for (let tries = 0; tries < 3; tries++) {
          await turn();
          const durations = [0];
          const observer = new PerformanceObserver((list) =>
            durations.push(...list.getEntries().map(({ duration }) => duration)),
          );
          observer.observe({ type: "longtask" });
          for (const before = await firstPart(); (await firstPart()) === before; await turn())
            db.set("filler", new Uint8Array(50_000));
          await turn();
          observer.disconnect();
          longest.push(Math.max(...durations));
        }
        return longest;
      });
      expect(longest).toContain(0);
    });

  test("keeps the last good state when a reload interrupts a save", async () => {
    const page = await newTab();
    await openIn(page, "interrupted");
    await saveIn(page, "good", 9_000_000);
    await page.evaluate(async () => {
      const stalled = Promise.withResolvers();
      const stalling = app.watched(app.indexedDbStorage("interrupted"), async (records) => {
        stalled.resolve();
        // Requests keep the transaction open.
        for (;;) await records.get("nothing");
      });
      const { db, save } = await app.open(stalling);
      db.mset({ state: "half", large: "" });
      save();
      await stalled.promise;
    });
    await page.reload();
    expect(await openIn(page, "interrupted")).toBe("good");
  });

  test("stops a second tab from overwriting the first, until it opens again", async () => {
    const [first, second] = [await newTab(), await newTab()];
    await openIn(first, "tabs");
    await openIn(second, "tabs");
    expect(await saveIn(first, "first")).toBe("saved");
    expect(await saveIn(second, "second")).toBe("CONFLICT");
    expect(await openIn(second, "tabs")).toBe("first");
    expect(await saveIn(second, "second")).toBe("saved");
    expect(await saveIn(first, "first again")).toBe("CONFLICT");
  });

  test("loses no write when tabs take turns under a lock", async () => {
    const tabs = [await newTab(), await newTab()];
    const click = (tab) =>
      tab.evaluate(() =>
        navigator.locks.request("turns", async () => {
          const { db, save } = await app.open(app.indexedDbStorage("turns"));
          db.incr("state");
          await save();
          db.close();
        }),
      );
    await Promise.all([...tabs, ...tabs, ...tabs].map(click));
    expect(await openIn(tabs[0], "turns")).toBe("6");
  });

  test("opens format 1", async () => {
    const page = await newTab();
    const read = await page.evaluate(async () => {
      const request = indexedDB.open("format 1", 1);
      request.onupgradeneeded = () => {
        const store = request.result.createObjectStore("tallykv");
        for (const [key, value] of app.format1.records) store.put(value, key);
      };
      return app.format1.read((await app.open(app.indexedDbStorage("format 1"))).db);
    });
    expect(read).toEqual(format1.expected);
  });

  test("leaves another program's database alone", async () => {
    const page = await newTab();
    await page.evaluate(() => {
      indexedDB.open("foreign", 3).onupgradeneeded = ({ target }) => target.result.createObjectStore("notes");
    });
    await expect(openIn(page, "foreign")).rejects.toThrow('"foreign" was not made by tallykv');
  });

  test("reports a full quota, keeps the last good state, and saves once the data fits", async () => {
    await browser.close();
    const page = await tabWithQuota[browserName]();
    await openIn(page, "quota");
    expect(await saveIn(page, "good")).toBe("saved");
    expect(await saveIn(page, "too large", 9_000_000)).toBe("QuotaExceededError");
    expect(await openIn(await newTab(), "quota")).toBe("good");
    expect(await saveIn(page, "smaller")).toBe("saved");
  });
});
