import type { Audience, Place } from "../people/places.js";
import { Found, userKeysIn } from "../people/places.js";
import { UserBits } from "../people/user-bits.js";
import type { ShardKeys } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";

/** Reads one shard's users as bits, wherever they are, so that those from keys can be combined with those from a scan. */
export class BitReader {
  /** Members of sets who have no number, as before events were kept. They get made-up ones, from `#firstFree` on. */
  readonly strangers = new Map<string, number>();
  #firstFree: number | undefined;

  /** Requires: every scan whose users it will be given has ended. */
  constructor(
    private readonly space: Namespace,
    private readonly shard: ShardKeys,
  ) {}

  async bitsOf(audiences: readonly Audience[]): Promise<UserBits> {
    const { space, shard } = this;
    const keys = userKeysIn(
      space,
      shard,
      audiences.filter((each): each is Place => !(each instanceof Found)),
    );
    const bits =
      space.counting === "set" ? await this.#readSets(keys) : await UserBits.read(space, shard, keys);
    for (const each of audiences) if (each instanceof Found) bits.addAll(each.users[shard.number]);
    return bits;
  }

  /** The users who are in every group, and not excluded. */
  async membersOf({ groups: [first, ...rest], excluded }: Groups): Promise<UserBits> {
    const members = await this.bitsOf(first);
    for (const group of rest) members.narrow(await this.bitsOf(group), true);
    members.narrow(await this.bitsOf(excluded), false);
    return members;
  }

  async #readSets(keys: string[]): Promise<UserBits> {
    const [{ commands }, { shard, strangers }] = [this.space, this];
    const bits = new UserBits();
    for (const key of keys) {
      this.#firstFree ??= Number((await commands.run(shard, [["get", shard.nextOffset]]))[0]);
      const firstFree = this.#firstFree;
      for await (const ids of commands.scan(shard, "sscan", key)) {
        const [numbers] = (await commands.run(
          shard,
          ids.length > 0 ? [["hmget", shard.ids, ids]] : [],
        )) as unknown[][];
        for (const [at, id] of ids.entries()) {
          const isStranger = numbers[at] === null || Number(numbers[at]) >= firstFree;
          if (isStranger && !strangers.has(id)) strangers.set(id, firstFree + strangers.size);
          bits.add(strangers.get(id) ?? Number(numbers[at]));
        }
      }
    }
    return bits;
  }
}

/** A user must be in some audience of every group, and in none of `excluded`. */
export interface Groups {
  groups: Audience[][];
  excluded: Audience[];
}
