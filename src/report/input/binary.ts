// Names what a file is when it is not text, so that its bytes are never shown as column names.

const LENGTH_SEEN = 4096;
/** ASCII in UTF-16, after any byte-order mark. */
const UTF_16 = /^\uFFFD{0,2}(\0?)(?:[^\0]\0){3}/;
const CONTROLS = /[^\P{Cc}\t-\r]/gu;

/** A page's header or the footer follows the magic word, which tells it from a table whose first column is PAR1. */
export const PARQUET_START = "PAR1\x15";

/** By their first bytes. Those with an ending are unpacked if the file's name has it. */
const PACKINGS: [packing: string, start: RegExp, ending?: string][] = [
  ["gzip", /^1f8b08/, ".gz"],
  ["zstd", /^(28b52ffd|5.2a4d18)/, ".zst"],
  ["xz", /^fd377a585a00/],
  ["lzma", /^5d0000/],
  ["bzip2", /^425a683.(314159|177245)/],
  ["lz4", /^(04224d18|02214c18)/],
  ["Snappy", /^(ff060000734e6150|82534e41505059)/],
  ["lzip", /^4c5a495001/],
  ["lzop", /^894c5a4f00/],
  ["compress", /^1f9d/],
  ["7-Zip", /^377abcaf271c/],
  ["RAR", /^526172211a07/],
];
/** These have no mark of their own in their bytes. */
const PACKINGS_BY_NAME: Record<string, string> = { br: "Brotli", snappy: "Snappy", deflate: "deflate" };

export const hex = (bytes: Uint8Array): string =>
  Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

function packingAdvice(bytes: Uint8Array, start: string, name: string): string | undefined {
  const first = hex(bytes.subarray(0, 8));
  const byName = isBinary(start)
    ? PACKINGS_BY_NAME[/\.(br|snappy|deflate)$/i.exec(name)?.[1].toLowerCase() ?? ""]
    : undefined;
  const [packing = byName, , ending] = PACKINGS.find(([, mark]) => mark.test(first)) ?? [];
  if (packing)
    return `this is packed with ${packing}: unpack it${ending ? `, or give it a name that ends in ${ending}` : " first"}`;
  return hex(bytes.subarray(257, 262)) === "7573746172"
    ? "this is a tar archive: unpack it, and name the folder"
    : undefined;
}

/** What to do with a file of a known kind, given its first bytes and their text. Undefined for any other. */
export function adviceFor(bytes: Uint8Array, head: string, name: string): string | undefined {
  const start = head.slice(0, LENGTH_SEEN);
  const isZip = start.startsWith("PK\x03\x04");
  const isNamedWorkbook = /\.(xls[xmb]?|ods)$/i.test(name) && start.includes("\0");
  if (isNamedWorkbook || (isZip && /\[Content_Types\]|xl\/|opendocument\.spreadsheet/.test(start))) {
    return "this is a workbook, such as .xlsx: save its sheet as CSV";
  }
  if (isZip) return "this is a zip archive: unpack it, and name the folder";
  const unpacking = packingAdvice(bytes, start, name);
  if (unpacking) return unpacking;
  const [isWide, bigEnd] = UTF_16.exec(start) ?? [start.startsWith("\uFFFD\uFFFD") && start.includes("\n\0")];
  return isWide
    ? `this is not UTF-8: if it is UTF-16, pass --encoding utf-16${bigEnd ? "be" : "le"}`
    : undefined;
}

export function isBinary(head: string): boolean {
  // A log starts with zeros if it was emptied while it was being written.
  const start = head.replace(/^\0+/, "").slice(0, LENGTH_SEEN);
  // A short table may have a few controls in its names. Other bytes also give zeros, or fail to decode.
  return /[\0\uFFFD]/.test(start) && 20 * (start.match(CONTROLS)?.length ?? 0) > start.length;
}
