import { ReplyError, Tally } from "tallykv";
import { Analytics } from "tallykv/analytics";
import { runChecks } from "./checks.js";

console.log(JSON.stringify(await runChecks({ Tally, ReplyError, Analytics })));
