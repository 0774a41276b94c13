const { ReplyError, Tally } = require("tallykv");
const { Analytics } = require("tallykv/analytics");

import("./checks.js").then(async ({ runChecks }) => {
  console.log(JSON.stringify(await runChecks({ Tally, ReplyError, Analytics })));
});
