// The forms in which real tools write events, each with the same six generated visits.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { parquetWriteBuffer } from "hyparquet-writer";
import { describe, expect, it } from "vitest";
import { sourcesAt } from "../../src/cli/report-files.js";
import { sourceOf } from "../../src/report/input/blob-source.js";
import { notesOn } from "../../src/report/render/notes.js";
import { buildReport } from "../../src/report/report.js";
import { newDir } from "../durable/support.js";
import { tallykv } from "./run-cli.js";
import { jsonFor, linesFor, reportOn, VISIT_FIGURES, VISITS } from "./support.js";

const BROWSER = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0";
const spaced = (iso) => iso.slice(0, 19).replace("T", " ");
const request = ({ ip, iso, page }, agent = BROWSER) =>
  `${ip} - - [${iso.slice(8, 10)}/Mar/2026:${iso.slice(11, 19)} +0000] "GET ${page} HTTP/1.1" 200 5 "https://example.org/" "${agent}"`;
const LOG = linesFor((visit) => request(visit));
const TABLE = linesFor(({ who, iso, page }) => `u${who},${iso},${page}`, "user,time,item\n");
const extra = (changes, agent) => `${request({ ...VISITS[0], ip: "203.0.113.9", ...changes }, agent)}\n`;
const notes = (report) => notesOn(report).join("\n");
const { top: _, ...WITHOUT_ITEMS } = VISIT_FIGURES;

