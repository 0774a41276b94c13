// Where the options name the dimensions, a misspelt one does not compile.
import {
  Analytics,
  type AnalyticsEvent,
  type ConversionRow,
  type Counting,
  type ItemRow,
  type Selection,
  type VisitsRow,
} from "tallykv/analytics";

const shop = new Analytics({ dimensions: ["country", ["country", "channel"]], values: true });
await shop.track({ user: "ann", props: { country: "FR", channel: null } });
await shop.uniques({
  where: { country: ["FR", null], channel: { not: "ads" } },
  among: { all: [{ atLeast: 2 }] },
});
// @ts-expect-error
await shop.track({ user: "ann", props: { contry: "FR" } });
// @ts-expect-error
await shop.trackAll([{ user: "ann", props: { contry: "FR" } }]);
// @ts-expect-error
await shop.uniques({ where: { contry: "FR" } });
// @ts-expect-error
await shop.segment({ all: [{ among: { any: [{ where: { contry: "FR" } }] } }] });
// @ts-expect-error
await shop.funnel({ events: ["view", { where: { contry: "FR" } }] });
// @ts-expect-error
await shop.breakdown({ by: "contry" });
// @ts-expect-error
await shop.visits({ by: "contry" });

export const rows: [ItemRow[], ConversionRow[], VisitsRow[]] = [
  await shop.top({ sort: "users" }),
  await shop.conversion({ events: ["view", "buy"], by: "channel" }),
  await shop.visits({ by: "entryItem" }),
];

// Code that knows no dimensions still fits.
declare const events: AnalyticsEvent[];
declare const selection: Selection;
await shop.trackAll(events);
await shop.uniques(selection);
export const anySite: Analytics<Counting> = shop;
await new Analytics().merge(shop);
await new Analytics().breakdown({ by: "stored", where: { earlier: 1 } });
