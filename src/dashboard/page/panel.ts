import { type Answers, type Outline, Refusal, type Topic } from "../protocol.js";
import type { Child } from "./dom.js";
import type { Sheet } from "./tables.js";
import type { Changes, View } from "./view.js";

export interface Context {
  readonly view: View;
  readonly outline: Outline;
  /** Asks about the view's range and filters, as far as the topic takes them. */
  ask<T extends Topic>(topic: T, more?: Changes): Promise<Answers[T]>;
  /** Moves to a changed view. It is a new entry of the history, unless it only amends the last change. */
  go(changes: Changes, isAmendment?: boolean): void;
  /** Filters by a row, or stops. It goes by the URL, which may be ahead of `view` if the reader is quick. */
  toggle(field: string, value: string): void;
}

export interface Figures {
  /** What the JSON download holds for the panel. */
  answer: unknown;
  content: Child[];
  /** The table to download, which may have more rows than are shown. */
  sheet?(): Sheet | Promise<Sheet>;
}

export interface Panel {
  /** Its name in the URL and in the JSON download. */
  id: string;
  title: string;
  /** They are drawn from the view alone, at once, so that no late answer can undo what the reader has picked. */
  controls?(context: Context): Child[];
  /** Gives undefined if there is nothing to say. */
  load(context: Context): Promise<Figures | undefined>;
}

/** The panels that share a card, as its tabs. */
export interface Group {
  id: string;
  title: string;
  panels: Panel[];
}

/** Gives undefined in place of a refusal, and lets a failure through. */
export const unlessRefused = <T>(asking: Promise<T>): Promise<T | undefined> =>
  asking.catch((error: unknown) => (error instanceof Refusal ? undefined : Promise.reject(error)));
