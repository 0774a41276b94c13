/** A request that is turned away whole. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly status = 400,
  ) {
    super(`ERR ${message}`);
  }
}
