// Puts a handler on a port, for the readers who may reach it.

import { lookup } from "node:dns/promises";
import type { RequestListener, Server } from "node:http";
import { isIP } from "node:net";
import { checkExposure } from "../node/server/access.js";
import type { Network } from "./dashboard-options.js";
import { type Handler, listenForHttp } from "./http-server.js";

/** Gives the address to listen on. It comes before the load, which may be long. */
export async function checkedAddress({ bind, password }: Network): Promise<string> {
  const { address } = await lookup(bind);
  checkExposure(address, password);
  return address;
}

/** A stranger's page can point its own name at this machine, and then read whatever answers to that name. */
function isOurs(host: string, { bind, allowedHosts }: Network): boolean {
  const [, address, name = address] = /^(?:\[([\da-f:.]+)\]|([\w.-]+))(?::\d+)?$/i.exec(host) ?? [];
  if (!name) return false;
  const names = ["localhost", bind, ...allowedHosts].map((each) => each.toLowerCase());
  return isIP(name) !== 0 || names.includes(name.toLowerCase());
}

export function listenForReaders(handle: Handler, address: string, network: Network): Promise<Server> {
  const guard =
    (next: RequestListener): RequestListener =>
    (incoming, outgoing) => {
      if (isOurs(incoming.headersDistinct.host?.join() ?? "", network)) return next(incoming, outgoing);
      outgoing
        .writeHead(403, { "content-type": "text/plain;charset=UTF-8" })
        .end("The dashboard does not answer to this name. See --allow-host.\n");
    };
  return listenForHttp(handle, address, network.port, "--port", guard);
}
