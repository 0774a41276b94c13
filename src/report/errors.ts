/** A fault in the input or the options, which the person who runs the report can mend. */
export class ReportError extends Error {
  override name = "ReportError";
}

const LONGEST_QUOTE = 60;

export const quoted = (text: string): string =>
  JSON.stringify(text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text);
