// Which column plays which role.
import { MINUTE } from "../../analytics/time/days.js";
import { ENCODING_HINT, NoEvents, quoted, ReportError } from "../errors.js";
import type { Output, Plan } from "../input/plan.js";
import type { ColumnNames, Layout, ReadOptions, Role, Sampler } from "../types.js";
import { bestFilled, bestTime, filledIn, type Verdict } from "./by-values.js";
import { Catalogue, partitionsOf } from "./catalogue.js";
import { type Claim, NameIndex, ROLES } from "./claims.js";
import { type Tool, toolOf } from "./known-names.js";
import { markedBy, PLACEHOLDER, PRIVATE, ROUNDED, type Term, thenRead } from "./terms.js";
import { CLOCK_ALONE } from "./times.js";
import { Visitors } from "./visitors.js";

const MAX_LISTED = 40;
const ZONE_IN_NAME = /(?:[([]|[\s_-])(?:UTC|GMT)(?:\s?([+-])(\d\d?)(?::?(\d\d))?)?[)\]]?\s*$/i;

export interface Choice {
  plan: Plan;
  names: ColumnNames;
  passedOver: ColumnNames;
  /** The name of the peers' column, if the user is a visitor and not a peer that was asked for by name. */
  peer?: string;
}

/** The samples of earlier files, by their header and column. */
export type Precedents = Map<string, string[]>;

function listed(names: string[]): string {
  const more = names.length > MAX_LISTED ? ` and ${names.length - MAX_LISTED} more` : "";
  return names.slice(0, MAX_LISTED).map(quoted).join(", ") + more;
}

/** Milliseconds east of UTC, for a name such as "Created (UTC)" or "Time (GMT+2)". */
function offsetIn(name: string): number | undefined {
  const parts = ZONE_IN_NAME.exec(name);
  if (!parts) return undefined;
  const [, sign, hours = 0, minutes = 0] = parts;
  return (60 * Number(hours) + Number(minutes)) * (sign === "-" ? -MINUTE : MINUTE);
}

export class ColumnChooser {
  readonly #layout: Layout;
  readonly #tool: Tool | undefined;
  readonly #own: NameIndex;
  readonly #catalogue: Catalogue;
  readonly #partitions: NameIndex;
  readonly #visitors: Visitors;
  /** For a tool with two columns of users: each of them, with the other filling its gaps. */
  readonly #eitherUser: { first: number; at: number }[] = [];
  readonly #precedents: Precedents;

