export { type CollectOptions, collectHandler } from "./collect/index.js";
export { type DashboardOptions, dashboardHandler } from "./dashboard.js";
export { type RestOptions, restHandler } from "./rest/index.js";
