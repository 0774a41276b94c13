import { ReplyError, Tally } from "tallykv";
import { Analytics } from "tallykv/analytics";
import { indexedDbStorage, open } from "tallykv/web";
import { runChecks } from "../checks.js";

globalThis.tallykv = { indexedDbStorage, open };
globalThis.check = () => runChecks({ Tally, ReplyError, Analytics });
globalThis.startWorker = () =>
  new Worker(new URL("./bundled-worker.js", import.meta.url), { type: "module" });
