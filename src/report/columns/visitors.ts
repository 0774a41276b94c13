// What a web server's log means, in whichever format: who the visitor is, which page was asked for, and which lines count.
import { isPrivate } from "../formats/logs/addresses.js";
import type { Catalogue } from "./catalogue.js";
import type { NameIndex } from "./claims.js";
import { ADDRESS_NAMES, AGENT_NAME, FORWARDED_NAMES, type Tool } from "./known-names.js";
import {
  ASSET,
  CRAWLER,
  FORWARDED,
  markedBy,
  NO_PAGE,
  NO_PEER,
  OTHER_LOGGER,
  PRIVATE,
  type Term,
} from "./terms.js";

const LINES_SAMPLED = 1000;
/** One forwarded address that stays the same beside this many peers is the server's own. */
const FEWEST_PEERS_OF_A_SERVER = 10;

/** Tidies the columns of addresses and pages, and adds `client` (the peer) and `visitor` (the peer, or whoever it speaks for). */
export class Visitors {
  /** -1 if there is no column of addresses. */
  readonly peer: number;
  /** If the log can have a forwarded address. */
  readonly visitor: number | undefined;
  readonly isLog: boolean;
  readonly #page: number;
  readonly #headers: number[];

  constructor(
    private readonly catalogue: Catalogue,
    private readonly own: NameIndex,
    private readonly tool: Tool | undefined,
  ) {
    this.isLog = tool?.peer !== undefined;
    const pageNames = this.isLog ? [...(tool?.item ?? []), "path", "url"] : [];
    const peer = own.first(tool?.peer ?? ADDRESS_NAMES);
    this.peer = peer;
    this.#page = own.first(pageNames);
    this.#headers = FORWARDED_NAMES.flatMap((name) => own.matching(name)).filter((at) => at !== peer);
    for (const at of new Set(pageNames.map((name) => own.first([name]))))
      if (at >= 0) catalogue.tidy(at, ["path"]);
    if (peer < 0) return;
    catalogue.tidy(peer, ["peer"]);
    for (const at of this.#headers) catalogue.tidy(at, ["forwarded"]);
    const hasHeaders = this.#headers.length > 0;
    if ((this.isLog || hasHeaders) && own.first(["client"]) < 0)
      catalogue.add("client", catalogue.terms[peer]);
    if (hasHeaders && own.first(["visitor"]) < 0)
      this.visitor = catalogue.add("visitor", this.#termsIf(PRIVATE));
  }

  /**
   * Anyone can send a header, so one that few lines have is believed only from a private peer, which is a proxy on the
   * server's own network. If most lines have it, all come through a CDN or a balancer, whatever its addresses are.
   */
  async settleTrust(): Promise<void> {
    const { catalogue, visitor } = this;
    if (visitor === undefined) return;
    const peers = await catalogue.sample(this.peer, LINES_SAMPLED);
    const headers: string[][] = [];
    for (const at of this.#headers) headers.push(await catalogue.sample(at, LINES_SAMPLED));
    // Beside a public peer, a private address is the upstream's, or that of someone's own network.
    const forwarded = peers
      .map((peer, row) =>
        headers.map((header) => header[row]).find((each) => each && (isPrivate(peer) || !isPrivate(each))),
      )
      .filter((address) => address !== undefined);
    const isServers = new Set(forwarded).size === 1 && new Set(peers).size >= FEWEST_PEERS_OF_A_SERVER;
    if (2 * forwarded.length > peers.length && !isServers) catalogue.terms[visitor] = this.#termsIf(0);
  }

  /** The terms that mark the lines which are no requests and, unless all requests are wanted, those of no person or page. */
  checks(isJson: boolean, allRequests: boolean): Term[] {
    const { catalogue, own, tool } = this;
    const check = (at: number, marks: number): Term[] => (at < 0 ? [] : markedBy(catalogue.terms[at], marks));
    if (!this.isLog) return [];
    return [
      // A server that logs JSON may write its own messages to the same file.
      ...check(own.first(tool?.logger), OTHER_LOGGER),
      ...(isJson ? [...check(this.peer, NO_PEER), ...check(this.#page, NO_PAGE)] : []),
      ...(allRequests
        ? []
        : [...check(own.matching(AGENT_NAME)[0] ?? -1, CRAWLER), ...check(this.#page, ASSET)]),
    ];
  }

  #termsIf(needs: number): Term[] {
    const { terms } = this.catalogue;
    const headers = markedBy(
      this.#headers.flatMap((at) => terms[at]),
      FORWARDED,
    );
    return [...headers.map((term) => ({ ...term, needs })), ...markedBy(terms[this.peer], PRIVATE)];
  }
}
