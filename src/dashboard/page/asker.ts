// Puts the page's questions, and remembers the answers until the next refresh. So panels can share an answer, and a
// click on one card's tab costs the other cards nothing.

import { parameterOf } from "../filters.js";
import { type Answers, type Ask, type Topic, takes } from "../protocol.js";
import type { Changes, View } from "./view.js";

/** These are about the last minutes, and so go stale sooner. */
const RECENT: Topic[] = ["online", "minutes", "trending"];

function queryFor(topic: Topic, view: View, more: Changes): string {
  const params = new URLSearchParams({ ask: topic });
  for (const [name, value] of Object.entries({ ...view.range, by: view.by, ...more })) {
    if (takes(topic, name)) for (const each of [value ?? []].flat()) params.append(name, each);
  }
  for (const filter of view.filters) params.append(parameterOf(filter), filter.value);
  return params.toString();
}

export class Asker {
  readonly #answers = new Map<string, { topic: Topic; answer: Promise<unknown> }>();

  constructor(private readonly send: Ask) {}

  outline(): Promise<Answers["outline"]> {
    return this.send("ask=outline") as Promise<Answers["outline"]>;
  }

  ask<T extends Topic>(topic: T, view: View, more: Changes = {}): Promise<Answers[T]> {
    const query = queryFor(topic, view, more);
    const known = this.#answers.get(query) ?? { topic, answer: this.send(query) };
    this.#answers.set(query, known);
    return known.answer as Promise<Answers[T]>;
  }

  forget(which: "all" | "recent"): void {
    for (const [query, { topic }] of this.#answers) {
      if (which === "all" || RECENT.includes(topic)) this.#answers.delete(query);
    }
  }
}
