/** Seeded choices, from the sfc32 generator. */
export class Dice {
  constructor(seed) {
    this.state = Int32Array.of(0x9e3779b9, seed, 0x243f6a88, 1);
    for (let round = 0; round < 16; round++) this.fraction();
  }

  fraction() {
    const { state } = this;
    const sum = (state[0] + state[1] + state[3]++) | 0;
    state[0] = state[1] ^ (state[1] >>> 9);
    state[1] = state[2] + (state[2] << 3);
    state[2] = ((state[2] << 21) | (state[2] >>> 11)) + sum;
    return (sum >>> 0) / 2 ** 32;
  }

  below(limit) {
    return Math.floor(this.fraction() * limit);
  }

  between(low, high) {
    return low + this.below(high - low + 1);
  }

  oneIn(odds) {
    return this.below(odds) === 0;
  }

  pick(choices) {
    return choices[this.below(choices.length)];
  }
}
