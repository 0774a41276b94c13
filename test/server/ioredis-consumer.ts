// Compiled against the built package by ioredis.test.ts, and never run.
import { Redis } from "ioredis";
import { Tally } from "tallykv";
import { ioredisOptions } from "tallykv/node";

const options = ioredisOptions(new Tally());

export const replies: Promise<string | null>[] = [
  new Redis(options).get("k"),
  new Redis({ ...options, keyPrefix: "app:" }).get("k"),
];
