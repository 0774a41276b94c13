// Compiled with Node's types, and without ioredis, which is optional.
import type { Tally } from "tallykv";
import { open, serve } from "tallykv/node";

const db: Tally = await open("data", { appendfsync: "always" });
export const port: number = (await serve(db, { port: 0 })).port;
