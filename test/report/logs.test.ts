import { describe, expect, it } from "vitest";
import { notesOn } from "../../src/report/render/notes.js";
import { jsonFor, linesFor, reportOn, VISIT_FIGURES } from "./support.js";

const local = (iso) => `${iso.slice(8, 10)}/Mar/2026:${iso.slice(11, 19)} +0000`;
const AGENT = '"-" "Browser/120.0.0.0 (X11, like Gecko)"';

/** IP stands for the visitor, N for the line's number, and * for the middle of a Common log line. */
const logOf = (template) =>
  linesFor(({ at, ip, iso, page }) =>
    template
      .replaceAll("IP", ip)
      .replace("N", at)
      .replace("*", `- - [${local(iso)}] "GET ${page}?n=${at} HTTP/1.1" 200 5`),
  );

describe("Common and Combined logs", () => {
  it.each([
    `10.0.0.2 * ${AGENT} "IP"`,
    `172.18.0.1:500N * ${AGENT} "IP, 10.0.9.9"`,
    `::1 * ${AGENT} "unknown, IP:500N"`,
    `127.0.0.1 * ${AGENT} IP, 10.0.9.9`,
    `10.0.0.2 * ${AGENT} 0.002 10.0.0.4:80 "IP"`,
    `10.0.0.2 * ${AGENT} rt=0.002 xff="IP"`,
    `10.0.0.2 * ${AGENT} "X-Forwarded-For: IP"`,
    '10.0.0.2 * "IP"',
    `162.158.10.1 * ${AGENT} "IP"`,
    `35.191.0.1 * ${AGENT} "IP, 34.120.0.9"`,
    `162.158.10.1 * ${AGENT} "-" cf_connecting_ip="IP"`,
    "162.158.10.1 (IP) *",
    `IP 10.0.0.2 * ${AGENT}`,
    `IP, 10.0.9.9 10.0.0.2 * ${AGENT}`,
    `"IP" 10.0.0.2 *`,
    "2001:db8::IP 10.0.0.2 *",
    "10.0.0.2 IP *",
    "10.0.0.2 (IP, 10.0.9.9) *",
    "10.0.0.2 - [IP] *",
    "example.org:443 10.0.0.2 (IP) *",
  ])("finds the visitor behind a proxy in %s", async (template) => {
    const report = await reportOn(logOf(template));
    expect(report).toMatchObject(VISIT_FIGURES);
    expect(notesOn(report).join()).toMatch(/6 requests .*X-Forwarded-For.*--user client/);
    const peers = await reportOn(logOf(template), { columns: { user: "client" } });
    expect([peers.users, notesOn(peers)]).toEqual([1, []]);
  });

  it.each([
    "IP:500N *",
    "[2001:db8::IP]:500N *",
    "user:IP *",
    "IP, 10.0.9.9 *",
    "- IP *",
    "IP (-) *",
    "203.0.113.9:443 IP *",
    `IP * ${AGENT} "10.0.0.N"`,
  ])("takes the peer in %s", async (template) => {
    const report = await reportOn(logOf(template));
    expect(report).toMatchObject({ ...VISIT_FIGURES, sources: [{ columns: { user: "client" } }] });
    expect(notesOn(report)).toEqual([]);
  });

  it.each([
    `${AGENT} 0.002 10.0.0.N:80`,
    `${AGENT} "10.0.0.N:80"`,
    `${AGENT} host="203.0.113.N"`,
    '"-" "203.0.113.N"',
  ])("takes no other address for the header in %s", async (ending) =>
    expect((await reportOn(logOf(`10.0.0.2 * ${ending}`))).users).toBe(1),
  );

  it("says when most requests may hide behind a proxy", async () => {
    const asJson = ({ iso, page }) => ({ ts: iso, request: { remote_ip: "172.18.0.1", uri: page } });
    for (const text of [logOf("10.0.0.2 *"), logOf(`::1 * ${AGENT} "-"`), jsonFor(asJson)]) {
      expect(notesOn(await reportOn(text))).toEqual([
        expect.stringMatching(/^6 requests came from a private address .* count as one user/),
      ]);
      expect(notesOn(await reportOn(text, { columns: { user: "client" } }))).toEqual([]);
    }
    expect(notesOn(await reportOn(logOf("127.0.0.1 *") + logOf("IP *")))).toEqual([]);
  });

  it("keeps ids with a colon apart, and finds an intranet's visitors on either side of the proxy", async () => {
    for (const template of ["user:N *", "10.1.1.N 10.0.0.2 *", "10.0.0.2 10.1.1.N *"]) {
      expect((await reportOn(logOf(template))).users).toBe(6);
    }
  });
});