function folderOf(files) {
  const folder = newDir();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

function parquetOf(columns) {
  const entries = Object.entries(columns);
  return Buffer.from(
    parquetWriteBuffer({
      schema: [
        { name: "root", num_children: entries.length },
        ...entries.map(([name, [element]]) => ({ name, repetition_type: "OPTIONAL", ...element })),
      ],
      columnData: entries.map(([name, [, cellOf]]) => ({ name, data: VISITS.map(cellOf) })),
    }),
  );
}

const TEXT = { type: "BYTE_ARRAY", converted_type: "UTF8" };
const reportOnFile = (bytes, name, options) => buildReport([sourceOf(new File([bytes], name))], options);

describe("who is a user", () => {
  const caddy = (headers) => (visit) => ({
    ts: visit.ms / 1000,
    request: { remote_ip: "162.158.0.1", uri: visit.page, headers: headers(visit) },
  });

  it.each([
    [
      "Caddy's CF-Connecting-IP",
      jsonFor(caddy(({ ip }) => ({ "Cf-Connecting-Ip": [ip], "X-Forwarded-For": ["192.0.2.1"] }))),
    ],
    ["Caddy's Forwarded", jsonFor(caddy(({ ip }) => ({ Forwarded: [`for="${ip}:80";proto=https`] })))],
    [
      "nginx's X-Real-IP",
      jsonFor(({ ip, iso, page }) => ({
        remote_addr: "35.191.0.1",
        http_x_real_ip: ip,
        time_iso8601: iso,
        uri: page,
      })),
    ],
    [
      "a table's True-Client-IP",
      linesFor(({ ip, iso, page }) => `23.0.0.1,${ip},${iso},${page}`, "ip,True-Client-IP,time,page\n"),
    ],
  ])("is the forwarded address behind a public peer: %s", async (_, text) => {
    const report = await reportOn(text);
    expect(report).toMatchObject(VISIT_FIGURES);
    expect(notes(report)).toMatch(/6 requests came through a proxy/);
    expect((await reportOn(text, { columns: { user: "client" } })).users).toBe(1);
  });

  it("is the forwarded address under --user forwarded_for", async () => {
    const text = linesFor(
      (visit) => `${request({ ...visit, ip: "162.158.0.1" })} "${visit.ip}, 162.158.0.${visit.at}"`,
    );
    expect(await reportOn(text, { columns: { user: "forwarded_for" } })).toMatchObject(VISIT_FIGURES);
  });

  it("is not a header that few lines have, nor the server's own address", async () => {
    const forged = linesFor((visit) => `${request(visit)} "${visit.at === 2 ? "192.0.2.1" : "-"}"`);
    expect(await reportOn(forged)).toMatchObject(VISIT_FIGURES);
    const lines = Array.from(
      { length: 12 },
      (_, at) => `${extra({ ip: `192.0.2.${at}` }).trim()} "203.0.113.1"`,
    );
    expect((await reportOn(lines.join("\n"))).users).toBe(12);
  });

  it("is no crawler, and no style, script or image is a page", async () => {
    const crawlers = [
      "Mozilla/5.0 (compatible; bingbot/2.0)",
      "facebookexternalhit/1.1",
      "Scrapy/2.11",
      "NewThingBot/0.1",
    ];
    const assets = ["/site.css?v=2", "/app.min.js", "/logo.PNG", "/favicon.ico", "/a.woff2"];
    const text =
      LOG +
      crawlers.map((agent) => extra({}, agent)).join("") +
      assets.map((page) => extra({ page })).join("");
    const report = await reportOn(text);
    expect(report).toMatchObject({ ...VISIT_FIGURES, sources: [{ crawlers: 4, assets: 5 }] });
    expect(notes(report)).toMatch(/4 requests from crawlers.*\n.*5 requests for styles/);
    const all = await tallykv(["report", "-", "--json", "--all-requests"], { input: text });
    expect(JSON.parse(all.stdout)).toMatchObject({ events: 15, users: 4, notes: [] });
    await expect(reportOn(extra({ page: "/a.css" }))).rejects.toThrow("pass --all-requests");
  });

  it("may be an app's HTTP library, or have no agent", async () => {
    const agents = [
      "okhttp/4.12.0",
      "Shop/3 CFNetwork/1494 Darwin/23",
      "Dart/3.4 (dart:io)",
      "axios/1.7",
      "-",
      "Mozilla/5.0 (Linux; Android 9; CUBOT)",
    ];
    expect(await reportOn(linesFor((visit) => request(visit, agents[visit.at])))).toMatchObject(
      VISIT_FIGURES,
    );
  });

  it("is no crawler in W3C's or Caddy's spelling of the agent", async () => {
    const w3c =
      "#Fields: date time c-ip cs-uri-stem cs(User-Agent)\n2026-03-02 10:00:00 192.0.2.1 / Yahoo!+Slurp\n2026-03-02 10:00:00 192.0.2.2 / Firefox\n";
    const json = jsonFor(caddy(({ at }) => ({ "User-Agent": [at === 0 ? BROWSER : "Googlebot/2.1"] })));
    for (const text of [w3c, json]) expect((await reportOn(text)).events).toBe(1);
  });

  it("is none under a placeholder, though NA is still a country", async () => {
    const words = ["NULL", "\\N", "NA", "-", "(not set)", "undefined", "nan", "None", "#N/A"];
    const rows = [...words, "Nan"].map((word) => `${word},2026-03-02,NA\n`);
    const report = await reportOn(`user,time,country\n${rows.join("")}`, { by: ["country"] });
    expect(report).toMatchObject({
      users: 1,
      eventsWithoutUser: 9,
      breakdowns: [{ rows: [{ name: "NA", events: 10 }] }],
    });
    expect(notes(report)).toMatch(/In 9 events, the user is a word for none/);
  });

  it("is the second of a tool's two ids where the first is a placeholder", async () => {
    const text =
      "userId,anonymousId,timestamp\nann,,2026-03-02\nann,,2026-03-02\nann,,2026-03-02\nnull,a1,2026-03-02\nnull,a2,2026-03-02\n";
    expect(await reportOn(text)).toMatchObject({ users: 3, eventsWithoutUser: 0 });
  });

  it("is one with a fraction of zeros or without, which an item is not", async () => {
    const report = await reportOn(
      "user,time,item\n17001,2026-03-02,2\n17001.0,2026-03-02,2.0\n17001.5,2026-03-02,2\n",
    );
    expect([report.users, report.top.length]).toEqual([2, 2]);
  });

  it("gets a note if a spreadsheet has rounded it", async () => {
    expect(
      notes(await reportOn("user;time\n1.58292E+18;2026-03-02\n1,58292E+18;2026-03-02\n12e345;2026-03-02\n")),
    ).toMatch(/In 2 events, the user is a number that a spreadsheet has rounded/);
  });

  it("may be bytes in Parquet", async () => {
    const ids = [Uint8Array.of(0xff, 1), Uint8Array.of(0xfe, 1), Uint8Array.of(0, 0, 9)];
    const file = parquetOf({
      user: [{ type: "BYTE_ARRAY" }, ({ who }) => ids[who]],
      time: [TEXT, ({ iso }) => iso],
      page: [{ type: "BYTE_ARRAY" }, ({ page }) => Buffer.from(page)],
    });
    expect(await reportOnFile(file, "a.parquet")).toMatchObject(VISIT_FIGURES);
  });
});

describe("which rows", () => {
  const withQueries = (separator, queries) =>
    linesFor(
      ({ at, who, iso, page }) => [`u${who}`, iso, queries[at] ?? "x", page].join(separator),
      `user,time,query,item\n`.replaceAll(",", separator),
    );

  it.each([[{ 1: '"blue mug', 4: 'monitor 24"' }], [{ 1: '"blue" mug' }], [{ 0: '"a', 1: '"b', 5: '"' }]])(
    "a TSV's bare quotes are text: %j",
    async (queries) => expect(await reportOn(withQueries("\t", queries))).toMatchObject(VISIT_FIGURES),
  );

  it("a CSV's stray quote costs one row, which is counted", async () => {
    const report = await reportOn(withQueries(",", { 1: '"blue mug', 4: 'monitor 24"' }));
    expect(report).toMatchObject({ events: 5, skipped: 1, sources: [{ firstSkipped: [{ line: 3 }] }] });
  });

  it("Spark's backslashes escape quotes", async () => {
    const queries = [
      '"{\\"a\\":\\"x\\",\\"b\\":1}"',
      '"5\\""',
      '"C:\\"',
      '"a\\",b"',
      '"two\n\\"lines\\""',
      '""',
    ];
    const report = await reportOn(withQueries(",", queries), { by: ["query"] });
    expect(report).toMatchObject(VISIT_FIGURES);
    expect(new Set(report.breakdowns[0].rows.map(({ name }) => name))).toEqual(
      new Set(['{"a":"x","b":1}', '5"', "C:\\", 'a",b', 'two\n"lines"', null]),
    );
  });

  it("a later header gives the order of the rows below it", async () => {
    const text = linesFor(({ at, who, iso, page }) => {
      const header = { 2: "user,time,item\n", 3: '\uFEFF"Item","More","Time","User"\n' }[at] ?? "";
      return header + (at < 3 ? `u${who},${iso},${page}` : `${page},x,${iso},u${who}`);
    }, "user,time,item\n");
    expect(await reportOn(text)).toMatchObject(VISIT_FIGURES);
    await expect(reportOn(`${TABLE}sku,date,customer\n/a,2026-03-02,ann\n`)).rejects.toThrow(
      /line 8: this is a second header/,
    );
  });

  it("the same content is read once, unless its path gives it other columns", async () => {
    const folder = folderOf({
      "access.log.1": LOG,
      "access.log.1.gz": gzipSync(LOG),
      "day=2026-03-02/a.csv": "user\nann\n",
      "day=2026-03-03/a.csv": "user\nann\n",
    });
    const [plain, packed] = ["access.log.1", "access.log.1.gz"].map((name) => join(folder, name));
    const report = await buildReport([plain, packed, plain].flatMap((path) => sourcesAt(path)));
    expect(report).toMatchObject(VISIT_FIGURES);
    expect(notes(report)).toMatch(
      /1\.gz has the same content as .*log\.1, so it was read once.\n.*log\.1 is named twice/,
    );
    expect((await buildReport(sourcesAt(folder))).events).toBe(8);
  });

  it("two parts of a table both count, even if they hold the same rows", async () => {
    const folder = folderOf({ "part-0.log": LOG, "part-1.log": LOG, "part-1.log.gz": gzipSync(LOG) });
    expect((await buildReport(sourcesAt(folder))).events).toBe(2 * VISIT_FIGURES.events);
  });

  it("files that only start alike are both read", async () => {
    const start = LOG.repeat(2000);
    const folder = folderOf({
      a: `${start}${extra({})}`,
      "b.gz": gzipSync(`${start}${extra({ ip: "203.0.113.8" })}`),
    });
    expect(await buildReport(sourcesAt(folder))).toMatchObject({ events: 24_002, users: 5 });
  });

  it.each([
    ["Hudi", ".hoodie/hoodie.properties"],
    ["Hudi", ".hoodie_partition_metadata"],
    ["Iceberg", "metadata/v1.metadata.json"],
    ["Iceberg", "metadata/00003-1f2e.metadata.json"],
  ])("a table of %s is refused, by %s", (kind, name) =>
    expect(() => sourcesAt(folderOf({ "data/a.csv": TABLE, [name]: "" }))).toThrow(`${kind} table`),
  );

  it("Caddy's own messages are no events", async () => {
    const access = ({ ip, ms, page }, logger) =>
      JSON.stringify({ ts: ms / 1000, logger, request: { remote_ip: ip, uri: page } });
    const text = linesFor(
      (visit) => `${access(visit, "http.log.error.log0")}\n${access(visit, "http.log.access.log0")}`,
      '{"ts":1772400000.5,"msg":"serving"}\n',
    );
    const report = await reportOn(text);
    expect(report).toMatchObject(VISIT_FIGURES);
    expect(notes(report)).toMatch(/7 lines of the server's own messages/);
  });

  it("a folder's files with no events are passed over, and those with unreadable events are not", async () => {
    const others = {
      "error.log":
        '2026/03/02 01:00:00 [error] 7#7: *1 open() failed, client: 192.0.2.1, server: a, request: "GET / HTTP/1.1"\n'.repeat(
          3,
        ),
      ELBAccessLogTestFile: "Enable AccessLog for ELB: app/shop/1 at 2026-03-02T00:00:00.000Z\n",
      "messages.json": '{"ts":1772400000,"msg":"serving"}\n',
    };
    const report = await buildReport(sourcesAt(folderOf({ "access.log": LOG, ...others })));
    expect(report).toMatchObject(VISIT_FIGURES);
    expect(notes(report).match(/was passed over, since it holds no events/g)).toHaveLength(3);
    await expect(buildReport(sourcesAt(folderOf(others)))).rejects.toThrow("no file has a readable row");
    await expect(
      buildReport(sourcesAt(folderOf({ "a.csv": TABLE, "b.csv": "user,time\nann,45322\n" }))),
    ).rejects.toThrow("b.csv: no row");
  });

  const STAMP = "2026-03-02T01:10:05.123456789Z";
  const WRAPPERS = {
    Docker: (line) => JSON.stringify({ log: `${line}\n`, stream: "stdout", time: STAMP }),
    Compose: (line) => `web-1  | ${line}`,
    "Compose with times": (line) => `shop_web_1 | ${STAMP} ${line}`,
    Kubernetes: (line) => `${STAMP} stdout F ${line}`,
    syslog: (line) => `Mar  2 01:10:05 web1 nginx[12]: ${line}`,
    "syslog of RFC 5424": (line) => `<190>1 ${STAMP} web1 nginx 12 - - ${line}`,
  };

  it.each(Object.entries(WRAPPERS))("the wrapper of %s is taken off", async (_, wrap) => {
    const wrapped = (text) => text.replace(/.+/g, wrap);
    const behindProxy = linesFor((visit) => `${request({ ...visit, ip: "172.18.0.1" })} "${visit.ip}"`);
    const json = jsonFor(({ ip, iso, page }) => ({ remote_addr: ip, time_iso8601: iso, uri: page }));
    for (const text of [LOG, behindProxy, json])
      expect(await reportOn(wrapped(text))).toMatchObject(VISIT_FIGURES);
    const custom = linesFor(({ ip, iso, page }) => `${ip} at=${iso} ${page}`);
    expect(
      await reportOn(wrapped(custom), { logFormat: "$remote_addr at=$time_iso8601 $uri" }),
    ).toMatchObject(VISIT_FIGURES);
  });

  it("a table is not taken for Compose's prefix", async () =>
    expect(await reportOn(TABLE.replaceAll(",", " | "))).toMatchObject(VISIT_FIGURES));

  it("start-up lines do not hide the format, and are counted", async () => {
    const start = "2026/03/02 01:00:00 [notice] 1#1: using epoll, start worker\n".repeat(90);
    for (const text of [LOG, jsonFor(({ ip, iso, page }) => ({ user: ip, time: iso, page }))])
      expect(await reportOn(start + text)).toMatchObject({ ...VISIT_FIGURES, skipped: 90 });
  });
});

describe("which columns", () => {
  it.each(
    Object.entries({
      Umami: linesFor(
        ({ at, who, iso, page }) => `w,s${who},v${at},${page},1,,,${spaced(iso)}`,
        "website_id,session_id,visit_id,url_path,event_type,event_name,distinct_id,created_at\n",
      ),
      Snowplow: linesFor(
        ({ at, who, iso, page }) =>
          `2026-03-09 00:00:00,2026-03-08 00:00:00,${at === 0 ? "m" : ""},d${who},https://a${page},${page},${spaced(iso)}`,
        "etl_tstamp,collector_tstamp,user_id,domain_userid,page_url,page_urlpath,derived_tstamp\n",
      ),
      Shopify: linesFor(
        ({ at, who, iso, page }) => `#${at},b${who}@example.org,,${spaced(iso)} +0000,${page},,7`,
        "Name,Email,Paid at,Created at,Lineitem name,Lineitem sku,Device ID\n",
      ),
      mongoexport: jsonFor(({ at, who, iso, ms, page }) => ({
        userId: { $oid: `0${who}` },
        ip: "192.0.2.1",
        item: page,
        createdAt: { $date: at % 2 ? iso : { $numberLong: String(ms) } },
      })),
      Cloudflare: jsonFor(({ at, ip, ms, page }) => ({
        ClientIP: ip,
        ClientRequestURI: `${page}?${at}`,
        EdgeEndTimestamp: 1,
        EdgeStartTimestamp: `${ms}000000`,
      })),
      "Google's balancer": jsonFor(({ ip, iso, page }) => ({
        httpRequest: { remoteIp: ip, requestUrl: `https://example.org${page}?a`, userAgent: BROWSER },
        receiveTimestamp: "2026-03-09T00:00:00Z",
        timestamp: iso,
      })),
    }),
  )("knows the export of %s", async (_, text) => {
    expect(await reportOn(text)).toMatchObject({ ...VISIT_FIGURES, byEvent: [] });
    expect((await reportOn(text, { timeZone: "Asia/Tokyo" })).lastEvent).toBe(VISIT_FIGURES.lastEvent);
  });

  it("knows Stripe's, with a guest's e-mail address for an id", async () => {
    const row = ({ who, iso }) =>
      `${spaced(iso)},9.00,${who === 1 ? "" : `cus_${who}`},${who === 0 ? "" : `b${who}@example.org`}`;
    expect(
      await reportOn(linesFor(row, "Created date (UTC),Amount,Customer ID,Customer Email\n")),
    ).toMatchObject(WITHOUT_ITEMS);
  });

  it("takes no item from Amplitude's data.path", async () => {
    const text = jsonFor(({ who, iso }) => ({
      amplitude_id: who,
      event_time: spaced(iso),
      data: { path: "/2/httpapi" },
    }));
    expect(await reportOn(text)).toMatchObject({ ...VISIT_FIGURES, top: [] });
  });

  it("reads PostHog's properties from Parquet, whatever .gz in its name means", async () => {
    const file = parquetOf({
      distinct_id: [TEXT, ({ ip }) => ip],
      event: [TEXT, () => "$pageview"],
      timestamp: [TEXT, ({ iso }) => iso],
      properties: [TEXT, ({ page }) => JSON.stringify({ $pathname: page, price: 2 })],
    });
    for (const bytes of [file, gzipSync(file)])
      expect(await reportOnFile(bytes, "a.parquet.gz", { value: "price" })).toMatchObject({
        ...VISIT_FIGURES,
        value: { sum: 12 },
      });
  });

  it.each([
    ["Time (UTC)", 0],
    ["event_time_utc", 0],
    ["Time (GMT+2)", -2],
  ])("takes the zone from a header such as %s", async (name, hours) => {
    const { lastEvent } = await reportOn(`user,${name}\nann,2026-03-02 12:00\n`, { timeZone: "Asia/Tokyo" });
    expect(lastEvent).toBe(`2026-03-02T${12 + hours}:00:00.000Z`);
  });

  it("follows Parquet's flag on a time of day, and keeps a FLOAT's value", async () => {
    const fileIn = (isAdjustedToUTC) =>
      parquetOf({
        user: [TEXT, ({ ip }) => ip],
        date: [TEXT, ({ iso }) => iso.slice(0, 10)],
        time: [
          { type: "INT32", logical_type: { type: "TIME", unit: "MILLIS", isAdjustedToUTC } },
          ({ ms }) => ms % 86_400_000,
        ],
        price: [{ type: "FLOAT" }, ({ at }) => (at === 0 ? 123456.78 : 0.1)],
      });
    const options = { timeZone: "Asia/Tokyo", value: "price" };
    expect(await reportOnFile(fileIn(true), "a", options)).toMatchObject({
      lastEvent: VISIT_FIGURES.lastEvent,
      value: { sum: 123457.28 },
    });
    expect((await reportOnFile(fileIn(false), "a", options)).lastEvent).toBe("2026-03-03T14:50:00.000Z");
  });

  it("has a Combined log's referrer and agent", async () => {
    const { breakdowns } = await reportOn(LOG, { by: ["referrer", "agent"] });
    expect(breakdowns.map(({ rows }) => rows)).toMatchObject([
      [{ name: "https://example.org/", events: 6 }],
      [{ name: BROWSER }],
    ]);
  });

  it("says that a file has no header, and takes columns by number", async () => {
    const text = linesFor(({ who, ms, page }) => `${who + 1},${page},3,${ms / 1000}`);
    await expect(reportOn(text)).rejects.toThrow(
      "the file has no header: give --user a column's number, from 1 to 4",
    );
    const columns = { user: "1", item: "2", time: "4" };
    for (const head of ["", "who,what,n,at\n"])
      expect(await reportOn(head + text, { columns })).toMatchObject(VISIT_FIGURES);
  });

  it.each([
    "2026年3月2日 15:04",
    "2026年03月02日15:04:00",
    "2026年3月2日 下午3:04",
    "2026年3月2日(月) 15時04分",
    "2026년 3월 2일 오후 3:04",
  ])("reads %s", async (time) =>
    expect((await reportOn(`user,time\nann,${time}\n`)).lastEvent).toBe("2026-03-02T15:04:00.000Z"),
  );

  it("names the column of a time that it cannot read", () =>
    expect(reportOn("user,Order Date\nann,soon\n")).rejects.toThrow('the time "soon" in "Order Date"'));
});

describe("packings and outputs", () => {
  it("unpacks .zst", async () => {
    // One frame with one block that is stored as it is.
    const size = Buffer.byteLength(TABLE);
    const frame = Buffer.concat([
      Uint8Array.of(0x28, 0xb5, 0x2f, 0xfd, 0x20, size, (size << 3) | 1, size >> 5, 0),
      Buffer.from(TABLE),
    ]);
    expect(await reportOnFile(frame, "a.csv.zst")).toMatchObject(VISIT_FIGURES);
    await expect(reportOnFile(frame.subarray(0, 40), "a.csv.zst")).rejects.toThrow(
      "cannot be unpacked as zstd",
    );
  });

  it.each([
    ["xz", "fd377a585a000004"],
    ["bzip2", "425a6839314159265359"],
    ["lz4", "04224d186440a7"],
    ["zstd", "28b52ffd2400"],
  ])("names %s", (packing, start) =>
    expect(reportOnFile(Buffer.from(start, "hex"), "events")).rejects.toThrow(
      `this is packed with ${packing}`,
    ),
  );

  it("leaves no table of an earlier run in the folder of --csv, and no other file is touched", async () => {
    const folder = folderOf({ "out/value.csv": "my,own\n" });
    const run = (input, ...flags) =>
      tallykv(["report", "-", "--csv", join(folder, "out"), ...flags], { input });
    const present = () =>
      ["hours", "breakdowns", "value"].filter((name) => existsSync(join(folder, "out", `${name}.csv`)));
    await run(TABLE, "--by", "item");
    expect(present()).toEqual(["hours", "breakdowns", "value"]);
    await run("user,day\nann,2026-03-02\n");
    expect(present()).toEqual(["value"]);
  });
});
