/** Gives undefined if the store takes no writes, as a replica or a full one does. */
export async function ifWritable<T>(work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (/^(READONLY|OOM|NOPERM) /.test(Object(error).message)) return undefined;
    throw error;
  }
}
