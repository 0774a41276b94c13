/** Bytes that are not RESP. Nothing after them can be trusted, so the stream must end. */
export class ProtocolError extends Error {
  constructor(problem: string) {
    super(`Protocol error: ${problem}`);
    this.name = "ProtocolError";
  }
}
