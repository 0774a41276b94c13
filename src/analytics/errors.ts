/** A question needs details that were not recorded, or not for all of its range. */
export class NotCoveredError extends RangeError {
  override readonly name = "NotCoveredError";

  constructor(
    message: string,
    /** The option that records them, such as "keepEvents" or "dimensions". */
    readonly option: string,
    /** The first day from which the question can be answered, or null if the option is off. */
    readonly firstDay: string | null = null,
  ) {
    super(message);
  }
}

/** Gives undefined in place of that refusal, and lets any other failure through. */
export async function ifCovered<T>(asking: Promise<T>): Promise<T | undefined> {
  try {
    return await asking;
  } catch (error) {
    if (error instanceof NotCoveredError) return undefined;
    throw error;
  }
}
