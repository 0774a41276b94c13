import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { loadSubject } from "../dashboard/files/load.js";
import { SHOP_COLUMNS, shop } from "../dashboard/files/sample.js";
import type { Subject } from "../dashboard/subject.js";
import { handlerFor } from "../http/dashboard.js";
import { endpoint } from "../node/server/access.js";
import { describeSkips, describeStrays } from "../report/render/figures.js";
import { notesOn } from "../report/render/notes.js";
import { printable } from "../report/render/printable.js";
import { type Files, parseDashboardRequest } from "./dashboard-options.js";
import { checkedAddress, refusalOfHost } from "./dashboard-server.js";
import { openStore } from "./dashboard-stores.js";
import { listenForHttp } from "./http-server.js";
import { sourcesAt } from "./report-files.js";
import { withThreads } from "./report-thread.js";

export { dashboardUsage } from "./dashboard-options.js";

async function openFiles({ files, options, encoding }: Files): Promise<{ subject: Subject; close?(): void }> {
  const [sources, columns] =
    files.length > 0 ? [files.flatMap((path) => sourcesAt(path, encoding)), {}] : [[shop], SHOP_COLUMNS];
  const { subject, loaded } = await withThreads(sources, (threads) =>
    loadSubject(sources, { ...options, ...columns, threads }),
  );
  for (const line of [
    ...loaded.sources.flatMap(describeSkips),
    ...describeStrays(loaded),
    ...notesOn(loaded),
  ]) {
    process.stderr.write(`${printable(line)}\n`);
  }
  return { subject };
}

export async function dashboardCommand(argv: string[]): Promise<void> {
  const { origin, network } = parseDashboardRequest(argv);
  const address = await checkedAddress(network);
  const { subject, close } = await (origin.kind === "files" ? openFiles(origin) : openStore(origin));
  try {
    const server = await listenForHttp(
      handlerFor(subject, network.password ?? null),
      address,
      network.port,
      "--port",
      (incoming) => refusalOfHost(incoming, network),
    );
    for (const signal of ["SIGINT", "SIGTERM"])
      process.once(signal, () => server.close().closeAllConnections());
    process.stdout.write(
      `The dashboard is at http://${endpoint(address, (server.address() as AddressInfo).port)}/\n`,
    );
    await once(server, "close");
  } finally {
    close?.();
  }
}
