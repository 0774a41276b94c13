import type { Bulk } from "../bytes.js";
import type { Args, Command } from "../kernel/command.js";
import type { Connection } from "./connection.js";
import { shownParts } from "./shown.js";

const MOST_PARTS = 1024;
const MOST_BYTES = 4096;
/** As in Redis, MONITOR does not show these commands, which administer the server. */
const UNSHOWN =
  /^(?:(?:config|slowlog)\|(?!help)|client\|(?:list|kill|unblock)|monitor|replconf|p?sync|shutdown|replicaof|slaveof|save|bg)/;
const ESCAPES: Record<string, string> = {
  "\n": "n",
  "\r": "r",
  "\t": "t",
  "\x07": "a",
  "\b": "b",
  '"': '"',
  "\\": "\\",
};

const escaped = (character: string): string =>
  `\\${ESCAPES[character] ?? `x${character.charCodeAt(0).toString(16).padStart(2, "0")}`}`;

/** The connections that have asked for MONITOR. */
export class Monitors {
  readonly connections = new Set<Connection>();

  /** Sends a command to every monitor. `origin` is the client's address, or "lua" for a script's command. */
  show(sender: Connection, origin: string, command: Command, args: Args, name?: Bulk): void {
    if (UNSHOWN.test(command.name)) return;
    const parts = shownParts(name ?? command.name.split("|")[0], command, args, MOST_PARTS, MOST_BYTES);
    const quoted = parts.map((part) => `"${part.replace(/[^ !#-[\]-~]/g, escaped)}"`);
    const line = `${(Date.now() / 1000).toFixed(3)}000 [${sender.db.index} ${origin}] ${quoted.join(" ")}`;
    for (const connection of this.connections) connection.deliver(line);
  }
}

/**
 * Returns whether a command runs a script or a function. MONITOR shows such a command before it runs, so that the
 * commands which it calls follow it.
 */
export const runsCode = ({ name }: Command): boolean => /^(?:eval|fcall)/.test(name);
