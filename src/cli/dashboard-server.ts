// Who may reach a dashboard that the command line serves.

import { lookup } from "node:dns/promises";
import type { IncomingMessage } from "node:http";
import { isIP } from "node:net";
import { checkExposure } from "../node/server/access.js";
import type { Network } from "./network.js";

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

export const refusalOfHost = ({ headersDistinct }: IncomingMessage, network: Network): string | undefined =>
  isOurs(headersDistinct.host?.join() ?? "", network)
    ? undefined
    : "The dashboard does not answer to this name. See --allow-host.";
