export { durableObjectStorage } from "./durable-object.js";
export { indexedDbStorage } from "./indexed-db.js";
export { open, type SavedTally } from "./open.js";
export type { StorageRecords, TallyStorage } from "./storage.js";
