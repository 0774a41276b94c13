// What each question means, worked out from the list of events with plain sets. It shares no code with the library.
const DAY = 86_400_000;

export const addDays = (day, count) => new Date(Date.parse(day) + count * DAY).toISOString().slice(0, 10);

function startOf(day, by) {
  if (by === "month") return `${day.slice(0, 8)}01`;
  return by === "week" ? addDays(day, -((new Date(day).getUTCDay() + 6) % 7)) : day;
}

const next = (period, by) => startOf(addDays(period, { day: 1, week: 7, month: 31 }[by]), by);
const both = (left, right) => new Set([...left].filter((user) => right.has(user)));
const without = (left, right) => new Set([...left].filter((user) => !right.has(user)));
export const usersOf = (events) => new Set(events.map(({ user }) => user).filter(Boolean));
export const text = (name) => String(name ?? "");

function matches(name, wanted) {
  if (wanted === undefined) return true;
  if (wanted?.not !== undefined) return !matches(name, wanted.not);
  return [wanted].flat().map(text).includes(text(name));
}

export const meets = (each, { event, item, where = {} }) =>
  matches(each.event, event) &&
  matches(each.item, item) &&
  Object.entries(where).every(([name, wanted]) => matches(each.props?.[name], wanted));

export const stepOf = (step) => (typeof step === "string" ? { event: step } : step);

export class Model {
  segments = new Map();

  constructor(events, { timeZone = "UTC", keepDays, values, now }) {
    this.values = values;
    const calendar = new Intl.DateTimeFormat("sv-SE", { timeZone });
    this.now = now();
    this.today = calendar.format(this.now);
    const oldest = keepDays ? addDays(this.today, -keepDays) : "";
    this.events = events
      .map(({ user, item, event, time, value, props }) => ({
        user: text(user),
        item: text(item),
        event: text(event),
        time,
        value,
        props,
        day: calendar.format(time),
      }))
      .filter(({ day }) => day >= oldest);
    this.days = this.events.map(({ day }) => day).sort();
  }

  select({ from = "", to = "9999", among, startEvent, ...conditions } = {}) {
    if (among && !this.segments.has(among)) this.segments.set(among, new Set(this.members(among)));
    const isMember = ({ user }) => !among || this.segments.get(among).has(user);
    return this.events.filter(
      (each) =>
        each.day >= from &&
        each.day <= to &&
        meets(each, conditions) &&
        matches(each.event, startEvent) &&
        isMember(each),
    );
  }

  users({ atLeast = 1, ...selection } = {}) {
    const events = this.select(selection);
    const isFrequent = (user) => events.filter((each) => each.user === user).length >= atLeast;
    return atLeast === 1 ? usersOf(events) : new Set([...usersOf(events)].filter(isFrequent));
  }

  usersIn(period, by, selection) {
    return this.users({ ...selection, from: period, to: addDays(next(period, by), -1) });
  }

  /** Each period that the range touches, with its events inside the range and its users seen on no earlier day. */
  periods({ from = this.days[0], to = this.days.at(-1), by, ...selection }) {
    const rows = [];
    if (!(from <= to)) return rows;
    for (let period = startOf(from, by); period <= to; period = next(period, by)) {
      const first = [period, from].sort()[1];
      const events = this.select({ ...selection, from: first, to }).filter(
        ({ day }) => day < next(period, by),
      );
      const newcomers = without(usersOf(events), this.users({ ...selection, to: addDays(first, -1) }));
      rows.push({ period, events, newcomers });
    }
    return rows;
  }

  /** Generated values have two decimals, so their sum must be exact. */
  sumOf(events) {
    return this.values
      ? { sum: events.reduce((cents, { value }) => cents + Math.round(100 * (value ?? 0)), 0) / 100 }
      : {};
  }

  uniques(selection) {
    return this.users(selection).size;
  }

  series({ by = "day", ...selection } = {}) {
    return this.periods({ ...selection, by }).map(({ period, events, newcomers }) => {
      const users = usersOf(events);
      const before = this.usersIn(startOf(addDays(period, -1), by), by, selection);
      return {
        period,
        events: events.length,
        users: users.size,
        newUsers: newcomers.size,
        returning: both(users, before).size,
        churned: without(before, users).size,
        ...this.sumOf(events),
      };
    });
  }

  cohorts({ by = "day", periods = 7, startEvent, returnEvent, unbounded, ...range } = {}) {
    const present = [this.today, ...this.days].sort().at(-1);
    return this.periods({ ...range, by, startEvent }).map(({ period, newcomers }) => {
      const retained = [];
      for (
        let later = next(period, by);
        later <= present && retained.length < periods;
        later = next(later, by)
      ) {
        const back = unbounded
          ? this.users({ from: later, event: returnEvent })
          : this.usersIn(later, by, { event: returnEvent });
        retained.push(both(newcomers, back).size);
      }
      return { period, size: newcomers.size, retained };
    });
  }

  segment(query) {
    return this.members(query).length;
  }

  members({ all = [], any = [], none = [] }) {
    const [everyOf, someOf, noneOf] = [all, any, none].map((list) => list.map((each) => this.users(each)));
    return [...this.users()]
      .filter((user) => {
        const has = (users) => users.has(user);
        return everyOf.every(has) && (any.length === 0 || someOf.some(has)) && !noneOf.some(has);
      })
      .sort();
  }

  funnel({ events, ...selection }) {
    const all = this.select(selection);
    const steps = events.map((step) => usersOf(all.filter((each) => meets(each, stepOf(step)))));
    return steps.map((_, step) => steps.slice(0, step + 1).reduce(both).size);
  }

  top({ limit = 10, minutes, sort, ...range } = {}) {
    const minuteOf = (time) => Math.floor(time / 60_000);
    const isRecent = ({ time }) =>
      !minutes || (minuteOf(time) <= minuteOf(this.now) && minuteOf(time) >= minuteOf(this.now) - minutes);
    const events = this.select(range).filter(isRecent);
    const field = !sort || sort === "events" ? "count" : sort;
    return [...new Set(events.map(({ item }) => item).filter(Boolean))]
      .map((item) => {
        const own = events.filter((each) => each.item === item);
        return { item, count: own.length, ...(sort && { users: usersOf(own).size, ...this.sumOf(own) }) };
      })
      .sort((a, b) => b[field] - a[field] || Buffer.compare(Buffer.from(b.item), Buffer.from(a.item)))
      .slice(0, limit);
  }

  online({ minutes = 5 } = {}) {
    return usersOf(this.events.filter(({ time }) => time <= this.now && time >= this.now - minutes * 60_000))
      .size;
  }
}
