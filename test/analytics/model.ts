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
const usersOf = (events) => new Set(events.map(({ user }) => user).filter(Boolean));
const text = (name) => String(name ?? "");

export class Model {
  constructor(events, { timeZone = "UTC", keepDays, now }) {
    const calendar = new Intl.DateTimeFormat("sv-SE", { timeZone });
    this.now = now();
    this.today = calendar.format(this.now);
    const oldest = keepDays ? addDays(this.today, -keepDays) : "";
    this.events = events
      .map(({ user, item, event, time }) => ({
        user: text(user),
        item: text(item),
        event: text(event),
        time,
        day: calendar.format(time),
      }))
      .filter(({ day }) => day >= oldest);
    this.days = this.events.map(({ day }) => day).sort();
  }

  select({ from = "", to = "9999", event } = {}) {
    return this.events.filter(
      (each) => each.day >= from && each.day <= to && (!event || each.event === event),
    );
  }

  users(selection) {
    return usersOf(this.select(selection));
  }

  usersIn(period, by, event) {
    return this.users({ from: period, to: addDays(next(period, by), -1), event });
  }

  /** Each period that the range touches, with its events inside the range and its users seen on no earlier day. */
  periods({ from = this.days[0], to = this.days.at(-1), by, event }) {
    const rows = [];
    if (!(from <= to)) return rows;
    for (let period = startOf(from, by); period <= to; period = next(period, by)) {
      const first = [period, from].sort()[1];
      const events = this.select({ from: first, to, event }).filter(({ day }) => day < next(period, by));
      const newcomers = without(usersOf(events), this.users({ to: addDays(first, -1), event }));
      rows.push({ period, events, newcomers });
    }
    return rows;
  }

  uniques(selection) {
    return this.users(selection).size;
  }

  series({ by = "day", ...selection } = {}) {
    return this.periods({ ...selection, by }).map(({ period, events, newcomers }) => {
      const users = usersOf(events);
      const before = this.usersIn(startOf(addDays(period, -1), by), by, selection.event);
      return {
        period,
        events: events.length,
        users: users.size,
        newUsers: newcomers.size,
        returning: both(users, before).size,
        churned: without(before, users).size,
      };
    });
  }

  cohorts({ by = "day", periods = 7, ...range } = {}) {
    const present = [this.today, ...this.days].sort().at(-1);
    return this.periods({ ...range, by }).map(({ period, newcomers }) => {
      const retained = [];
      for (
        let later = next(period, by);
        later <= present && retained.length < periods;
        later = next(later, by)
      ) {
        retained.push(both(newcomers, this.usersIn(later, by)).size);
      }
      return { period, size: newcomers.size, retained };
    });
  }

  segment({ all = [], any = [], none = [] }) {
    const [everyOf, someOf, noneOf] = [all, any, none].map((list) => list.map((each) => this.users(each)));
    return [...this.users()].filter((user) => {
      const has = (users) => users.has(user);
      return everyOf.every(has) && (any.length === 0 || someOf.some(has)) && !noneOf.some(has);
    }).length;
  }

  funnel({ events, ...range }) {
    const steps = events.map((event) => ({ ...range, event }));
    return steps.map((_, step) => this.segment({ all: steps.slice(0, step + 1) }));
  }

  top({ limit = 10, ...range } = {}) {
    const counts = new Map();
    for (const { item } of this.select(range)) if (item) counts.set(item, (counts.get(item) ?? 0) + 1);
    return Array.from(counts, ([item, count]) => ({ item, count }))
      .sort((a, b) => b.count - a.count || Buffer.compare(Buffer.from(b.item), Buffer.from(a.item)))
      .slice(0, limit);
  }

  online({ minutes = 5 } = {}) {
    return usersOf(this.events.filter(({ time }) => time <= this.now && time >= this.now - minutes * 60_000))
      .size;
  }
}
