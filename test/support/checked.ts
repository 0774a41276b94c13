// The hooks of the checked core, which the unit tests run on.

import { inject } from "vitest";
import { engineOf } from "../../src/client/internals.js";
import { ReplyError } from "../../src/index.js";

/** The built package's core has no checker, so a test's second run, on dist/, checks only what a user can see. */
export const checkInvariants = (db) =>
  inject("isBuilt") ? undefined : engineOf(db).core.wasm.checkInvariants();
export const usedBytes = (db) => engineOf(db).usedBytes;
export const linearBytes = (db) => engineOf(db).core.bytes.length;

/** Lets `count` allocations succeed while `work` runs, and fails the rest. */
export function failingAfter(db, count, work) {
  const { wasm } = engineOf(db).core;
  wasm.failAfter(count);
  try {
    return work();
  } finally {
    wasm.failAfter(-1);
  }
}

/** A command's reply, or its ReplyError. */
export function attempt(client, [name, ...args]) {
  try {
    return client.call(name, ...args);
  } catch (thrown) {
    if (thrown instanceof ReplyError) return thrown;
    throw thrown;
  }
}

export const numbered = (count, make = (index) => index) =>
  Array.from({ length: count }, (_, index) => make(index));
