// The console's log and prompt.
import { button, h } from "../../src/dashboard/page/dom.js";

const FOLD_LINES = 12;
const FOLD_CHARACTERS = 1000;
const HELP =
  "Redis commands run on the engine that holds the dashboard's keys. " +
  "Up and Down recall a command, and clear empties this log. Click one to run it:";
const GENERAL_HINTS = ["PFADD visitors ann bo ann", "PFCOUNT visitors"];

const log = document.getElementById("log");
const input = document.getElementById("command");

function append(entry) {
  log.append(entry);
  log.scrollTop = log.scrollHeight;
}

function replyEntry({ text, isError }) {
  const lines = text.split("\n");
  const head = lines.slice(0, FOLD_LINES).join("\n").slice(0, FOLD_CHARACTERS);
  const entry = h("p", { class: isError ? "reply error" : "reply", tabindex: "-1" }, head);
  if (head === text) return entry;
  const size = lines.length > FOLD_LINES ? `${lines.length} lines` : `${text.length} characters`;
  function open() {
    entry.replaceChildren(text);
    entry.focus({ preventScroll: true });
  }
  entry.append("\n", button(`Show all ${size}`, open));
  return entry;
}

/** `run` gives a line's reply. */
export function startConsole(run) {
  const typed = [];
  let recalled = 0;
  let hints = [];

  function help() {
    const buttons = [...hints, ...GENERAL_HINTS].map((line) =>
      button(line, () => enter(line), { class: "hint" }),
    );
    append(h("p", { class: "help" }, HELP, ...buttons));
  }

  async function enter(line) {
    recalled = typed.push(line);
    if (/^clear$/i.test(line)) return log.replaceChildren();
    const echo = h("p", { class: "typed" }, `> ${line}`);
    append(echo);
    if (/^(help|\?)(\s|$)/i.test(line)) return help();
    const reply = await run(line).catch((error) => ({ text: error.message, isError: true }));
    echo.after(replyEntry(reply));
    log.scrollTop = log.scrollHeight;
  }

  input.form.addEventListener("submit", (event) => {
    event.preventDefault();
    const line = input.value.trim();
    input.value = "";
    if (line !== "") enter(line);
  });
  input.addEventListener("keydown", (event) => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    recalled = Math.max(0, Math.min(typed.length, recalled + step));
    input.value = typed[recalled] ?? "";
  });

  /** For each new engine, with commands that suit its keys. */
  return function restart(ownHints) {
    hints = ownHints;
    if (typed.length > 0) append(h("p", { class: "typed" }, "(a new engine: the keys above are gone)"));
    else log.replaceChildren();
    help();
  };
}
