export interface Sizes {
  /** Of the snapshot that the log follows. */
  readonly baseBytes: number;
  readonly logBytes: number;
}

/** Redis's rule: once the two together pass a size, and the log has grown to a share of the base. */
export interface CompactionRule {
  readonly compactionMinBytes: number;
  /** 0 is never. */
  readonly compactionPercentage: number;
}

export const isCompactionDue = ({ baseBytes, logBytes }: Sizes, rule: CompactionRule): boolean =>
  baseBytes + logBytes > rule.compactionMinBytes &&
  rule.compactionPercentage > 0 &&
  logBytes * 100 >= baseBytes * rule.compactionPercentage;
