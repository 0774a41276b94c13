import { describe, expect, it } from "vitest";
import { inspectSource } from "../../src/report/inspect.js";
import { notesOn } from "../../src/report/render/notes.js";
import { buildReport } from "../../src/report/report.js";
import { jsonFor, linesFor, reportOn, sourceOf, VISIT_FIGURES, VISITS } from "./support.js";

const bare = (iso) => iso.slice(0, 19).replace("T", " ");

const EXPORTS = {
  GA4: ({ who, iso, ms, page }) => ({
    event_date: iso.slice(0, 10).replaceAll("-", ""),
    event_timestamp: `${ms}000`,
    user_id: who === 0 ? "member" : null,
    user_pseudo_id: `7${who}.1`,
    user_first_touch_timestamp: "1700000000000000",
    page,
  }),
  Mixpanel: ({ who, ms, page }) => ({
    event: "view",
    properties: {
      $user_id: who === 0 ? "member" : undefined,
      distinct_id: `d${who}`,
      mp_processing_time_ms: ms + 9e8,
      time: ms / 1000,
      current_url_path: page,
    },
  }),
  Amplitude: ({ who, at, iso, page }) => ({
    user_id: who === 0 ? "member" : null,
    device_id: `d${at}`,
    amplitude_id: 1e11 + who,
    server_upload_time: "2026-04-01 00:00:01.000000",
    event_time: `${bare(iso)}.000000`,
    event_properties: { "[Amplitude] Page Path": page },
  }),
  "Segment, with anonymous visitors": ({ who, at, iso, page }) => ({
    userId: at === 2 ? "member" : null,
    anonymousId: `a${who}`,
    receivedAt: "2026-04-01T00:00:01Z",
    timestamp: iso,
    context: { ip: "203.0.113.1", page: { path: page, url: `https://example.org${page}` } },
  }),
  "Segment, with one id a row": ({ who, iso, page }) => ({
    [who === 1 ? "anonymousId" : "userId"]: `a${who}`,
    timestamp: iso,
    properties: { path: page },
  }),
  PostHog: ({ who, iso, page }) => ({
    event: "$pageview",
    distinct_id: `d${who}`,
    created_at: "2026-04-01T00:00:01Z",
    timestamp: iso,
    properties: { $user_id: "member", $pathname: page, $current_url: `https://example.org${page}?a` },
  }),
  Caddy: ({ at, ip, ms, page }) => ({
    ts: ms / 1000,
    user_id: at === 0 ? "admin" : "",
    request: {
      remote_ip: "10.0.0.2",
      client_ip: "10.0.0.2",
      uri: `${page}?n=${at}`,
      headers: { "X-Forwarded-For": [`${ip}, 10.0.0.9`] },
    },
  }),
  "an older Caddy": ({ at, ip, ms, page }) => ({
    ts: ms / 1000,
    request: { remote_addr: `${ip}:500${at}`, uri: page },
  }),
  Traefik: ({ at, ip, iso, page }) => ({
    ClientAddr: `10.0.0.2:500${at}`,
    ClientHost: ip,
    ClientUsername: "-",
    RequestPath: `${page}?n=${at}`,
    StartUTC: iso.replace("Z", ".000000123Z"),
    time: "2026-04-01T00:00:01Z",
  }),
  "nginx as JSON": ({ at, ip, iso, page }) => ({
    time_iso8601: iso,
    remote_addr: "127.0.0.1",
    request: `GET ${page}?n=${at} HTTP/1.1`,
    request_time: 0.002,
    http_x_forwarded_for: ip,
  }),
  "any server's log": ({ at, ip, iso, page }) => ({
    time: iso,
    ip: "10.0.0.2",
    method: "GET",
    url: `${page}?n=${at}`,
    statusCode: 200,
    "x-forwarded-for": ip,
  }),
  "Mixpanel, flattened": ({ at, who, ms, page }) => ({
    distinct_id: who,
    $insert_id: at,
    time: ms,
    current_url_path: page,
  }),
  "PostHog, flattened": ({ who, iso, page }) => ({
    event: "$pageview",
    distinct_id: who,
    timestamp: iso,
    $pathname: page,
  }),
  "nested names": ({ who, iso, page }) => ({ meta: { ts: iso }, context: { user: { id: who }, page } }),
};

