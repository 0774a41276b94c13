// Writes the modules behind `#wasm`. src/wasm/module.d.ts says what they export.
import binaryen from "assemblyscript/binaryen";

const { SIMD128, BulkMemory, BulkMemoryOpt, SignExt, NontrappingFPToInt, MutableGlobals } = binaryen.Features;
const FEATURES = SIMD128 | BulkMemory | BulkMemoryOpt | SignExt | NontrappingFPToInt | MutableGlobals;
const DIGITS = " !#$%&'()*+,-./0123456789:;=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[]^_abcdefghijklmnopqrstuvwxyz{|}~";
const SINGLES = DIGITS.length - 2;

/** A module's parts as text, without the exports that fail `isWanted` or anything that only they need. */
function partsOf(bytes, isWanted) {
  const module = binaryen.readBinary(bytes);
  module.setFeatures(FEATURES);
  const names = WebAssembly.Module.exports(new WebAssembly.Module(bytes)).map(({ name }) => name);
  for (const name of names.filter((each) => !isWanted(each))) module.removeExport(name);
  module.runPasses(["remove-unused-module-elements"]);
  return module
    .emitText()
    .trimEnd()
    .slice(0, -1)
    .split(/^ (?=\()/m)
    .slice(1);
}

function assemble(parts) {
  const module = binaryen.parseText(`(module ${parts.join("")})`);
  module.setFeatures(FEATURES);
  if (!module.validate()) throw new Error("A part of the core is not valid");
  binaryen.setOptimizeLevel(3);
  binaryen.setGenerateStackIR(true);
  binaryen.setOptimizeStackIR(true);
  module.runPasses(["remove-unused-module-elements", "dae", "reorder-globals", "reorder-locals"]);
  return module.emitBinary();
}

/**
 * Cuts the core in two, so that only programs with analytics carry its kernels. Their part has its own copy of any
 * code that it shares with the main part, and takes that part's memory and variables.
 */
function split(bytes, analyticsExports) {
  const main = partsOf(bytes, (name) => !analyticsExports.includes(name));
  const kernels = partsOf(bytes, (name) => analyticsExports.includes(name)).filter(
    (part) => !/^\((data|start|memory) /.test(part),
  );
  const imports = ['(import "core" "memory" (memory $0 0))'];
  const ownParts = kernels.filter((part) => {
    const [, name, type] = /^\(global (\S+) (\(mut \w+\))/.exec(part) ?? [];
    if (!name || !main.includes(part)) return true;
    main.push(`(export "${imports.length}" (global ${name}))`);
    imports.push(`(import "core" "${imports.length}" (global ${name} ${type}))`);
    return false;
  });
  return [assemble(main), assemble([...imports, ...ownParts])];
}

/**
 * A call that compiles these bytes. Each byte is one character, or two if it is rare. Base64 would cut bytes across
 * characters, which hides their repeats from gzip and costs a third more.
 */
function compiling(bytes) {
  const counts = new Array(256).fill(0);
  for (const byte of bytes) counts[byte]++;
  const ranked = [...counts.keys()].sort((a, b) => counts[b] - counts[a]);
  const spell = (rank) =>
    (rank < SINGLES ? "" : DIGITS[SINGLES - 1 + Math.floor(rank / SINGLES)]) + DIGITS[rank % SINGLES];
  const text = Array.from(bytes, (byte) => spell(ranked.indexOf(byte))).join("");
  return `compile("${text}", "${Buffer.from(ranked).toString("base64")}")`;
}

export function inlineLoader(bytes, analyticsExports) {
  const [main, kernels] = split(bytes, analyticsExports);
  return `function compile(text, base64) {
  const ranked = atob(base64);
  const digits = new Uint8Array(128);
  for (let digit = 0; digit < ${DIGITS.length}; digit++) digits["${DIGITS}".charCodeAt(digit)] = digit;
  const bytes = new Uint8Array(text.length);
  let length = 0;
  for (let at = 0; at < text.length; at++) {
    let rank = digits[text.charCodeAt(at)];
    if (rank >= ${SINGLES}) rank = (rank - ${SINGLES - 1}) * ${SINGLES} + digits[text.charCodeAt(++at)];
    bytes[length++] = ranked.charCodeAt(rank);
  }
  return new WebAssembly.Module(bytes.subarray(0, length));
}
export default () => ${compiling(main)};
export const loadAnalytics = () => ${compiling(kernels)};
export const isEdgeWorker = false;
export const assertions = undefined;
`;
}

/** An edge worker imports the whole core as one file. */
export const importingLoader = (specifier) => `import module from "${specifier}";
export default () => module;
export const loadAnalytics = () => undefined;
export const isEdgeWorker = true;
export const assertions = undefined;
`;

/** The tests' core, whole. A failed assertion's texts are UTF-16, after their length. */
export const checkedLoader = (bytes) => `const base64 = "${bytes.toString("base64")}";
export default () => new WebAssembly.Module(Buffer.from(base64, "base64"));
export const loadAnalytics = () => undefined;
export const isEdgeWorker = false;
export const assertions = (exports) => ({
  abort(message, file, line) {
    const bytes = Buffer.from(exports().memory.buffer);
    const text = (at) => (at ? bytes.toString("utf16le", at, at + bytes.readUInt32LE(at - 4)) : "");
    throw new Error(\`abort: \${text(message)} at \${text(file)}:\${line}\`);
  },
});
`;
