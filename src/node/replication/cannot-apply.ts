export const messageOf = (thrown: unknown): string =>
  thrown instanceof Error ? thrown.message : String(thrown);

/** The primary sent something that we cannot hold. Connecting again would only bring it again. */
export class CannotApply extends Error {}

/** Any failure of `work` is of that kind. */
export function applying(work: () => void): void {
  try {
    work();
  } catch (cause) {
    throw new CannotApply(messageOf(cause), { cause });
  }
}
