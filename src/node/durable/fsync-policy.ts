export const FSYNC_POLICIES = ["always", "everysec", "no"] as const;
export type FsyncPolicy = (typeof FSYNC_POLICIES)[number];
