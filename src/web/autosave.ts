// A save begins as soon as the code that wrote has returned or awaits. That is before a Durable Object's response leaves, and
// in a page, writes that come during one save share the next.

import { READ } from "../kernel/command.js";
import type { Engine } from "../kernel/engine.js";
import type { Saver } from "./saver.js";

const FIRST_PAUSE_MS = 200;
const LONGEST_PAUSE_MS = 30_000;

/**
 * Gives a test for what the engine has just fed. Keys that expire, and what a read notes, come again by themselves after
 * opening. If those were saved, a tab that only reads would put the one that writes in conflict.
 */
export function isWorthSavingIn(engine: Engine): () => boolean {
  let { changes } = engine;
  return () => {
    const isChanged = engine.changes !== changes;
    changes = engine.changes;
    return isChanged && !(engine.frame.flags & READ);
  };
}

export class Autosave {
  #requested: Promise<void> | undefined;
  #pause = FIRST_PAUSE_MS;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #isInConflict = false;

  constructor(
    private readonly saver: Saver,
    private readonly onError: (error: unknown) => void,
  ) {
    saver.onOwnSave = (saving) => this.#watch(saving);
  }

  request(): void {
    if (this.saver.isDirty && !this.#isInConflict) this.#watch(this.saver.save());
  }

  #watch(saving: Promise<void>): void {
    if (saving === this.#requested) return;
    this.#requested = saving;
    saving.then(this.succeed, this.#fail);
  }

  /** Call this when a save has worked, which one can after a conflict if the storage was cleared. */
  readonly succeed = (): void => {
    this.#pause = FIRST_PAUSE_MS;
    this.#isInConflict = false;
    clearTimeout(this.#timer);
  };

  readonly #fail = (error: unknown): void => {
    clearTimeout(this.#timer);
    if (Object(error).code === "CONFLICT") this.#isInConflict = true;
    else this.#timer = setTimeout(() => this.request(), this.#pause);
    this.#pause = Math.min(2 * this.#pause, LONGEST_PAUSE_MS);
    this.onError(error);
  };
}
