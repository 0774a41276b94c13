import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

const local = (path) => fileURLToPath(new URL(path, import.meta.url));

test("the overloads give the right replies and refuse wrong arguments", () => {
  const compiler = local("../../node_modules/typescript/bin/tsc");
  const { status, stdout, stderr } = spawnSync(process.execPath, [compiler, "--project", local(".")], {
    encoding: "utf8",
  });
  expect(stdout + stderr).toBe("");
  expect(status).toBe(0);
});
