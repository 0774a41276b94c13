// Shortens the engine's own property names in dist/. A user's minifier cannot know which are safe, and leaves them all.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, sep } from "node:path";
import { transform } from "esbuild";
import { filesIn, nodesIn } from "./syntax.js";

const ENGINE = ["families", "kernel", "lua", "numbers", "rdb", "resp", "snapshot", "wasm"];
/** These declare names that users know. */
const PUBLIC = /(methods|skipped)\.ts$/;
/** These reach beneath the public API, and are not built. */
const CALLERS = ["bench", "examples/playground"];
const LETTERS = [..."etnrsioaulcdhfpmgbyvwkxzjqETNRSIOAULCDHFPMGBYVWKXZJQ"];

function propertyOf(node) {
  if (node.type === "TSParameterProperty") return (node.parameter.left ?? node.parameter).name;
  return node.computed ? undefined : (node.property ?? node.key)?.name;
}

/** The prototypes in bench/ get these under their whole names, from `exportsOf`. */
const isCoreExport = ({ object }) => object !== undefined && (propertyOf(object) ?? object.name) === "wasm";

/** The properties of the platform and of libraries. Checked code can use no foreign one but these. */
function foreignNames() {
  const files = execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "--listFilesOnly"]);
  return String(files)
    .split(/\r?\n/)
    .filter((path) => path.includes("node_modules"))
    .flatMap((path) => readFileSync(path, "utf8").match(/(?<=^\s*(?:\w+ )*)\w+(?=\??[:(<])/gm) ?? []);
}

/** A name can go if the core exports it or one of the engine's objects has it, and nothing else declares it or spells it out. */
function sortNames() {
  const callers = CALLERS.flatMap((folder) => readdirSync(folder).map((name) => join(folder, name))).filter(
    (path) => path.endsWith(".js"),
  );
  const reached = callers.flatMap(nodesIn).filter((node) => !isCoreExport(node));
  const kept = new Set([...foreignNames(), ...reached.map(propertyOf)]);
  const own = new Set();
  const uses = new Map();
  for (const path of filesIn("src", /\.ts$/)) {
    const isHidden = ENGINE.includes(path.split(sep)[1]) && !PUBLIC.test(path);
    const nodes = nodesIn(path);
    const types = new Set(nodes.map((node) => node.type === "TSLiteralType" && node.literal));
    for (const node of nodes.filter((each) => !types.has(each))) {
      const name = propertyOf(node);
      uses.set(name, (uses.get(name) ?? 0) + 1);
      if (node.type === "StringLiteral") kept.add(node.value);
      else if (node.type === "ObjectExpression") {
        // Tables such as Lua's libraries are read by their keys, which are never in camel case.
        for (const key of node.properties.map(propertyOf))
          (isHidden && /^[a-z]+[A-Z]/.test(key) ? own : kept).add(key);
      } else if (/^(Class(Method|Property)|TSParameterProperty)$/.test(node.type)) {
        if (isHidden) own.add(name);
        else if (node.accessibility !== "private" && !node.override) kept.add(name);
      } else if (node.type.startsWith("TS") && !isHidden) kept.add(name);
      else if (node.type === "TSMethodSignature" && path.endsWith("exports.ts")) own.add(name);
    }
  }
  const names = [...own].filter((name) => !kept.has(name)).sort((a, b) => uses.get(b) - uses.get(a));
  return { names, taken: new Set([...kept, ...uses.keys()]) };
}

/** Gives each name's short form. build/short-names.json has them too, for reading a stack trace. */
export async function shortenNames() {
  const { names, taken } = sortNames();
  const pairs = LETTERS.flatMap((second) => LETTERS.map((first) => first + second));
  const short = [...LETTERS, ...pairs].filter((name) => !taken.has(name));
  const mangleCache = Object.fromEntries(names.map((name, at) => [name, short[at]]));
  const mangleProps = new RegExp(`^(?:${names.join("|")})$`);
  writeFileSync("build/short-names.json", JSON.stringify(mangleCache, null, 2));
  for (const path of filesIn("dist", /\.js$/)) {
    writeFileSync(path, (await transform(readFileSync(path, "utf8"), { mangleProps, mangleCache })).code);
  }
  return mangleCache;
}
