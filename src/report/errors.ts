/** A fault in the input or the options, which the person who runs the report can mend. */
export class ReportError extends Error {
  override name = "ReportError";
}

/** In a folder, such a file is passed over with a note. A log's folder has an error log too. */
export class NoEvents extends ReportError {}

/** In a folder, such a file needs no note: Spark writes them. */
export class EmptyFile extends NoEvents {}

export const ENCODING_HINT = "is not UTF-8: name the file's encoding, as in --encoding windows-1252";

const LONGEST_QUOTE = 60;

export const quoted = (text: string): string =>
  JSON.stringify(text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text);

/** Where a row is, in a format with lines or without. */
export const placeIn = (format: string, line: number): string =>
  `${format === "Parquet" || format === "JSON array" ? "row" : "line"} ${line}`;

/** Puts a file's name before the message of any `ReportError` from `work`. */
export async function naming<T>(name: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof ReportError) error.message = `${name}: ${error.message}`;
    throw error;
  }
}
