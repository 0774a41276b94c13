import { buildReport } from "../../src/report/report.js";

export const sourceOf = (text, name = "events", chunkLength = 65_536) => ({
  name,
  *open() {
    const bytes = Buffer.from(text);
    for (let at = 0; at < bytes.length; at += chunkLength) yield bytes.subarray(at, at + chunkLength);
  },
});

export const reportOn = (text, options = {}) => buildReport([sourceOf(text)], options);

/** A report without the account of its sources, which differs by format. */
export const figuresOf = ({ sources: _, ...figures }) => figures;

/** Six generated visits by three people, over two days. */
export const VISITS = [
  [0, "2026-03-02T08:15:00Z", "/home"],
  [1, "2026-03-02T09:40:10Z", "/shop"],
  [0, "2026-03-02T23:30:00Z", "/home"],
  [2, "2026-03-03T00:20:00Z", "/home"],
  [0, "2026-03-03T12:00:05Z", "/shop"],
  [2, "2026-03-03T23:50:00Z", "/help"],
].map(([who, iso, page], at) => ({ at, who, iso, page, ms: Date.parse(iso), ip: `198.51.100.${who + 1}` }));

export const VISIT_FIGURES = {
  events: 6,
  skipped: 0,
  users: 3,
  eventsWithoutUser: 0,
  lastEvent: "2026-03-03T23:50:00.000Z",
  days: [
    { day: "2026-03-02", events: 3, users: 2 },
    { day: "2026-03-03", events: 3, users: 2, returning: 1 },
  ],
  top: [
    { item: "/home", count: 3 },
    { item: "/shop", count: 2 },
    { item: "/help", count: 1 },
  ],
};

export const linesFor = (line, head = "") => `${head}${VISITS.map(line).join("\n")}\n`;
export const jsonFor = (shape) => linesFor((visit) => JSON.stringify(shape(visit)));