  constructor(layout: Layout, path: string, precedents: Precedents = new Map()) {
    this.#layout = layout;
    this.#precedents = precedents;
    const tool = layout.tool ?? toolOf(layout.names);
    const own = new NameIndex(layout.names);
    const catalogue = new Catalogue(layout);
    [this.#tool, this.#own, this.#catalogue] = [tool, own, catalogue];

    const partitions = [...partitionsOf(path)].filter(([name]) => own.first([name]) < 0);
    for (const [name, value] of partitions) catalogue.addConstant(name, value);
    this.#partitions = new NameIndex(partitions.map(([name]) => name));

    this.#visitors = new Visitors(catalogue, own, tool);
    const pair = (tool?.eitherUser ?? []).map((name) => own.first([name])).filter((at) => at >= 0);
    for (const [first, second] of pair.length === 2 ? [pair, pair.toReversed()] : []) {
      const name = `${this.#nameOf(first)} or ${this.#nameOf(second)}`;
      this.#eitherUser.push({
        first,
        at: catalogue.add(name, [...catalogue.terms[first], ...catalogue.terms[second]]),
      });
    }
  }

  get isLog(): boolean {
    return this.#visitors.isLog;
  }

  get available(): string[] {
    return this.#catalogue.names.map((name) => name.trim()).filter((name) => name !== "");
  }

  /** A role with no column, or with several that could be it, is left out. */
  async suggest(wanted: ColumnNames = {}): Promise<ColumnNames> {
    const names: ColumnNames = {};
    for (const role of ROLES) {
      const { columns } = await this.#verdict(role, wanted[role]);
      if (columns.length === 1) names[role] = this.#nameOf(columns[0]);
    }
    return names;
  }

  /** `dimensions` are the store's, each of which is a column in `options.by` or has none. */
  async choose(options: ReadOptions, dimensions: readonly string[], timeZone: string): Promise<Choice> {
    const { columns: wanted = {}, by = [], value, dateOrder, decimal, allRequests = false } = options;
    const { at, names, passedOver } = await this.#roles(wanted, !options.mayLackUser);
    const [catalogue, visitors, layout] = [this.#catalogue, this.#visitors, this.#layout];
    await visitors.settleTrust();
    const output = (label: string, column: number): Output => ({
      label,
      terms: catalogue.terms[column] ?? [],
    });
    const flagged = (flag: string, name: string) =>
      output(quoted(name), this.#only(this.#called(name), flag, name));
    const isLogsPeer = visitors.isLog && at.user === visitors.peer && wanted.user === undefined;
    const isVisitor = at.user >= 0 && (at.user === visitors.visitor || isLogsPeer);
    const users = markedBy(
      thenRead(catalogue.terms[at.user] ?? [], ["userId"]),
      PLACEHOLDER | ROUNDED | (isLogsPeer ? PRIVATE : 0),
    );
    const date = await this.#dateFor(at.time);
    const plan: Plan = {
      syntax: layout.syntax,
      constants: catalogue.constants,
      time: output(quoted(this.#nameOf(at.time)), at.time),
      date,
      names: [
        { label: "user", terms: users },
        output("item", at.item),
        output("event", at.event),
        ...dimensions.map((name) => (by.includes(name) ? flagged("by", name) : output(name, -1))),
      ],
      value: value ? flagged("value", value) : undefined,
      checks: [...(layout.checks ?? []), ...visitors.checks(layout.syntax.kind === "JSON", allRequests)],
      clockZone: offsetIn(this.#nameOf(at.time)) ?? (this.#tool?.isUtc ? "UTC" : timeZone),
      dateOrder,
      decimal,
    };
    return { plan, names, passedOver, peer: isVisitor ? this.#nameOf(visitors.peer) : undefined };
  }

  async #roles(
    wanted: ColumnNames,
    needsUser: boolean,
  ): Promise<{ at: Record<Role, number> } & Pick<Choice, "names" | "passedOver">> {
    const at = { user: -1, time: -1, item: -1, event: -1 };
    const [names, passedOver]: ColumnNames[] = [{}, {}];
    const verdicts = new Map<Role, Verdict>();
    for (const role of ROLES) verdicts.set(role, await this.#verdict(role, wanted[role]));
    const found = ROLES.filter((role) => verdicts.get(role)?.columns.length);
    const hasEvents = this.#layout.firstRow !== undefined || (found.includes("time") && found.length > 1);
    for (const [role, verdict] of verdicts) {
      const name = wanted[role];
      const isNeeded = role === "time" || (name === undefined ? role === "user" && needsUser : name !== "");
      if (!isNeeded && verdict.columns.length === 0) continue;
      at[role] = this.#only(verdict.columns, role, name, hasEvents ? ReportError : NoEvents);
      names[role] = this.#nameOf(at[role]);
      if (verdict.passedOver !== undefined) passedOver[role] = this.#nameOf(verdict.passedOver);
    }
    return { at, names, passedOver };
  }

  readonly #sample: Sampler = (column) => this.#catalogue.sample(column);

  /** Files with one header get one choice, or a person would be two users in two part files. */
  readonly #sharedSample: Sampler = async (column) => {
    const key = JSON.stringify([this.#layout.names.toSorted(), this.#layout.names[column]]);
    const values = this.#precedents.get(key) ?? (await this.#sample(column));
    // Only whether each is filled matters, and the text would keep the file's head alive.
    if (values.length > 0)
      this.#precedents.set(
        key,
        values.map((value) => (filledIn([value]) ? "x" : "")),
      );
    return values;
  };

  #nameOf(column: number): string {
    return this.#catalogue.names[column].trim();
  }

  /** A column goes by its name or, in a table, by its number from 1. */
  #called(name: string): number[] {
    const named = new NameIndex(this.#catalogue.names).called(name);
    const isNumber = this.#layout.syntax.kind === "table" && /^[1-9]\d*$/.test(name);
    return named.length === 0 && isNumber && Number(name) <= this.#layout.names.length
      ? [Number(name) - 1]
      : named;
  }

  get #dateAt(): number {
    return new NameIndex(this.#catalogue.names).matching(/^(date|day)(utc|gmt)?$/)[0] ?? -1;
  }

  /** The column of dates that this column's times of day go with, if it has any. */
  async #dateFor(time: number): Promise<Term | undefined> {
    const date = this.#dateAt;
    const isJoined =
      date >= 0 && date !== time && (await this.#sample(time)).some((text) => CLOCK_ALONE.test(text));
    return isJoined ? this.#catalogue.terms[date][0] : undefined;
  }

  async #verdict(role: Role, wanted: string | undefined): Promise<Verdict> {
    if (wanted !== undefined) return { columns: wanted === "" ? [] : this.#called(wanted) };
    if (role === "user" && this.#eitherUser.length > 0) {
      const filled: number[] = [];
      for (const { first } of this.#eitherUser) filled.push(filledIn(await this.#sharedSample(first)));
      return { columns: [this.#eitherUser[filled[1] > filled[0] ? 1 : 0].at] };
    }
    // Several nested fields that could be the item, such as actor.url and repo.url, say nothing of it.
    const isClear = ({ by, columns }: Claim): boolean =>
      role === "user" || role === "time" || by !== "nested" || columns.length === 1;
    const claims = this.#own.claims(role, this.#tool).filter(isClear);
    const verdict = await (role === "time"
      ? bestTime(claims, this.#sample, this.#dateAt)
      : bestFilled(claims, this.#sharedSample));
    if (role === "user" && (await this.#isAside(claims, verdict))) return { columns: [] };
    if (verdict.columns.length > 0) {
      const { peer, visitor = peer } = this.#visitors;
      return {
        ...verdict,
        columns: verdict.columns.map((at) => (role === "user" && at === peer ? visitor : at)),
      };
    }
    const [inPath] = this.#partitions.claims(role, undefined);
    return { columns: inPath?.columns.map((at) => this.#layout.names.length + at) ?? [] };
  }

  /** A nested user whom most rows lack may be someone else's, as in `payload.issue.user.id`. */
  async #isAside(claims: Claim[], { columns: [column] }: Verdict): Promise<boolean> {
    if (!claims.some(({ by, columns }) => by === "nested" && columns.includes(column))) return false;
    const values = await this.#sharedSample(column);
    return 2 * filledIn(values) < values.length;
  }

  #only(found: number[], flag: string, name: string | undefined, Fault = ReportError): number {
    if (found.length === 1) return found[0];
    if (found.length > 1) {
      const rivals = listed(found.map((column) => this.#catalogue.names[column]));
      const what = flag === "by" ? "column" : flag;
      throw new ReportError(`the ${what} could be any of ${rivals}: give --${flag} a name that only one has`);
    }
    const { firstRow } = this.#layout;
    if (firstRow) {
      throw new Fault(
        `the file has no header: give --${flag} a column's number, from 1 to ${firstRow.length}. The first row is ${listed(firstRow)}`,
      );
    }
    const fault = name
      ? `there is no column ${quoted(name)} for --${flag}`
      : `no column has an obvious name for the ${flag}: name one with --${flag}`;
    const { names } = this.#catalogue;
    const hint = names.some((each) => each.includes("\uFFFD")) ? `. The header ${ENCODING_HINT}` : "";
    throw new Fault(`${fault}. The columns are ${listed(names)}${hint}`);
  }
}
