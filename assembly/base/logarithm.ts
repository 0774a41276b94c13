// The standard library's logarithm would add 4 KB of tables to every page. JS's differs from C's in the last bit for about
// one number in forty, and a Bloom filter saves that bit.

/** ln 2, as a part whose multiples are exact and the rest. */
const LN2_HIGH: f64 = 2977044471 / 4294967296.0;
const LN2_LOW: f64 = 1.9082149292705877e-10;

/**
 * With x = 2^e × (1 + f), this is e ln 2 + f − f²/2 + a short series. The large terms are cut so that their sum is exact, and
 * so the result is rounded only once. Requires: x is positive and finite.
 */
export function naturalLog(x: f64): f64 {
  let exponent: f64 = 0;
  for (; x < 0.7; exponent--) x *= 2;
  for (; x > 1.4; exponent++) x /= 2;
  const f = x - 1;
  const s = f / (2 + f);
  let series: f64 = 0;
  for (let odd: f64 = 27; odd > 1; odd -= 2) series = (series + 2 / odd) * s * s;
  const high = nearest(f * 1048576) / 1048576;
  const small = (f - high) * (1 - (f + high) / 2) + s * ((f * f) / 2 + series) + exponent * LN2_LOW;
  return exponent * LN2_HIGH + high - (high * high) / 2 + small;
}
