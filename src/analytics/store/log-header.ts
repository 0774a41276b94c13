// A log starts with two random tokens of eight characters, which tell a reader whether the bytes that it has are still good:
//
//   [generation][revision][bytes ...]
//
// The generation is chosen when the key is made, so it changes if a day is deleted and written again. An edit that
// overwrites bytes also overwrites the revision. Appending changes neither.

import type { Command } from "./port.js";

export const TOKEN_BYTES = 8;
export const HEADER_BYTES = 2 * TOKEN_BYTES;

const newToken = (): string => btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(6))));

export const newHeader = (): string => newToken() + newToken();

export const revising = (key: string): Command => ["setrange", key, TOKEN_BYTES, newToken()];
