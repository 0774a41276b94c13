/** A command line that makes no sense, whatever the files hold. It exits with status 2. */
export class UsageError extends Error {
  override name = "UsageError";
}
