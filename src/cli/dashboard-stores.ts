// Opens what `Analytics` recorded in a directory or on a server, with the settings that it was recorded under.

import { statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import type { Cluster, Redis } from "ioredis";
import { Analytics } from "../analytics/analytics.js";
import { shown } from "../analytics/checks.js";
import { engineOf } from "../client/internals.js";
import type { Subject } from "../dashboard/subject.js";
import { Tally } from "../index.js";
import { loadDirectory } from "../node/durable/load.js";
import { FOLDER_NAME, readManifest } from "../node/durable/manifest.js";
import { follow } from "../node/server/follow.js";
import { hubOf } from "../node/server/node-hub.js";
import { DEFAULT_NAMESPACE } from "../report/load.js";
import type { Store } from "./dashboard-options.js";
import { connectToRedis } from "./redis.js";
import { storedSettings } from "./stored-settings.js";

const USUAL_NAMESPACES = ["analytics", DEFAULT_NAMESPACE];

interface Opened {
  store: Tally | Redis | Cluster;
  /** For the page's heading, so it has no password and no folders in it. */
  place: string;
  /** A clock that stands, for a copy that will not change. */
  now?(): number;
  warning?(): string | undefined;
  close(): void;
}

/** Analytics keeps nothing in the types that tallykv lacks. */
const onSkip = (): void => {};

/** It takes no lock and starts no log, so the directory's owner may be running. */
function readDirectory(dir: string): Opened {
  if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`${dir} is not a directory`);
  const readAt = Date.now();
  const now = (): number => readAt;
  const db = new Tally({ now });
  loadDirectory(engineOf(db), dir, readManifest(join(dir, FOLDER_NAME)), onSkip);
  return { store: db, place: basename(resolve(dir)), now, close: () => db.close() };
}

async function replicate({ host, port, username, password }: Store & { kind: "replica" }): Promise<Opened> {
  const db = new Tally();
  const following = await follow(db, { host, port, username, password, onSkip });
  const { replication } = hubOf(engineOf(db));
  return {
    store: db,
    place: `${host}:${port}`,
    warning: () =>
      replication.link?.state === "connected"
        ? undefined
        : "The link to the primary is down, so new events are missing.",
    close() {
      following.close();
      db.close();
    },
  };
}

async function connect(url: URL): Promise<Opened> {
  const store = await connectToRedis(url);
  return { store, place: url.host, close: () => store.disconnect() };
}

/** The first of the namespaces that has been written to. */
async function findSite(
  { store, place, now }: Opened,
  namespaces: string[],
): Promise<Pick<Subject, "site" | "title"> | undefined> {
  for (const namespace of namespaces) {
    const settings = await storedSettings(store, namespace);
    if (!settings) continue;
    const site = new Analytics({ store, namespace, now, ...settings });
    return { site, title: `${namespace} in ${place}` };
  }
  return undefined;
}

async function subjectIn(opened: Opened, namespaces: string[]): Promise<Subject> {
  const { place, now, warning } = opened;
  const found = await findSite(opened, namespaces);
  if (found) return { ...found, isStill: now !== undefined, warning };
  const lack = `nothing is recorded in the namespace ${namespaces.map(shown).join(" or ")}`;
  // A still copy will never get an event, so there is nothing to wait for.
  if (now) throw new Error(`${lack}: name one with --namespace`);
  process.stderr.write(`So far ${lack}. Waiting for the first event; --namespace names another.\n`);
  // The first writer chooses the settings, so an empty site stands in until there is one.
  const subject: Subject = {
    site: new Analytics(),
    title: `${namespaces[0]} in ${place}`,
    warning,
    async prepare() {
      const written = await findSite(opened, namespaces);
      if (written) Object.assign(subject, written, { prepare: undefined });
    },
  };
  return subject;
}

export async function openStore(
  origin: Store & { namespace?: string },
): Promise<{ subject: Subject; close(): void }> {
  const opened =
    origin.kind === "dir"
      ? readDirectory(origin.dir)
      : await (origin.kind === "redis" ? connect(origin.url) : replicate(origin));
  try {
    const subject = await subjectIn(opened, origin.namespace ? [origin.namespace] : USUAL_NAMESPACES);
    return { subject, close: opened.close };
  } catch (error) {
    opened.close();
    throw error;
  }
}
