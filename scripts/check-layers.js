// Holds the direction of imports, and keeps Node and the core's own functions in the folders that may use them.
import { dirname, join, sep } from "node:path";
import { filesIn, nodesIn } from "./syntax.js";

/** A file may import from its own folder, and from those after it. A tree's loose files come where "." is. */
const LAYERS = [
  ...[
    "cli",
    "node",
    "lite.ts",
    "web",
    "http",
    "dashboard",
    "report",
    "analytics",
    "index.ts",
    "connection",
    "client",
    "log",
    "families",
    "lua",
    "snapshot",
    "kernel",
    "resp",
    "rdb",
    "wasm",
  ].map((folder) => `src/${folder}`),
  "src/.",
];
const CORE_LAYERS = [".", "scan", "analytics", "types", "keyspace", "structures", "base"].map(
  (folder) => `assembly/${folder}`,
);
const ON_NODE = ["src/cli", "src/node"];
const SHARED_WITH_WASM = [
  join("src", "wasm", "layout"),
  join("src", "wasm", "event-layout"),
  join("src", "report", "scanner", "layout"),
];

function layerOf(path, layers) {
  const [tree, folder] = path.replace(/\.js$/, ".ts").split(sep);
  return layers.includes(`${tree}/${folder}`) ? `${tree}/${folder}` : `${tree}/.`;
}

function* faultsIn(path, layers) {
  const layer = layerOf(path, layers);
  for (const node of nodesIn(path)) {
    const name =
      node.type === "MemberExpression" ? node.property.name : node.type === "ObjectProperty" && node.key.name;
    if (name === "wasm" && layer !== "src/wasm") yield "only src/wasm may call the core";
    const source = node.source?.value;
    if (source?.startsWith("node:") && !ON_NODE.includes(layer)) yield `${layer} must not import ${source}`;
    if (!source?.startsWith(".")) continue;
    const target = join(dirname(path), source);
    if (SHARED_WITH_WASM.includes(target)) continue;
    const other = layerOf(target, layers);
    if (layers.indexOf(other) < layers.indexOf(layer)) yield `${layer} must not import from ${other}`;
  }
}

for (const [tree, layers] of [
  ["src", LAYERS],
  ["assembly", CORE_LAYERS],
]) {
  for (const path of filesIn(tree, /(?<!\.d)\.ts$/)) {
    for (const fault of faultsIn(path, layers)) {
      console.error(`${path}: ${fault}`);
      process.exitCode = 1;
    }
  }
}
