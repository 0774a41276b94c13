// Runs one reader on seeded inputs. FUZZ_SECONDS runs each for that long, and FUZZ_SEED is the first seed.

import { Dice } from "../support/random/dice.js";

const SECONDS = Number(process.env.FUZZ_SECONDS ?? 0);
const FIRST_SEED = Number(process.env.FUZZ_SEED ?? 1);

export const TIMEOUT = 120_000 + 1000 * SECONDS;

/** Yields each input's dice, and is given back what became of that input. */
function* runs(name, briefRuns) {
  const outcomes = {};
  const end = Date.now() + 1000 * SECONDS;
  for (let run = 0; run < briefRuns || Date.now() < end; run++) {
    const seed = FIRST_SEED + run;
    try {
      const outcome = yield new Dice(seed);
      outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
    } catch (cause) {
      throw new Error(`${name} fails with FUZZ_SEED=${seed}`, { cause });
    }
  }
  if (SECONDS > 0) process.stdout.write(`${name}: ${JSON.stringify(outcomes)}\n`);
  return outcomes;
}

/** `tryInput` gives a word for what became of its input, and throws on a fault. Gives the count for each word. */
export function campaign(name, briefRuns, tryInput) {
  const all = runs(name, briefRuns);
  let next = all.next();
  while (!next.done) {
    try {
      next = all.next(tryInput(next.value));
    } catch (fault) {
      all.throw(fault);
    }
  }
  return next.value;
}

export async function asyncCampaign(name, briefRuns, tryInput) {
  const all = runs(name, briefRuns);
  let next = all.next();
  while (!next.done)
    next = await tryInput(next.value).then(
      (outcome) => all.next(outcome),
      (fault) => all.throw(fault),
    );
  return next.value;
}
