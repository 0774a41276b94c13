import type { Command, Port } from "../port.js";
import { LogCache } from "../server/log-cache.js";
import { commitByScript } from "./commit-script.js";
import type { Driver, Send, Word, Words } from "./driver.js";
import { plainReply } from "./replies.js";
import { retried } from "./retry.js";

/** Both clients take bytes only as a Buffer. */
const wordOf = (part: string | number | Uint8Array): Word =>
  typeof part === "object" ? Buffer.from(part) : String(part);

const wordsOf = (command: Command): Words => command.flat().map(wordOf) as Words;

/** Hosted Redis often forbids CONFIG and allows INFO. */
const POLICY_QUESTIONS: Words[] = [
  ["config", "get", "maxmemory-policy"],
  ["info", "memory"],
];

async function policyOf(send: Send): Promise<string[]> {
  for (const question of POLICY_QUESTIONS) {
    const reply = await send(question).then(plainReply, () => "");
    const policy = /^maxmemory[-_]policy:(\S+)/m.exec([reply].flat().join(":"));
    if (policy) return [policy[1]];
  }
  return [];
}

export function remotePort(client: object, driver: Driver): Port {
  const sendAlone = (route: string, words: Words) =>
    retried(driver, route, () => driver.sendAlone(route, words));

  async function transact(route: string, commands: Words[]): Promise<unknown[]> {
    try {
      return await retried(driver, route, () => driver.transact(route, commands));
    } catch (error) {
      // A full Redis 7.0 refuses even a read in a transaction. One command is atomic without it.
      const isFull = error instanceof Error && error.message.startsWith("OOM ");
      if (isFull && commands.length === 1) return [await sendAlone(route, commands[0])];
      throw error;
    }
  }

  const logs = new LogCache((command) => sendAlone(String(command[1]), wordsOf(command)));

  async function run(route: string, commands: Command[]): Promise<unknown[]> {
    if (commands.length === 0) return [];
    const replies = await transact(route, commands.map(wordsOf));
    for (const reply of replies) if (reply instanceof Error) throw reply;
    return replies.map(plainReply);
  }

  return {
    openLog: (key, day) => logs.open(key, day),
    run,
    commit: (receipts, commit) =>
      commitByScript(
        client,
        receipts,
        commit,
        async (call) => (await run(receipts ?? String(commit.writes[0][1]), [call]))[0],
      ),
    async readBytes(keys) {
      if (keys.length === 0) return [];
      return (await sendAlone(keys[0], ["mget", ...keys])) as (Uint8Array | null)[];
    },
    async evictionPolicies() {
      const primaries = await driver.primaries();
      return (await Promise.all(primaries.map(policyOf))).flat();
    },
  };
}