describe("other logs", () => {
  const stamp = (iso, gap) => iso.slice(0, 19).replace("T", gap);

  it("reads IIS's in UTC, as its fields change", async () => {
    const text = linesFor(({ at, ip, iso, page }) => {
      if (at < 3) return `${stamp(iso, " ")} 10.0.0.4 ${page} ${ip} 15`;
      return `#Fields: c-ip cs-uri-stem date time X-Forwarded-For\n10.0.0.2 ${page} ${stamp(iso, " ")} ${ip},+10.0.9.9`;
    }, "#Software: IIS\n#Fields: date time s-ip cs-uri-stem c-ip time-taken\n");
    expect(await reportOn(text)).toMatchObject(VISIT_FIGURES);
    expect(
      await reportOn(`${text}cut short\n`, { timeZone: "Asia/Tokyo", columns: { user: "client" } }),
    ).toMatchObject({
      lastEvent: VISIT_FIGURES.lastEvent,
      skipped: 1,
      users: 3,
      sources: [{ format: "W3C log" }],
    });
  });

  it("reads CloudFront's", async () => {
    const head = "#Version: 1.0\n#Fields: date time x-edge-location c-ip cs-uri-stem x-forwarded-for\n";
    const text = linesFor(({ ip, iso, page }) => `${stamp(iso, "\t")}\tLAX1\t${ip}\t${page}\t-`, head);
    expect(await reportOn(text)).toMatchObject(VISIT_FIGURES);
  });

  it.each([
    ["https ", ""],
    ["", ""],
    ["h2 ", "2001:db8::"],
  ])("reads a load balancer's: %#", async (type, prefix) => {
    const text = linesFor(
      ({ at, who, ip, iso, page }) =>
        `${type}${iso} app/shop/1 ${prefix ? prefix + who : ip}:500${at} - -1 -1 -1 200 - 40 512 ` +
        `"GET https://example.org:443${page}?n=${at} HTTP/1.1" "Browser/1.0" - -`,
    );
    expect(await reportOn(text, { columns: { event: "status" } })).toMatchObject({
      ...VISIT_FIGURES,
      byEvent: [{ event: "200" }],
    });
  });

  it.each([
    ["$time_iso8601|$remote_addr|$request_uri", ({ at, ip, iso, page }) => `${iso}|${ip}|${page}?n=${at}`],
    [
      "$time_local $http_x_forwarded_for $remote_addr $request $request_time",
      ({ ip, iso, page }) => `${local(iso)} ${ip}, 10.0.9.9 10.0.0.2 GET ${page} HTTP/1.1 0.002`,
    ],
    [
      `log_format main '"$http_user_agent" $msec '\n  '$remote_addr:$remote_port\\t$host$uri';`,
      ({ at, who, ms, page }) => `"a \\" b" ${ms / 1000}.000 2001:db8::${who}:500${at}\texample.org${page}`,
    ],
  ])("reads the log format %s", async (logFormat, line) => {
    expect(await reportOn(`${linesFor(line)}other\n`, { logFormat })).toMatchObject({
      ...VISIT_FIGURES,
      skipped: 1,
      sources: [{ firstSkipped: [{ line: 7, reason: "it does not match --log-format" }] }],
    });
  });

  it("is not slowed by long lines that nearly match", async () => {
    const junk = [" a", ", ", ' "', " [", "\\", "a-"].map((piece) => piece.repeat(60_000));
    const lines = junk.flatMap((text) => [text, `${logOf("10.0.0.2 *").split("\n")[0]} ${text}`]);
    const start = performance.now();
    expect((await reportOn(`${logOf("IP *")}${lines.join("\n")}\n`)).events).toBe(12);
    expect(performance.now() - start).toBeLessThan(10_000);
  });
});
