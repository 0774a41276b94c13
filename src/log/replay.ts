import type { Bulk } from "../bytes.js";
import { quoted } from "../kernel/command.js";
import type { Engine } from "../kernel/engine.js";
import { Session } from "../kernel/session.js";
import type { OnSkip, Skipped } from "../rdb/skipped.js";
import { ReplyError } from "../reply-error.js";
import { type LogEnd, readLog, type StoredLog } from "./reader.js";

/** Runs a log's writes. With `onSkip`, it passes over those that fail. `skipAdvice` follows the error of one that it could have. */
export function replay(engine: Engine, log: StoredLog, onSkip?: OnSkip, skipAdvice = ""): LogEnd {
  const session = new Session(engine);
  session.isReplaying = true;
  const skipped: Skipped[] = [];
  let failure: Error | undefined;

  const end = readLog(log, (command: readonly Bulk[], offset: number) => {
    if (failure) return;
    const args = command.slice(1);
    try {
      session.execute(session.resolve(command[0], args), args);
    } catch (thrown) {
      if (!(thrown instanceof ReplyError)) throw thrown;
      const name = quoted(command[0]).toUpperCase();
      // After a SELECT that failed, the writes that follow would land in the wrong database.
      const isSkippable = thrown.code !== "OOM" && name !== "SELECT";
      if (isSkippable && onSkip) {
        skipped.push({ type: "command", name, database: session.db.index });
      } else {
        const cause = `${JSON.stringify(name)} at offset ${offset} cannot be replayed`;
        const advice = isSkippable ? skipAdvice : "";
        failure = new Error(`${cause}: ${JSON.stringify(thrown.message)}${advice}`);
      }
    }
  });
  // Only now, when the checksums have shown that these are not damage.
  if (failure) throw failure;
  for (const each of skipped) onSkip?.(each);
  return end;
}
