// The questions that need options, and the edits, worked out from the list of events.
import { expect } from "vitest";
import { detailedQuestions, eventQuestions, MINUTE } from "./generated.js";
import { Model, meets, stepOf, text, usersOf } from "./model.js";

const inOrder = (a, b) => (a === "") - (b === "") || Buffer.compare(Buffer.from(a), Buffer.from(b));
const byUser = (events) => Array.from(usersOf(events), (user) => events.filter((each) => each.user === user));

export class DetailedModel extends Model {
  constructor(events, options) {
    super(events, options);
    const parts = { dateStyle: "short", timeStyle: "medium" };
    this.clock = new Intl.DateTimeFormat("sv-SE", { timeZone: options.timeZone ?? "UTC", ...parts });
  }

  /** The name of the hour or minute that holds a time. */
  periodAt(time, by) {
    const wallClock = this.clock.format(time).replace(" ", "T");
    const offset = Math.round((Date.parse(`${wallClock}Z`) - time) / MINUTE);
    const spelt = new Date(Math.abs(offset) * MINUTE).toISOString().slice(11, 16);
    return `${by === "hour" ? `${wallClock.slice(0, 13)}:00` : wallClock.slice(0, 16)}:00${offset < 0 ? "-" : "+"}${spelt}`;
  }

  series({ by, from, to, ...selection } = {}) {
    if (by !== "hour" && by !== "minute") return super.series({ by, from, to, ...selection });
    const periods = new Map();
    const step = by === "hour" ? 15 * MINUTE : MINUTE;
    for (let time = Date.parse(from); time < Date.parse(to); time += step)
      periods.set(this.periodAt(time, by), []);
    periods.set(this.periodAt(Date.parse(to), by), []);
    for (const event of this.select(selection)) periods.get(this.periodAt(event.time, by))?.push(event);
    const unknown = { newUsers: null, returning: null, churned: null };
    return Array.from(periods, ([period, events]) => ({ period, ...this.totalsOf(events), ...unknown }));
  }

  totalsOf(events) {
    return { events: events.length, users: usersOf(events).size, ...this.sumOf(events) };
  }

  breakdown({ by, limit = 10, sort = "events", ...selection }) {
    const events = this.select(selection);
    return [...new Set(events.map(({ props }) => text(props?.[by])))]
      .sort(inOrder)
      .map((name) => ({
        name: name || null,
        ...this.totalsOf(events.filter(({ props }) => text(props?.[by]) === name)),
      }))
      .sort((a, b) => b[sort] - a[sort])
      .slice(0, limit);
  }

  stats({ percentiles, ...selection }) {
    const events = this.select(selection).filter(({ value }) => value !== undefined);
    const values = events.map(({ value }) => value).sort((a, b) => a - b);
    const [count, { sum }] = [values.length, this.sumOf(events)];
    const near = (value) =>
      expect.toSatisfy((given) => Math.abs(given - value) <= Math.abs(value) / 100, `near ${value}`);
    const at = (percent) =>
      count === 0 ? null : near(values[Math.max(1, Math.ceil((percent * count) / 100)) - 1]);
    return { count, sum, mean: count === 0 ? null : sum / count, percentiles: percentiles.map(at) };
  }

  funnel({ ordered, ...query }) {
    return ordered && query.events.length > 0 ? this.conversion(query)[0].users : super.funnel(query);
  }

  /** Tries every occurrence of the first step, and from each takes the earliest of each next one. */
  conversion({ events, within = Infinity, by, limit = 10, ...selection }) {
    const steps = events.map(stepOf);
    const passes = byUser(this.select(selection).sort((a, b) => a.time - b.time)).map((own) =>
      own
        .filter((first) => meets(first, steps[0]))
        .map(({ time: start, props }) => {
          let [depth, last] = [1, start];
          for (const each of own) {
            if (
              depth < steps.length &&
              meets(each, steps[depth]) &&
              each.time > last &&
              each.time - start <= within
            )
              [depth, last] = [depth + 1, each.time];
          }
          return { name: by ? text(props?.[by]) : "", depth, time: last - start };
        }),
    );
    const rowOf = (name) => {
      const ofUsers = passes.map((own) => own.filter((pass) => pass.name === name));
      const times = ofUsers
        .map((own) => Math.min(...own.filter(({ depth }) => depth === steps.length).map(({ time }) => time)))
        .filter(Number.isFinite)
        .sort((a, b) => a - b);
      return {
        name: name || null,
        users: steps.map((_, step) => ofUsers.filter((own) => own.some(({ depth }) => depth > step)).length),
        medianTime: times[Math.ceil(times.length / 2) - 1] ?? null,
      };
    };
    const names = by ? [...new Set(passes.flat().map(({ name }) => name))].sort(inOrder) : [""];
    return names
      .map(rowOf)
      .sort((a, b) => b.users[0] - a.users[0])
      .slice(0, limit);
  }

