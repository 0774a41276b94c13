/** The real back ends run the same scenarios in test/runtimes. It counts what is put. */
export function memoryStorage(entries = [], partBytes = 1024) {
  let last = Promise.resolve();
  async function run(work) {
    const draft = new Map(storage.records);
    const result = await work({
      get: async (key) => structuredClone(draft.get(key)),
      async put(key, value) {
        storage.puts++;
        storage.bytes += value.buffer?.byteLength ?? JSON.stringify(value).length;
        draft.set(key, structuredClone(value));
      },
      delete: async (key) => draft.delete(key),
    });
    storage.records = draft;
    return result;
  }
  const storage = {
    records: new Map(entries),
    puts: 0,
    bytes: 0,
    partBytes,
    transaction(_mode, work) {
      const result = last.then(() => run(work));
      last = result.catch(() => {});
      return result;
    },
  };
  return storage;
}