describe("exports", () => {
  it.each(Object.entries(EXPORTS))(
    "reads %s with no flag, and with the columns it suggests",
    async (_, shape) => {
      const text = jsonFor(shape);
      expect(await reportOn(text)).toMatchObject(VISIT_FIGURES);
      const { columns, available } = await inspectSource(sourceOf(text));
      expect(available).toEqual(expect.arrayContaining(Object.values(columns)));
      expect(await reportOn(text, { columns })).toMatchObject(VISIT_FIGURES);
    },
  );

  it("takes Amplitude's times as UTC in any zone, in JSON or in a table", async () => {
    const table = linesFor(({ who, iso }) => `${who},${bare(iso)}`, "amplitude_id,event_time\n");
    for (const text of [jsonFor(EXPORTS.Amplitude), table]) {
      expect((await reportOn(text, { timeZone: "Asia/Tokyo" })).lastEvent).toBe(VISIT_FIGURES.lastEvent);
    }
  });

  it("keeps a URL whole in a file that is no server's log", async () => {
    const { top } = await reportOn("ip,time,url\n10.0.0.2,2026-03-02,https://example.org/watch?v=1\n");
    expect(top).toEqual([{ item: "https://example.org/watch?v=1", count: 1 }]);
  });

  it("finds a flag's column by its last part", async () => {
    const { sources } = await reportOn(jsonFor(EXPORTS.Mixpanel), { columns: { item: "distinct_id" } });
    expect(sources[0].columns.item).toBe("properties.distinct_id");
  });
});

describe("columns by their values", () => {
  it.each([
    ["an empty column", "user_id,email,time,page", ({ who, iso }) => `,e${who},${iso}`],
    ["a column of NULL", "user_id,email,time,page", ({ who, iso }) => `NULL,e${who},${iso}`],
    [
      "a date beside a full time",
      "user,date,created_at,page",
      ({ who, iso }) => `${who},${iso.slice(0, 10)},${iso}`,
    ],
    [
      "two loose names",
      "user,order_date,order_time,page",
      ({ who, iso }) => `${who},${iso.slice(0, 10)},${iso}`,
    ],
    ["a duration called time", "user,time,created_at,page", ({ who, iso }) => `${who},0.25,${iso}`],
    ["addresses with ports", "ip,time,page", ({ ip, at, iso }) => `${ip}:500${at},${iso}`],
  ])("gets past %s", async (_, header, cells) => {
    const text = linesFor((visit) => `${cells(visit)},${visit.page}`, `${header}\n`);
    expect(await reportOn(text)).toMatchObject(VISIT_FIGURES);
  });

  it("says which column it passed over", async () => {
    const report = await reportOn("user_id,email,day,sku\n,a@example.org,20260302,x\n");
    expect(notesOn(report)).toEqual(['The first rows have no user in "user_id", so "email" is used.']);
  });

  it("does not take the time of something else for the event's", async () => {
    const report = await reportOn("user,date,signup_time\na,2026-03-02,2020-01-01 10:00\n");
    expect(report.sources[0].columns.time).toBe("date");
    await expect(reportOn("user,time,birth_date\na,45322.5,1990-01-01\n")).rejects.toThrow("serial number");
  });

  it("takes no nested user that most rows lack, unless it is named", async () => {
    const text = jsonFor(({ at, who, iso }) => ({
      created_at: iso,
      actor: { login: who },
      payload: at === 1 ? { issue: { user: { id: 9 } } } : {},
    }));
    await expect(reportOn(text)).rejects.toThrow(/name one with --user.*"actor.login"/);
    expect((await reportOn(text, { columns: { user: "user.id" } })).users).toBe(1);
  });

  it("takes no item from nested fields that tie, or that are lists", async () => {
    const row = { user: "a", day: 20260302, actor: { url: "x" }, repo: { url: "y" }, cart: { sku: [1] } };
    expect(await reportOn(JSON.stringify(row))).toMatchObject({ events: 1, top: [] });
  });

  it("makes one choice for files with one header", async () => {
    const files = ["ann,1.1.1.1", ",1.1.1.1"].map((row) => sourceOf(`user,ip,day\n${row},20260302\n`));
    expect(await buildReport(files)).toMatchObject({ users: 1, eventsWithoutUser: 1 });
  });

  it("takes a column from a folder's name only if the file has none", async () => {
    const source = sourceOf(
      "customer,sku\nann,tea\n",
      "user=x/event=add%20to%20cart/date=2026-03-02/part.csv",
    );
    expect(await buildReport([source])).toMatchObject({
      sources: [{ columns: { user: "customer", time: "date" } }],
      byEvent: [{ event: "add to cart", count: 1 }],
    });
  });

  it("takes a no-break space in a name for a space", async () => {
    const rows = [" ", "\u00a0", "\u202f"].map((space) => `a,20260302,green${space}tea`);
    expect((await reportOn(`user,day,item\n${rows[0]}\n${rows[1]}\n`)).top).toEqual([
      { item: "green tea", count: 2 },
    ]);
    expect((await reportOn(`user,day,item\n${rows.join("\n")}\n`)).top).toEqual([
      { item: "green tea", count: 3 },
    ]);
  });

  it("reads a month's name cut short, but no word that only starts like one", async () => {
    const days = ["5 Sept 2026", "Tues 8 September 2026", "5 Junk 2026", "5 Ma 2026", "Monkey 5 June 2026"];
    expect(await reportOn(`user,day\n${days.map((day) => `a,${day}\n`).join("")}`)).toMatchObject({
      events: 2,
      skipped: 3,
    });
  });
});

