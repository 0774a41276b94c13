// What a t-digest says of its values, as in Dunning and Ertl (2019). Half of a centroid's weight lies on either side of its
// mean, and values are spread evenly between two means. A centroid of weight 1 is one exact value, and so are the least and
// the greatest. Each function requires that there is a centroid.

import type { Centroids } from "../../wasm/values/t-digest.js";

/** The mean of two values, each with a weight. */
function between(low: number, lowWeight: number, high: number, highWeight: number): number {
  return Math.max(low, Math.min((low * lowWeight + high * highWeight) / (lowWeight + highWeight), high));
}

/** The value that has this much of the weight below it. */
export function valueAt({ least, greatest, total, means, weights }: Centroids, rank: number): number {
  const last = means.length - 1;
  if (last === 0) return means[0];
  if (rank < 1) return least;
  if (weights[0] > 1 && rank < weights[0] / 2)
    return least + ((rank - 1) / (weights[0] / 2 - 1)) * (means[0] - least);
  if (rank > total - 1) return greatest;
  if (weights[last] > 2 && total - rank <= weights[last] / 2)
    return greatest - ((total - rank - 1) / (weights[last] / 2 - 1)) * (greatest - means[last]);

  // Find the two means that the rank lies between.
  let below = weights[0] / 2;
  for (let at = 0; at < last; at++) {
    const gap = (weights[at] + weights[at + 1]) / 2;
    if (below + gap > rank) {
      const [leftExact, rightExact] = [weights[at], weights[at + 1]].map((weight) =>
        weight === 1 ? 0.5 : 0,
      );
      if (rank - below < leftExact) return means[at];
      if (below + gap - rank <= rightExact) return means[at + 1];
      return between(means[at], below + gap - rank - rightExact, means[at + 1], rank - below - leftExact);
    }
    below += gap;
  }
  return greatest;
}

/** The share of the weight that is below a value, with half of what equals it. */
export function shareBelow({ least, greatest, total, means, weights }: Centroids, value: number): number {
  const last = means.length - 1;
  if (value < least) return 0;
  if (value > greatest) return 1;
  if (last === 0) return greatest === least ? 0.5 : (value - least) / (greatest - least);
  /** For a value between an end and the mean that is next to it. */
  const shareOfTail = (end: number, at: number): number =>
    (value === end ? 0.5 : 1 + ((value - end) / (means[at] - end)) * (weights[at] / 2 - 1)) / total;
  if (value < means[0]) return shareOfTail(least, 0);
  if (value > means[last]) return 1 - shareOfTail(greatest, last);

  let below = 0;
  let at = 0;
  for (; at < last && means[at + 1] < value; at++) below += weights[at];
  if (means[at] === value || means[at + 1] === value) {
    const first = means[at] === value ? at : at + 1;
    const equal = weights.reduce(
      (sum, weight, index) => (index >= first && means[index] === value ? sum + weight : sum),
      0,
    );
    return (below + (first === at ? 0 : weights[at]) + equal / 2) / total;
  }
  const [leftExact, rightExact] = [weights[at], weights[at + 1]].map((weight) => (weight === 1 ? 0.5 : 0));
  const spread = (weights[at] + weights[at + 1]) / 2 - leftExact - rightExact;
  return (
    (below + weights[at] / 2 + leftExact + (spread * (value - means[at])) / (means[at + 1] - means[at])) /
    total
  );
}

/** The mean of the values between two shares of the weight. */
export function trimmedMean({ total, means, weights }: Centroids, low: number, high: number): number {
  const [from, to] = [Math.floor(total * low), Math.ceil(total * high)];
  let [below, sum, counted] = [0, 0, 0];
  for (const [at, weight] of weights.entries()) {
    const inside = Math.max(0, Math.min(below + weight, to) - Math.max(below, from));
    sum += means[at] * inside;
    counted += inside;
    below += weight;
  }
  return sum / counted;
}
