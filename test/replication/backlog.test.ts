import fc from "fast-check";
import { expect, test } from "vitest";
import { Backlog } from "../../src/node/replication/backlog.js";

test("the backlog gives back exactly the latest bytes that fit, through any resizing", () => {
  const capacities = fc.integer({ min: 1, max: 20 });
  const steps = fc.array(fc.oneof(fc.uint8Array({ maxLength: 30, size: "max" }), capacities));
  const property = fc.property(capacities, fc.nat(), steps, (firstCapacity, start, all) => {
    const backlog = new Backlog(firstCapacity, start);
    let [capacity, end, held] = [firstCapacity, start, []];
    for (const step of all) {
      const added = typeof step === "number" ? [] : [...step];
      if (typeof step === "number") {
        capacity = step;
        backlog.resize(step);
      } else {
        backlog.append(step);
      }
      end += added.length;
      held = [...held, ...added].slice(-capacity);
      for (let count = 0; count <= held.length; count++) {
        expect([...backlog.since(end - count)]).toEqual(held.slice(held.length - count));
      }
      expect([backlog.since(end + 1), backlog.since(end - held.length - 1)]).toEqual([undefined, undefined]);
    }
  });
  fc.assert(property, { seed: 5, numRuns: 200 });
});
