// Takes files, has a worker load them, and shows the dashboard of the last load that succeeded.
import { SHOP_COLUMNS } from "../../src/dashboard/files/sample.js";
import { Dashboard } from "../../src/dashboard/page/dashboard.js";
import { startConsole } from "./console.js";
import { droppedFiles } from "./drop.js";
import { Engine } from "./engine.js";
import { DATE_ORDERS, fittedTo, inPlainWords, pointsToSettings, showSettings } from "./settings.js";

/** What Spark leaves in a folder of part files. */
const BESIDE_PARTS = /^(_SUCCESS|\..*\.crc)$/;

const element = (id) => document.getElementById(id);
const counted = (events) => `${events.toLocaleString("en-US")} event${events === 1 ? "" : "s"}`;

// A load is { id, files, choices, inspection, engine, summary }. No files stand for the sample. Loads of the same files
// with other choices share an id.
const SAMPLE = { id: "sample", files: [], choices: SHOP_COLUMNS };
let shown;
let pending;

/**
 * Each entry of the history holds the id of the files that its dates and filters are about. After Reload or Back,
 * those of other files would show nothing here. An entry with no id is a link, which can only be about the sample.
 */
function dropOtherFilesView() {
  if (shown && (history.state ?? SAMPLE.id) !== shown.id)
    history.replaceState(shown.id, "", location.pathname);
}
// This must be heard before the dashboard's own listener reads the URL.
addEventListener("popstate", dropOtherFilesView);
const dashboard = new Dashboard(element("dashboard"));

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
  element("sample").hidden = !pending && shown?.choices === SAMPLE.choices;
}

/** Files that are not on show yet have a form of their own, so that those on show keep theirs. */
function offerSettings(load) {
  const form = element(load.id === shown?.id ? "options" : "refused-options");
  showSettings(form, load, (choices, inspection) => read({ ...load, choices }, inspection));
}

function discardRefused() {
  element("refused").hidden = true;
  element("refused-options").replaceChildren();
}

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

async function inspect(load) {
  load.inspection = await load.engine.call("inspect", load.files, load.choices);
  if (load.id !== SAMPLE.id) load.choices = fittedTo(load.inspection, load.choices);
}

/** A file with no obvious column for users is still loaded. In a folder whose first file has one, it holds no events. */
function optionsFor({ files, choices, inspection }) {
  const isFolder = files.some(({ name }) => name.includes("/"));
  return { ...choices, mayLackUser: !isFolder || inspection.columns.user === undefined };
}

function adopt(load) {
  const before = shown;
  shown = load;
  dropOtherFilesView();
  if (load.id !== before?.id) {
    discardRefused();
    offerSettings(load);
  }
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
  if (load.id !== shown?.id) {
    const canBeMended = load.inspection !== undefined || pointsToSettings(cause);
    element("refused-name").textContent = `Columns and dates of ${names.join(", ")}`;
    element("refused").hidden = !canBeMended;
    if (canBeMended) element("settings").open = false;
    offerSettings(load);
  }
  showFault(cause);
}

/** `inspection` is given if the change of choices leaves the columns as they are. */
async function read(wanted, inspection) {
  pending?.engine.stop();
  const load = { ...wanted, inspection, engine: new Engine(showProgress) };
  pending = load;
  element("progress").value = 0;
  showStatus(`Reading ${load.files[0]?.name ?? "the sample"}…`);
  // The form takes the new choices at once, so that a quick second change builds on the first.
  offerSettings({ ...load, inspection: inspection ?? wanted.inspection });
  let fault;
  try {
    if (!inspection) await inspect(load);
    if (!inspection && pending === load) offerSettings(load);
    load.summary = await load.engine.call("load", load.files, optionsFor(load));
  } catch (error) {
    fault = error;
  }
  if (pending !== load) return;
  pending = undefined;
  if (fault) fail(load, fault);
  else adopt(load);
}

/** Gives up on a load that is under way or was refused, and goes back to the files on show. */
function giveUp(word) {
  pending?.engine.stop();
  pending = undefined;
  discardRefused();
  if (shown) offerSettings(shown);
  showStatus(shown ? `${word}. The figures are still those of ${shown.summary.title}.` : `${word}.`);
}

/** What was picked for one file says nothing about the next. */
function choose(files) {
  const data = [...files].filter(({ name }) => files.length === 1 || !BESIDE_PARTS.test(name));
  if (data.length === 0) return;
  discardRefused();
  read({ id: crypto.getRandomValues(new Uint32Array(2)).join(), files: data, choices: {} });
}

element("cancel").addEventListener("click", () => giveUp("Cancelled"));
element("discard").addEventListener("click", () => giveUp("Discarded"));
element("sample").addEventListener("click", () => {
  discardRefused();
  read(SAMPLE);
});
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

read(SAMPLE);
