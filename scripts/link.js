// Joins the modules behind an entry into one, and leaves each of their files as a list of its exports.
//
// V8 reads an imported name afresh at each use, and takes a module's own constant as it is. Joined, a short command takes a
// third less time, and the library loads from a few files in place of hundreds.
import { writeFileSync } from "node:fs";
import { dirname, relative, resolve, sep } from "node:path";
import { runInNewContext } from "node:vm";
import { transform } from "esbuild";
import { rollup } from "rollup";

const linked = new Set();

const specifier = (from, to) =>
  `./${relative(dirname(from), to).replaceAll(sep, "/")}`.replace("./../", "../");

const isOutside = (id, importer, isResolved) =>
  isResolved
    ? linked.has(id)
    : importer !== undefined && !/^[.\0]/.test(id) && !id.startsWith(resolve("dist"));

const OPTIONS = {
  external: isOutside,
  treeshake: false,
  onLog: (_level, log) => {
    throw new Error(log.message);
  },
};

/** Each module that the entries need, with the names that it exports. */
async function modulesBehind(entries) {
  let modules;
  function buildEnd() {
    modules = [...this.getModuleIds()]
      .map((id) => this.getModuleInfo(id))
      .filter(({ isExternal }) => !isExternal);
  }
  await (await rollup({ ...OPTIONS, input: entries, plugins: [{ name: "list", buildEnd }] })).close();
  return modules.map(({ id, exports }) => ({ id, names: exports })).sort((a, b) => (a.id < b.id ? -1 : 1));
}

/** The exported copies end in a number, and so do not match. */
const CONSTANT = /^const ([A-Z][A-Z_]*(?:\$\d+)?) = ([\dA-Z_$ *|<+()-]+);\n/gm;
const LARGEST_INLINED = 2 ** 16;

/** V8 inlines only so much bytecode into one function, and a small number takes half the bytecode of its name. */
function inlineConstants(code) {
  const define = {};
  const rest = code.replace(CONSTANT, (line, name, expression) => {
    const spelt = expression.replace(/[A-Z][\w$]*/g, (other) => define[other] ?? "NaN");
    const value = runInNewContext(spelt);
    if (!Number.isInteger(value) || value < 0 || value > LARGEST_INLINED) return line;
    define[name] = String(value);
    return "";
  });
  return transform(rest, { define });
}

const runsAtOnce = (member) =>
  member.type === "StaticBlock" || (member.static && member.type === "PropertyDefinition");

/** A declared function or class might be replaced, so V8 checks it at each use. Functions go first, as they are hoisted. */
function bindAsConstants(code, { body }) {
  const [functions, rest] = [[], []];
  for (const node of body) {
    const text = code.slice(node.start, node.end);
    const constant = (value) => `const ${node.id.name} = ${value};`;
    const anonymous = () => code.slice(node.start, node.id.start) + code.slice(node.id.end, node.end);
    if (node.type === "FunctionDeclaration") functions.push(constant(anonymous()));
    else if (node.type !== "ClassDeclaration") rest.push(text);
    else rest.push(constant(node.body.body.some(runsAtOnce) ? text : anonymous()));
  }
  return [...functions, ...rest].join("\n");
}

/** Modules that are joined already stay where they are. Requires: no export changes once its module has run. */
export async function link(entries, target) {
  const file = resolve(target);
  const modules = await modulesBehind(entries);
  // An exported name is no constant either, so each is exported as a copy.
  const source = [
    ...entries.map((entry) => `import ${JSON.stringify(resolve(entry))};`),
    ...modules.flatMap(({ id, names }, at) => [
      `import * as module${at} from ${JSON.stringify(id)};`,
      ...names.map((name) => `export const ${name}_${at} = module${at}.${name};`),
    ]),
  ].join("\n");
  const entry = {
    name: "entry",
    resolveId: (id) => (id === file ? id : null),
    load: (id) => (id === file ? source : null),
  };
  const bundle = await rollup({ ...OPTIONS, input: file, plugins: [entry] });
  async function renderChunk(code) {
    return (await inlineConstants(bindAsConstants(code, this.parse(code)))).code;
  }
  await bundle.write({ file, plugins: [{ name: "constants", renderChunk }] });
  await bundle.close();
  for (const [at, { id, names }] of modules.entries()) {
    const list = names.map((name) => `${name}_${at} as ${name}`).join(", ");
    writeFileSync(id, `export { ${list} } from "${specifier(id, file)}";\n`);
    linked.add(id);
  }
  linked.add(file);
}
