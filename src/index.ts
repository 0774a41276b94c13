export type { Argument, Reply } from "./api/index.js";
export { Tally } from "./client/tally.js";
export type { TallyOptions, TallySession } from "./client/types.js";
export type { MaxmemoryPolicy } from "./engine/policies.js";
export type { Skipped } from "./rdb/skipped.js";
export { ReplyError } from "./reply-error.js";
