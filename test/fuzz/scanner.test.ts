import { expect, test } from "vitest";
import { termOf } from "../../src/report/columns/terms.js";
import { logFormatLayout } from "../../src/report/formats/logs/log-format.js";
import { partsOf, planOf, scan, tableSyntax } from "../report/scanning.js";
import { asyncCampaign, TIMEOUT } from "./campaign.js";
import { mutated } from "./mutate.js";

const NAMES = ["user", "time", "item", "price"];
const TABLE = [
  'ann,2026-03-01T10:00:00.25+01:00,"a ""big""\r\nhat",12.50',
  '"bo",1772359200,"5 \\"inch\\"",-3',
  "item,time,user,price",
  'cy,3/29/2026 2:30 PM,"open,',
  "Total,,,9",
  'dé,20260301,closed",1e3',
].join("\n");
const LOG = [
  '10.0.0.2 (192.0.2.1) - - [01/Mar/2026:23:30:00 -0100] "GET /a?x=\\"1 HTTP/1.1" 200 5 "-" "Browser/1.0" "192.0.2.7"',
  '[::1]:5000 - ann [02/Mar/2026:01:00:00 +0000] "-" 408 -',
].join("\n");
const JSON_LINES = [
  '{"time":"2026-03-01 10:00","user":{"id":17,"x":[1,{"y":null}]},"\\u0069tem":"t\\u00e9\\n","price":-1.5e2},',
  '{"price":NaN,"user":{"id":"😀"},"time":1772359200123,"item":true,}]',
].join("\n");
const value = (field) => ({
  value: { label: "value", terms: [termOf(field)] },
  decimal: "point",
  dateOrder: "mdy",
});
const FORMAT = '$remote_addr:$port $a $b [$time_local] "$request" $status$c';

const SUBJECTS = [
  [planOf(tableSyntax(",", NAMES), 1, [0, 2], value(3)), TABLE],
  [planOf(tableSyntax("\t", NAMES), 1, [0, 2], value(3)), TABLE.replaceAll(",", "\t")],
  [
    planOf({ ...tableSyntax(" ", NAMES), kind: "W3C", skipsSpaces: true }, 1, [0, 2], value(3)),
    'ann 2026-03-01 "a b" 1\n#Fields: time user\n2026-03-02  -\n',
  ],
  [
    planOf(
      { kind: "JSON", paths: [[["time"]], [["user", "id"]], [["item"]], [["price"]]], headers: [2] },
      0,
      [1, 2],
      value(3),
    ),
    JSON_LINES,
  ],
  [planOf({ kind: "web log" }, 2, [0, 1, 3, 4, 6, 7, 8], value(5)), LOG],
  [
    planOf(logFormatLayout(FORMAT).syntax, 4, [0, 1, 2, 5, 7, 8, 9], value(6)),
    LOG.replace("10.0.0.2 (192.0.2.1)", "10.0.0.2:80"),
  ],
].map(([plan, text]) => [plan, [Buffer.from(`${text}\n`.repeat(3))]]);

test("a mutated text is read the same however it is split, and every line is counted", {
  timeout: TIMEOUT,
}, async () => {
  const outcomes = await asyncCampaign("event files", 600, async (dice) => {
    const [plan, corpus] = dice.pick(SUBJECTS);
    const bytes = mutated(
      dice,
      [mutated(dice, corpus), ...corpus].filter(({ length }) => length > 0),
    );
    const whole = await scan(plan, [{ bytes }]);
    expect(
      await scan(
        plan,
        partsOf(bytes, () => dice.oneIn(2)),
        dice.below(3),
      ),
    ).toEqual(whole);
    if (whole.failure) return "refused";
    const lines = bytes
      .toString("latin1")
      .replace(/(\r\n?|\n)$/, "")
      .split(/\r\n?|\n/);
    expect(whole.lineCount).toBe(lines.length);
    expect(whole.rows.length + whole.skipped).toBeLessThanOrEqual(lines.length);
    return whole.skipped > 0 ? "some skipped" : "read";
  });
  expect(Math.min(outcomes.read, outcomes["some skipped"])).toBeGreaterThan(5);
});
