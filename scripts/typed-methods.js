// Reads the method declarations in src/families/, for the command reference and the test of its coverage.
import { readFileSync } from "node:fs";
import { parse } from "@babel/parser";

const FAMILIES = {
  strings: "Strings",
  bitmaps: "Bitmaps",
  hyperloglogs: "HyperLogLogs",
  sets: "Sets",
  "sorted-sets": "Sorted sets",
  geo: "Geo",
  hashes: "Hashes",
  lists: "Lists",
  streams: "Streams",
  bloom: "Bloom filters",
  cuckoo: "Cuckoo filters",
  "count-min": "Count-min sketches",
  "top-k": "Top-K",
  "t-digest": "T-digests",
  keys: "Keys",
  scripts: "Scripts and functions",
  server: "The whole store",
  sessions: "Sessions",
};

/** By family, the start of its commands' names. */
const PREFIXES = { bloom: "bf", cuckoo: "cf", "count-min": "cms", "top-k": "topk", "t-digest": "tdigest" };

/** What the reference shows for the names that only the declarations use, given their type arguments. */
const PLAIN_NAMES = {
  Gives: ([_mode, reply]) => reply,
  Ok: () => '"OK"',
  Status: ([text, words = text]) => words,
  MapReply: ([text]) => `Record<string, ${text}>`,
  Entry: () => "[id, fieldsAndValues: string[]]",
  Delivered: () => "[id, fieldsAndValues: string[] | null, idle?, deliveries?]",
  Named: ([_text, value]) => `Record<string, ${value}>`,
  Figures: ([_text, value]) => `Record<string, ${value}>`,
  Described: () => "Record<string, unknown>",
  LcsMatches: () => "{ matches: [[start1, end1], [start2, end2], length?][], len: number }",
  Counter: () => "number | bigint",
  TypeName: () => "string",
  Text: () => "string",
};

const isPlainName = (node) =>
  node.type === "TSTypeReference" && Object.hasOwn(PLAIN_NAMES, node.typeName.name);

const childrenOf = (node) =>
  Object.values(node)
    .flat()
    .filter((child) => typeof child?.type === "string" && child.start >= node.start && child.end <= node.end)
    .sort((a, b) => a.start - b.start);

/** A type as a caller of the text methods sees it. What has no plainer name stays as it is written. */
function plainType(node, source) {
  if (isPlainName(node)) {
    const typeArguments = node.typeParameters?.params ?? [];
    return PLAIN_NAMES[node.typeName.name](typeArguments.map((type) => plainType(type, source)));
  }
  let text = "";
  let position = node.start;
  for (const child of childrenOf(node)) {
    const plain = plainType(child, source);
    const needsBrackets = node.type === "TSArrayType" && isPlainName(child) && plain.includes(" | ");
    text += source.slice(position, child.start) + (needsBrackets ? `(${plain})` : plain);
    position = child.end;
  }
  return (text + source.slice(position, node.end)).replace(/\s+/g, " ");
}

const syntaxOf = (parameters) =>
  parameters.map((each) => (each.type === "RestElement" ? `${each.argument.name}...` : each.name)).join(" ");

// A doc comment ends with the call's syntax in backticks wherever the parameters' names do not show it.
const DOC_COMMENT = /^\* (?<summary>.+?\.)(?: `(?<syntax>[^`]+)`)? $/;

function overloadOf(method, source, path) {
  const doc = DOC_COMMENT.exec(method.leadingComments?.at(-1).value ?? "")?.groups;
  if (!doc)
    throw new Error(`${path}:${method.loc.start.line}: every overload needs a doc comment of one line`);
  return {
    name: method.key.name,
    summary: doc.summary,
    syntax: doc.syntax ?? syntaxOf(method.parameters),
    reply: plainType(method.typeAnnotation.typeAnnotation, source),
  };
}

/** The methods of a file's exported interfaces. */
const methodsIn = (source) =>
  parse(source, { sourceType: "module", plugins: ["typescript"] })
    .program.body.filter(({ declaration }) => declaration?.type === "TSInterfaceDeclaration")
    .flatMap(({ declaration }) => declaration.body.body)
    .filter((member) => member.type === "TSMethodSignature");

export function readFamilies() {
  return Object.entries(FAMILIES).map(([family, title]) => {
    const path = `src/families/${family}/methods.ts`;
    const source = readFileSync(new URL(`../${path}`, import.meta.url), "utf8");
    const prefix = PREFIXES[family];
    const overloads = methodsIn(source).map((method) => overloadOf(method, source, path));
    return {
      title,
      prefix,
      overloads: overloads.map((each) => (prefix ? { ...each, name: `${prefix}.${each.name}` } : each)),
    };
  });
}
