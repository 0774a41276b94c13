import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";

const local = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** Runs a script of the built package, with `input` as its standard input. */
export function runScript(script, args, { input = "", env = {} } = {}) {
  return new Promise((resolve) => {
    const options = { env: { ...process.env, ...env } };
    const child = execFile(process.execPath, [local(script), ...args], options, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr }),
    );
    child.stdin.on("error", () => {}).end(input);
  });
}

export const tallykv = (args, options) => runScript("dist/cli/main.js", args, options);
