// A log starts with two random tokens of eight characters, which tell a reader whether the bytes that it has are still good:
//
//   [generation][revision][bytes ...]
//
// The generation is chosen when the key is made, so it changes if a day is deleted and written again. An edit that
// overwrites bytes also overwrites the revision. Appending changes neither.

import type { Command } from "./port.js";
import { newToken, TOKEN_BYTES } from "./tokens.js";

export const HEADER_BYTES = 2 * TOKEN_BYTES;

export const newHeader = (): string => newToken() + newToken();

export const revising = (key: string): Command => ["setrange", key, TOKEN_BYTES, newToken()];