  visits({ by, idleMinutes = 30, limit = 10, event, item, where, ...range }) {
    const all = [];
    for (const own of byUser(this.select(range).sort((a, b) => a.time - b.time))) {
      for (const [at, each] of own.entries()) {
        const before = own[at - 1];
        if (before?.day !== each.day || each.time - before.time > idleMinutes * MINUTE) all.push([]);
        all.at(-1).push(each);
      }
    }
    const wanted = all.filter(
      (visit) => meets(visit[0], { where }) && visit.some((each) => meets(each, { event, item })),
    );
    const nameOf = (visit) =>
      ({ day: visit[0].day, entryItem: visit[0].item, exitItem: visit.at(-1).item })[by] ??
      text(visit[0].props?.[by]);
    const rows = (by ? [...new Set(wanted.map(nameOf))].sort(inOrder) : [""]).map((name) => {
      const own = wanted.filter((visit) => nameOf(visit) === name);
      return {
        name: name || null,
        visits: own.length,
        users: usersOf(own.flat()).size,
        events: own.flat().length,
        bounces: own.filter((visit) => visit.length === 1).length,
        duration: own.reduce((sum, visit) => sum + visit.at(-1).time - visit[0].time, 0),
      };
    });
    return by === "day" ? rows : rows.sort((a, b) => b.visits - a.visits).slice(0, limit);
  }
}

export async function listed(iterable) {
  const all = [];
  for await (const each of iterable) all.push(each);
  return all.sort();
}

export const expectDetailedModel = (site, events, options, seed, count = 3) =>
  expectAnswers(site, events, options, detailedQuestions(count, seed));

export const expectEventModel = (site, events, options, seed, count = 3) =>
  expectAnswers(site, events, options, eventQuestions(count, seed));

async function expectAnswers(site, events, options, questions) {
  const model = new DetailedModel(events, options);
  for (const [method, query] of questions) {
    const label = `${method} ${JSON.stringify(query)}`;
    expect(await (method === "members" ? listed(site.members(query)) : site[method](query)), label).toEqual(
      model[method](query),
    );
    if (method !== "uniques") continue;
    const users = model.users(query);
    for (const user of [...[...users].slice(0, 2), "user-1", "nobody"].filter(
      (id) => !options.aliases?.has(id),
    )) {
      expect(await site.has(user, query), `has ${user} ${label}`).toBe(users.has(user));
    }
  }
}

/** What a namespace has been told, as a list of events that edits rewrite. */
export class History {
  events = [];
  aliases = new Map();

  personOf(id) {
    return this.aliases.get(text(id)) ?? text(id);
  }

  record(events) {
    this.events.push(...events.map((event) => ({ ...event, user: this.personOf(event.user) })));
  }

  identify(anonymous, user) {
    const [from, to] = [this.personOf(anonymous), this.personOf(user)];
    if (from === to) return;
    for (const [alias, person] of this.aliases) if (person === from) this.aliases.set(alias, to);
    this.aliases.set(from, to);
    for (const event of this.events) if (event.user === from) event.user = to;
  }

  forget(user) {
    const forgotten = this.personOf(user);
    for (const [alias, person] of this.aliases) if (person === forgotten) this.aliases.delete(alias);
    for (const event of this.events) if (event.user === forgotten) event.user = "";
  }

  deleteDays({ from, to }, timeZone = "UTC") {
    const calendar = new Intl.DateTimeFormat("sv-SE", { timeZone });
    this.events = this.events.filter(
      ({ time }) => calendar.format(time) < from || calendar.format(time) > to,
    );
  }
}
