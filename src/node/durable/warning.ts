export const messageOf = (thrown: unknown): string =>
  thrown instanceof Error ? thrown.message : String(thrown);

export const warn = (message: string): void => process.emitWarning(message, "TallykvWarning");

/** For work that no caller waits on. */
export function warnOfFailure(work: () => void): void {
  try {
    work();
  } catch (thrown) {
    warn(messageOf(thrown));
  }
}