describe("a JSON array", () => {
  const rows = VISITS.map(({ who, iso, page }) => ({ user: { id: who }, time: iso, page }));

  it.each([
    ["on one line", JSON.stringify(rows)],
    ["indented", JSON.stringify(rows, null, 2)],
    ["with an object a line", JSON.stringify(rows).replaceAll("},{", "},\n{")],
    [
      "with only its first bracket apart",
      JSON.stringify(rows).replaceAll("},{", "},\n{").replace("[", "[\n"),
    ],
  ])("is read %s", async (_, text) => {
    expect(await reportOn(text)).toMatchObject(VISIT_FIGURES);
  });

  it("is streamed past the longest line, with exact ids and numbered rows", async () => {
    const row = (id) => `{"user":${id},"day":20260302,"note":"${"x".repeat(999)}"}`;
    const many = Array.from({ length: 1200 }, (_, at) => row(2n ** 60n + BigInt(at)));
    expect(await reportOn(`[${many},7]`)).toMatchObject({
      users: 1200,
      sources: [{ format: "JSON array", firstSkipped: [{ line: 1201 }] }],
    });
  });

  it.each([
    ["is cut short after row 5", JSON.stringify(rows).slice(0, -9)],
    ["not valid in row 2", '[{"user":1},{"user":oops}]'],
    ["not valid after the array", `${JSON.stringify(rows)}[]`],
    ["row 1 is longer than 1 MiB", `[{"user":"${"x".repeat(1_200_000)}"}]`],
    ["no rows", "[]"],
  ])("is refused: %s", async (message, text) => {
    await expect(reportOn(text)).rejects.toThrow(message);
  });
});

describe("an unknown format", () => {
  it.each([
    "Mar  2 08:15:00 shop sshd[12]: Accepted key for ann, port 22",
    "ts=2026-03-02T08:15:00Z level=info, user=ann",
    "<events>",
    "Dear diary",
  ])("shows its first line, and names the formats: %s", async (line) => {
    const { message } = await reportOn(`${line}\n${line}\n`).catch((error) => error);
    expect(message).toMatch(/the format is unknown.*Parquet.*--log-format/);
    expect(message).toContain(`The first line is: ${line}`);
    expect(message).not.toContain("--user");
  });

  it("takes no indented JSON for a table", async () => {
    const text = `// export\n${JSON.stringify([{ user: "ann", time: "2026-03-02", item: "tea" }], null, 2)}`;
    await expect(reportOn(text)).rejects.toThrow(/the format is unknown.*first line is: .. export/);
  });

  it.each([
    ["PK\x03\x04\x14\0\0\0[Content_Types].xml", "save its sheet as CSV"],
    ["PK\x03\x04\x14\0\0\0a.json", "zip archive"],
    [Uint8Array.of(0x1f, 0x8b, 8, 0, 0, 0), "ends in .gz"],
    ["PAR1\x15\x04", "cannot be read as Parquet"],
    ["\x7fELF\x02\x01\x01\0\0,\0\0,\0\n", /unknown, and it is not UTF-8 text[ -~]*$/],
    ["\uFFFD\uFFFDu\0s\0e\0r\0", "--encoding utf-16le"],
    ["\uFFFD\uFFFD\0u\0s\0e\0r\0", "--encoding utf-16be"],
    ["user,day\nzo\uFFFD,20260302\n", "--encoding windows-1252"],
    ["K\uFFFDufer,day\nann,20260302\n", "--encoding windows-1252"],
  ])("says what to do with bytes that are not UTF-8 text: %#", async (text, message) => {
    await expect(reportOn(text)).rejects.toThrow(message);
  });
});
