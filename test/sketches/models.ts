// Plain models of the three types whose answers are fixed by their hashes. They share no code with the core.

const wrap = (value) => BigInt.asUintN(64, value);
const M64 = 0xc6a4a7935bd1e995n;
const M32 = 0x5bd1e995;

export function murmur64(item, seed) {
  const bytes = Buffer.from(item);
  const whole = bytes.length & ~7;
  let hash = seed ^ wrap(BigInt(bytes.length) * M64);
  for (let at = 0; at < whole; at += 8) {
    const word = wrap(bytes.readBigUInt64LE(at) * M64);
    hash = wrap((hash ^ wrap((word ^ (word >> 47n)) * M64)) * M64);
  }
  if (whole < bytes.length)
    hash = wrap((hash ^ Buffer.concat([bytes.subarray(whole)], 8).readBigUInt64LE()) * M64);
  hash = wrap((hash ^ (hash >> 47n)) * M64);
  return hash ^ (hash >> 47n);
}

export function murmur32(item, seed) {
  const bytes = Buffer.from(item);
  const whole = bytes.length & ~3;
  let hash = seed ^ bytes.length;
  for (let at = 0; at < whole; at += 4) {
    const word = Math.imul(bytes.readInt32LE(at), M32);
    hash = Math.imul(hash, M32) ^ Math.imul(word ^ (word >>> 24), M32);
  }
  if (whole < bytes.length)
    hash = Math.imul(hash ^ Buffer.concat([bytes.subarray(whole)], 4).readInt32LE(), M32);
  hash = Math.imul(hash ^ (hash >>> 13), M32);
  return (hash ^ (hash >>> 15)) >>> 0;
}

export class BloomModel {
  layers = [];

  constructor(error, capacity, expansion) {
    this.expansion = expansion;
    this.grow(error / 2, capacity);
  }

  grow(error, capacity) {
    const bitsAnEntry = -Math.log(error) / Math.LN2 ** 2;
    const size = BigInt(64 * Math.ceil(Math.floor(capacity * bitsAnEntry) / 64));
    this.layers.push({
      error,
      capacity,
      size,
      probes: Math.ceil(Math.LN2 * bitsAnEntry),
      bits: new Set(),
      items: 0,
    });
  }

  places({ probes, size }, item) {
    const first = murmur64(item, M64);
    const step = murmur64(item, first);
    return Array.from({ length: probes }, (_, at) => wrap(first + BigInt(at) * step) % size);
  }

  has(item) {
    return this.layers.some((layer) => this.places(layer, item).every((place) => layer.bits.has(place)));
  }

  add(item) {
    if (this.has(item)) return false;
    const { items, capacity, error } = this.layers.at(-1);
    if (items === capacity) this.grow(error / 2, capacity * this.expansion);
    const layer = this.layers.at(-1);
    for (const place of this.places(layer, item)) layer.bits.add(place);
    layer.items++;
    return true;
  }
}

export class CuckooModel {
  /** The newest first. Each is a list of buckets. */
  layers = [];
  items = 0;
  deletions = 0;

  constructor(buckets, bucketSize, iterations, expansion) {
    Object.assign(this, { bucketSize, iterations, expansion });
    this.grow(buckets);
  }

  grow(buckets) {
    this.layers.unshift(Array.from({ length: buckets }, () => Array(this.bucketSize).fill(0)));
  }

  hashed(item) {
    const hash = murmur64(item, 0n);
    return [Number(hash & 0xffffffffn), Number(hash % 255n) + 1];
  }

  buckets(layers, number, print) {
    return layers.flatMap((layer) =>
      [number, number ^ Math.imul(print, M32)].map((each) => layer[each & (layer.length - 1)]),
    );
  }

  replace(buckets, wanted, print) {
    const bucket = buckets.find((each) => each.includes(wanted));
    bucket?.splice(bucket.indexOf(wanted), 1, print);
    return bucket !== undefined;
  }

  displace(number, print) {
    const layer = structuredClone(this.layers[0]);
    for (let turn = 0; turn < this.iterations; turn++) {
      [print] = layer[number & (layer.length - 1)].splice(turn % this.bucketSize, 1, print);
      number ^= Math.imul(print, M32);
      if (!this.replace([layer[number & (layer.length - 1)]], 0, print)) continue;
      this.layers[0] = layer;
      return true;
    }
    return false;
  }

  add(item) {
    const [number, print] = this.hashed(item);
    const place = () => this.replace(this.buckets(this.layers, number, print), 0, print);
    if (!place() && !this.displace(number, print)) {
      this.grow(this.layers[0].length * this.expansion);
      place();
    }
    this.items++;
    return true;
  }

  count(item) {
    const [number, print] = this.hashed(item);
    return this.buckets(this.layers, number, print)
      .flat()
      .filter((each) => each === print).length;
  }

  del(item) {
    const [number, print] = this.hashed(item);
    if (!this.replace(this.buckets(this.layers, number, print), print, 0)) return false;
    this.items--;
    if (++this.deletions <= this.items / 10 || this.layers.length === 1) return true;
    this.deletions = 0;
    while (this.layers.length > 1) {
      const [newest, ...older] = this.layers;
      const oldestFirst = older.toReversed();
      for (const [at, bucket] of newest.entries())
        newest[at] = bucket.map((each) =>
          each && this.replace(this.buckets(oldestFirst, at, each), 0, each) ? 0 : each,
        );
      if (newest.flat().some(Boolean)) break;
      this.layers = older;
    }
    return true;
  }
}

export class CountMinModel {
  constructor(width, depth) {
    this.rows = Array.from({ length: depth }, () => Array(width).fill(0));
  }

  add(item, amount) {
    return Math.min(...this.rows.map((row, seed) => (row[murmur32(item, seed) % row.length] += amount)));
  }
}
