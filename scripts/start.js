// `npm start -- FILE ...` is `tallykv report FILE ...`; with no file, it reports on the generated sample.
import { parseArgs } from "node:util";
import { FLAGS } from "../build/modules/cli/report-options.js";

// npm runs scripts in the package's root, and file names are relative to where it was typed.
process.chdir(process.env.INIT_CWD ?? ".");

const args = process.argv.slice(2);
const { positionals } = parseArgs({ args, options: FLAGS, strict: false });
process.argv.splice(2, 0, "report", ...(positionals.length === 0 ? ["--sample"] : []));
await import("../dist/cli/main.js");
