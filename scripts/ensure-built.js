// Installs and builds whatever is missing or stale. It writes to stderr only, so that JSON output stays clean.
import { execSync } from "node:child_process";
import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";

const run = (command) => execSync(command, { stdio: ["ignore", 2, 2] });
const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const filesIn = (folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name));

if (changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json")) {
  run("npm ci --include=dev --ignore-scripts");
}

const sources = ["asconfig.json", "tsconfig.json", ...["assembly", "src", "scripts"].flatMap(filesIn)];
const builtAt = existsSync("dist") ? changedAt("build/stamp") : 0;
if (sources.some((path) => changedAt(path) > builtAt)) run("node scripts/build.js");
