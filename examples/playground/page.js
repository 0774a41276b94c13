// Takes files, has a worker load them, and shows the dashboard of the last load that succeeded.
import { SHOP_COLUMNS } from "../../src/dashboard/files/sample.js";
import { Dashboard } from "../../src/dashboard/page/dashboard.js";
import { startConsole } from "./console.js";
import { droppedFiles } from "./drop.js";
import { Engine } from "./engine.js";
import { DATE_ORDERS, inPlainWords, pointsToSettings, showSettings } from "./settings.js";

/** What Spark leaves in a folder of part files. */
const BESIDE_PARTS = /^(_SUCCESS|\..*\.crc)$/;

const element = (id) => document.getElementById(id);
const counted = (events) => `${events.toLocaleString("en-US")} event${events === 1 ? "" : "s"}`;
const dashboard = new Dashboard(element("dashboard"));

// A load is { files, choices, inspection, engine, summary }. No files stand for the sample.
let shown;
let pending;

const restartConsole = startConsole(async (line) => {
  if (!shown) throw new Error("Nothing is loaded yet.");
  const reply = await shown.engine.call("command", line);
  // The command may have changed the dashboard's own keys.
  dashboard.refresh();
  return reply;
});

function showStatus(text, className = "") {
  Object.assign(element("status"), { textContent: text, className });
  element("loading").hidden = !pending;
  element("dashboard").inert = Boolean(pending);
  element("sample").hidden = !pending && shown?.files.length === 0 && shown.choices === SHOP_COLUMNS;
}

const offerSettings = (load) =>
  showSettings(load, (choices, inspection) => read(load.files, choices, inspection));

function describe({ summary: { title, events, dateOrders, remarks } }) {
  const orders = dateOrders.map((order) => DATE_ORDERS[order]).join(" or ");
  return [
    `Read ${counted(events)} from ${title === "generated sample" ? "a generated sample" : title}.`,
    ...(orders ? [`Dates were read as ${orders}.`] : []),
    ...remarks.map(inPlainWords),
  ].join(" ");
}

function showProgress({ events, name, fraction }) {
  element("progress").value = fraction;
  showStatus(`Reading ${name}: ${counted(events)}…`);
}

/** A file with no obvious column for users is still loaded. */
async function inspect(load) {
  load.inspection = await load.engine.call("inspect", load.files, load.choices);
  if (load.inspection.columns.user === undefined) load.choices = { ...load.choices, columns: { user: "" } };
}

function adopt(load) {
  const before = shown;
  shown = load;
  // The dates and filters of other data would show nothing here.
  const isSameData = before?.files === load.files && before.choices.by === load.choices.by;
  if (before && !isSameData) history.replaceState(null, "", location.pathname);
  dashboard.open((query) => load.engine.call("ask", query));
  before?.engine.stop();
  restartConsole(load.summary.commands);
  const status = describe(load);
  if (pointsToSettings(status)) element("settings").open = true;
  showStatus(status);
}

function showFault(message) {
  const cause = message.replace(/\.?$/, ".");
  showStatus(shown ? `${cause} The figures are still those of ${shown.summary.title}.` : cause, "error");
}

function fail(load, { message }) {
  const names = [...new Set(load.files.map((file) => file.name.split("/")[0]))];
  const isNamed = names.length === 0 || names.some((name) => message.startsWith(name));
  const cause = inPlainWords(isNamed ? message : `${names.join(", ")}: ${message}`);
  load.engine.stop();
  element("settings").open = load.inspection !== undefined || pointsToSettings(cause);
  showFault(cause);
}

async function read(files, choices, inspection) {
  pending?.engine.stop();
  const load = { files, choices, inspection, engine: new Engine(showProgress) };
  pending = load;
  element("progress").value = 0;
  showStatus(`Reading ${files[0]?.name ?? "the sample"}…`);
  let fault;
  try {
    if (!inspection) await inspect(load);
    offerSettings(load);
    load.summary = await load.engine.call("load", files, load.choices);
  } catch (error) {
    fault = error;
  }
  if (pending !== load) return;
  pending = undefined;
  if (!load.inspection) offerSettings(load);
  if (fault) fail(load, fault);
  else adopt(load);
}

function cancel() {
  pending.engine.stop();
  pending = undefined;
  if (shown) offerSettings(shown);
  showStatus(shown ? `Cancelled. The figures are still those of ${shown.summary.title}.` : "Cancelled.");
}

/** What was picked for one file says nothing about the next. */
function choose(files) {
  const data = [...files].filter(({ name }) => files.length === 1 || !BESIDE_PARTS.test(name));
  if (data.length > 0) read(data, {});
}

element("cancel").addEventListener("click", cancel);
element("sample").addEventListener("click", () => read([], SHOP_COLUMNS));
element("files").addEventListener("change", ({ target }) => {
  choose(target.files);
  target.value = "";
});
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") droppedFiles(event.dataTransfer).then(choose, ({ message }) => showFault(message));
  });
}

read([], SHOP_COLUMNS);
