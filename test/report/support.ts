import { buildReport } from "../../src/report/report.js";

export const sourceOf = (text, name = "events", chunkLength = 65_536) => ({
  name,
  *open() {
    for (let at = 0; at < text.length; at += chunkLength) yield text.slice(at, at + chunkLength);
  },
});

export const reportOn = (text, options = {}) => buildReport([sourceOf(text)], options);

/** A report without the account of its sources, which differs by format. */
export const figuresOf = ({ sources: _, ...figures }) => figures;
