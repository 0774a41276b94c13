import { runChecks } from "../checks.js";
import * as tallykv from "../node_modules/tallykv/dist/tallykv.min.js";

globalThis.tallykv = tallykv;
globalThis.check = () => runChecks(tallykv);
globalThis.startWorker = () => new Worker("./plain-worker.js", { type: "module" });
