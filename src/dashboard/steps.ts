// A funnel's step as a query string spells it: an event's name, or "item:" and an item. An event whose own name starts
// with "item:" or "event:" has "event:" before it.

const PREFIX = /^(event|item):(.*)$/s;

export interface Step {
  field: "event" | "item";
  name: string;
}

export function parseStep(text: string): Step {
  const [, field = "event", name = text] = PREFIX.exec(text) ?? [];
  return { field: field as Step["field"], name };
}

export const spellStep = ({ field, name }: Step): string =>
  field === "event" && !PREFIX.test(name) ? name : `${field}:${name}`;
