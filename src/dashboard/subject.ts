import type { Analytics } from "../analytics/analytics.js";
import type { Counting } from "../analytics/types.js";
import type { Answers, Range } from "./protocol.js";

/** What a dashboard is about. */
export interface Subject {
  site: Analytics<Counting>;
  title: string;
  /** The line to add so that events are recorded. The page shows it as text until there is one. */
  setup?: string;
  /** Its data will not change, and its clock stands. */
  isStill?: boolean;
  /** For files: what their load found out. */
  loaded?: { range: Range; notes: string[]; online: Answers["online"]; hasUsers: boolean; hasPages: boolean };
  /** Says why new events are missing, for as long as they are. */
  warning?(): string | undefined;
  /** Runs before each question, and may replace `site` and `title`. */
  prepare?(): Promise<void>;
}
