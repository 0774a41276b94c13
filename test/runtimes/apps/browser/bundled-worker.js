import { ReplyError, Tally } from "tallykv";
import { Analytics } from "tallykv/analytics";
import { runChecks } from "../checks.js";

runChecks({ Tally, ReplyError, Analytics }).then(postMessage, (error) => postMessage(error.stack));
