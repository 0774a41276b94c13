const element = (id) => document.getElementById(id);
const typed = [];
let recalled = 0;
let files = [];
let worker;

function showStatus(text, className = "") {
  Object.assign(element("status"), { textContent: text, className });
}

function log(text, className = "") {
  element("log").append(Object.assign(document.createElement("p"), { textContent: text, className }));
  element("log").scrollTop = element("log").scrollHeight;
}

const onMessage = {
  progress({ fraction, text }) {
    element("progress").value = fraction;
    showStatus(text);
  },
  report({ html, text }) {
    element("dashboard").srcdoc = html;
    onMessage.progress({ fraction: 1, text });
  },
  failure({ text }) {
    element("dashboard").srcdoc = "";
    element("progress").value = 0;
    element("settings").open = true;
    showStatus(text, "error");
  },
  reply: ({ text, isError }) => log(text, isError ? "error" : ""),
};

/** Each reading gets a worker of its own, so a new file stops the last one and frees its memory. */
function read() {
  if (worker && typed.length > 0) log("(a new engine: the keys above are gone)", "typed");
  worker?.terminate();
  worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  worker.onmessage = ({ data }) => onMessage[data.type](data);
  worker.onerror = ({ message }) => onMessage.failure({ text: message ?? "The worker did not start." });
  const filled = [...new FormData(element("options"))].filter(([, value]) => value !== "");
  const { timeZone, dateOrder, ...columns } = Object.fromEntries(filled);
  onMessage.progress({ fraction: 0, text: "Reading…" });
  worker.postMessage({ type: "read", files, options: { timeZone, dateOrder, columns } });
}

function choose(chosen) {
  if (chosen.length === 0) return;
  files = [...chosen];
  read();
}

function on(target, type, handle) {
  target.addEventListener(type, (event) => {
    event.preventDefault();
    handle(event);
  });
}

on(element("files"), "change", ({ target }) => {
  choose(target.files);
  target.value = "";
});
on(element("options"), "submit", read);
on(document, "dragover", () => document.body.classList.add("dragging"));
on(document, "dragleave", () => document.body.classList.remove("dragging"));
on(document, "drop", ({ dataTransfer }) => {
  document.body.classList.remove("dragging");
  choose(dataTransfer.files);
});

on(element("prompt"), "submit", () => {
  const line = element("command").value.trim();
  if (line === "") return;
  element("command").value = "";
  recalled = typed.push(line);
  log(`> ${line}`, "typed");
  worker.postMessage({ type: "command", line });
});

element("command").addEventListener("keydown", (event) => {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!step) return;
  event.preventDefault();
  recalled = Math.max(0, Math.min(typed.length, recalled + step));
  event.target.value = typed[recalled] ?? "";
});

read();
