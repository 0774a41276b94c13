import { shardOf } from "./keys.js";

/** V8 keeps a substring this long as a view, which would pin the whole text that it was cut from. */
const SHORTEST_VIEW = 13;
const detached = (name: string): string =>
  name.length < SHORTEST_VIEW ? name : [name[0], name.slice(1)].join("");

/** Numbers the names that it meets, so that a batch holds only integers. */
export class Roster {
  readonly names: string[] = [];
  readonly #shards: number[] = [];
  readonly #numbers: Map<string, number> | undefined;
  readonly #shardCount: number;

  /** Unless it `remembers`, a name gets a new number each time. */
  constructor(shardCount: number, remembers: boolean) {
    this.#numbers = remembers ? new Map() : undefined;
    this.#shardCount = shardCount;
  }

  numberOf(name: string): number {
    if (!this.#numbers) return this.#add(name);
    return this.#numbers.get(name) ?? this.#add(detached(name));
  }

  shardOf(number: number): number {
    return this.#shardCount === 1 ? 0 : this.#shards[number];
  }

  /** The given numbers, by shard. A shard with none is left out. */
  byShard(numbers: number[]): Map<number, number[]> {
    const lists = new Map<number, number[]>();
    if (this.#shardCount === 1) return numbers.length === 0 ? lists : lists.set(0, numbers);
    for (const number of numbers) {
      const list = lists.get(this.#shards[number]);
      if (list) list.push(number);
      else lists.set(this.#shards[number], [number]);
    }
    return lists;
  }

  #add(name: string): number {
    const number = this.names.push(name) - 1;
    this.#numbers?.set(name, number);
    if (this.#shardCount > 1) this.#shards.push(shardOf(name, this.#shardCount));
    return number;
  }
}
