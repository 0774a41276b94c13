/** A request that is turned away whole. */
export class Refusal extends Error {
  constructor(
    readonly reason: string,
    readonly status = 400,
  ) {
    super(`ERR ${reason}`);
  }
}
