// Rewrites the reference at the end of docs/commands.md, and the text of COMMAND DOCS, from the command table and the
// doc comments.
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { commandTable } from "../build/modules/families/index.js";
import { WRITE } from "../build/modules/kernel/command.js";
import { readFamilies } from "./typed-methods.js";

export const PAGE = fileURLToPath(new URL("../docs/commands.md", import.meta.url));
export const USAGE = fileURLToPath(new URL("../src/connection/commands/method-usage.ts", import.meta.url));
const MARKER = "<!-- `npm run docs` generates everything below this line. -->\n";

const row = (cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;

function notesOn({ flags, variadic }) {
  const notes = [flags & WRITE && "writes", variadic && "array", variadic?.takesObject && "object"];
  return notes.filter(Boolean).join(", ");
}

/** The page as it should be. */
export function currentPage() {
  const [introduction, reference] = readFileSync(PAGE, "utf8").split(MARKER);
  if (reference === undefined) throw new Error(`${PAGE} has lost the line ${MARKER}`);
  const sections = readFamilies().map(({ title, overloads }) => {
    const rows = overloads.map(({ name, syntax, reply, summary }) => {
      const command = commandTable.find(name);
      if (!command) throw new Error(`${name} has a typed method but is not in the command table`);
      return row([
        `**${name}**${syntax && ` \`${syntax}\``}`,
        `\`${reply}\``,
        summary,
        notesOn(command.subcommands?.get(syntax.split(/[ |]/)[0].toLowerCase()) ?? command),
      ]);
    });
    return `\n### ${title}\n\n| Call | Reply | What it does | Notes |\n| --- | --- | --- | --- |\n${rows.join("\n")}\n`;
  });
  return introduction + MARKER + sections.join("");
}

/** Redis's names for the groups, where they are not the title's singular. */
const GROUPS = {
  Hashes: "hash",
  Keys: "generic",
  "Scripts and functions": "scripting",
  "The whole store": "server",
  Sessions: "connection",
};

/** The first overload stands for a command that has several. src/connection/commands/usage.ts may replace it. */
export function currentUsage() {
  const lines = readFamilies().flatMap(({ title, prefix, overloads }) => {
    const entries = overloads.flatMap(({ name, syntax, summary }) => {
      if (!commandTable.find(name).subcommands) return [[name, syntax, summary]];
      const [words, ...rest] = syntax.split(" ");
      return words.split("|").map((word) => [`${name}|${word.toLowerCase()}`, rest.join(" "), summary]);
    });
    const firsts = entries.filter(([name], at) => entries.findIndex(([other]) => other === name) === at);
    const group = prefix ?? GROUPS[title] ?? title.toLowerCase().replace(" ", "-").replace(/s$/, "");
    return [group, ...firsts.map(([name, syntax, summary]) => `${`${name} ${syntax}`.trim()}: ${summary}`)];
  });
  const text = lines
    .join("\n")
    .replace(/`(\w+)`/g, (_, word) => word.toUpperCase())
    .replace(/`/g, "")
    .replace(/\bnull\b/g, "nil");
  return `// \`npm run docs\` generates this file from the comments in families/*/methods.ts.\n\nexport const METHOD_USAGE: string = \`\n${text}\n\`;\n`;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  writeFileSync(PAGE, currentPage());
  writeFileSync(USAGE, currentUsage());
}
