import { runChecks } from "../checks.js";
import * as tallykv from "../node_modules/tallykv/dist/tallykv.min.js";

runChecks(tallykv).then(postMessage, (error) => postMessage(error.stack));
