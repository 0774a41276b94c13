/** An error reply, with Redis's exact text. */
export class ReplyError extends Error {
  /** The message's first word, such as "ERR" or "WRONGTYPE". */
  readonly code: string;

  constructor(message: string) {
    super(message);
    this.name = "ReplyError";
    this.code = message.split(" ", 1)[0];
  }
}
