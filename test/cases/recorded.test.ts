import { describe, expect, test } from "vitest";
import { Tally } from "../../src/index.js";
import { families, readCases, readRecording } from "../support/cases.js";
import { replayCases } from "../support/replay.js";

describe.each(families)("%s", (family) => {
  const recording = readRecording(family);

  test("every case is recorded", () => {
    const recorded = recording.map(({ name, steps }) => ({ name, lines: steps.map(([line]) => line) }));
    expect(recorded).toEqual(readCases(family));
  });

  for (const recorded of recording) {
    test(recorded.name, () => {
      const { checked, failures } = replayCases(Tally, [recorded]);
      expect(failures).toEqual([]);
      expect(checked).toBeGreaterThan(0);
    });
  }
});

test("the replay notices a wrong value, type or order", () => {
  const steps = [
    ["RPUSH l a b", ":3"],
    ["LLEN l", "$2"],
    ["LRANGE l 0 -1", ["*", "$b", "$a"]],
  ];
  expect(replayCases(Tally, [{ name: "wrong", steps }]).failures).toHaveLength(2 * steps.length);
});
