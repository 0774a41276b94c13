// "Columns and dates": the form, and the choices that it stands for.

import { currentNameOf } from "../../src/analytics/time/zone-names.js";
import { h, picker, redraw } from "../../src/dashboard/page/dom.js";

const ROLES = { user: "User", time: "Time", event: "Event name", item: "Item" };
export const DATE_ORDERS = { dmy: "day, month, year", mdy: "month, day, year", ymd: "year, month, day" };
const ZONES = [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone").map(currentNameOf).sort()])];
const DECIMAL_MARKS = { point: "point, as in 1,234.5", comma: "comma, as in 1.234,5" };
const ENCODINGS =
  `utf-8 utf-16le utf-16be windows-1250 windows-1251 windows-1252 windows-1253 windows-1254 windows-1255
  windows-1256 windows-1257 windows-1258 windows-874 iso-8859-2 iso-8859-15 koi8-r macintosh shift_jis euc-jp euc-kr
  gb18030 big5`.split(/\s+/);
const LABELS = {
  ...ROLES,
  by: "Break down by",
  value: "Value",
  decimal: "Decimal mark",
  "date-order": "Date order",
  encoding: "Encoding",
  "log-format": "Log format",
  "all-requests": "All requests",
};

const under = (flag) => `under "${LABELS[flag]}" above`;

export const pointsToSettings = (message) => message.includes('" above');

/** The reader's messages name the command line's flags, and this page has a form in their place. */
export function inPlainWords(message) {
  return message
    .replace(/pass --(date-order|decimal) .*/, (_, flag) => `pick the "${LABELS[flag]}" above`)
    .replace(
      /name one with --(user|time|event|item)\b(\. The columns are .*?(?=\. The header|$))?/,
      (_, role) => `pick it ${under(role)}`,
    )
    .replace(/give --(user|time|event|item) a name that only one has/, (_, role) => `pick one ${under(role)}`)
    .replace("Name the users' column with --user", `Pick the users' column ${under("user")}`)
    .replace(/([Pp])ass --(user|encoding) ([\w-]+)/, (_, p, flag, name) => `${p}ick ${name} ${under(flag)}`)
    .replace(/name the file's encoding, as in --encoding [\w-]+/, `pick the file's "Encoding" above`)
    .replace(/([Pp])ass --all-requests/, (_, p) => `${p === "P" ? "T" : "t"}ick "All requests" above`)
    .replace(
      /give --(user|time|event|item) a column's number/,
      (_, role) => `pick a column's number ${under(role)}`,
    )
    .replace("pass its nginx format to --log-format", `type its nginx format ${under("log-format")}`)
    .replace("choose another with --event, or none with --event=", 'pick another "Event name", or none')
    .replace("and name the folder", "and drop its files here")
    .replace(/(?<=^| )--([a-z-]+)/g, (all, flag) =>
      Object.hasOwn(LABELS, flag) ? `"${LABELS[flag]}"` : all,
    );
}

/** The choices without the picked columns that the file does not have, as after a change of its format. */
export function fittedTo({ available }, { columns = {}, by = [], value, ...others }) {
  const isThere = (name) => available.includes(name);
  return {
    ...others,
    columns: Object.fromEntries(Object.entries(columns).filter(([, name]) => name === "" || isThere(name))),
    by: by.filter(isThere),
    value: isThere(value) ? value : undefined,
  };
}

/** These decide what the columns are, so after a change the file is inspected again. */
function formatFields(choices, choose) {
  const { encoding, logFormat } = choices;
  const change = (changes) => choose({ ...choices, ...changes });
  const format = h("input", {
    "data-key": LABELS["log-format"],
    value: logFormat,
    placeholder: "Automatic",
    spellcheck: "false",
    change: () => change({ logFormat: format.value.trim() || undefined }),
  });
  return [
    picker(
      LABELS.encoding,
      ENCODINGS.map((name) => [name, name]),
      encoding ?? "utf-8",
      (name) => change({ encoding: name }),
    ),
    h("label", {}, h("span", {}, LABELS["log-format"]), format),
  ];
}

/**
 * `inspection` is the first file's, if it could be read. `choices` are the options of a load, and hold only what the
 * reader picked, so that each of several files can still find its own columns. `load` is given new choices, and the
 * inspection if that still holds.
 */
export function showSettings(form, { files, inspection, choices }, load) {
  const format = files.length > 0 ? formatFields(choices, load) : [];
  if (!inspection) return redraw(form, format);
  const choose = (changed) => load(changed, inspection);
  const { columns = {}, by = [] } = choices;
  const names = [...new Set(inspection.available)];
  const orNone = (text, isDisabled) => [["", text, isDisabled], ...names.map((name) => [name, name])];
  const field = (label, name, options, usual = "") =>
    picker(label, options, choices[name] ?? usual, (value) =>
      choose({ ...choices, [name]: value || undefined }),
    );

  const roles = Object.entries(ROLES).map(([role, label]) =>
    picker(
      label,
      role === "time" ? orNone("Pick one", true) : orNone("None"),
      columns[role] ?? inspection.columns[role] ?? "",
      (name) => choose({ ...choices, columns: { ...columns, [role]: name } }),
    ),
  );
  const boxes = names.map((name) => {
    const checked = by.includes(name);
    const change = () =>
      choose({ ...choices, by: checked ? by.filter((each) => each !== name) : [...by, name] });
    return h("label", {}, h("input", { type: "checkbox", "data-key": `by ${name}`, checked, change }), name);
  });
  const allRequests = h("input", {
    type: "checkbox",
    "data-key": LABELS["all-requests"],
    checked: choices.allRequests === true,
    change: () => choose({ ...choices, allRequests: !choices.allRequests }),
  });
  const zones = ZONES.map((zone) => [zone, zone]);
  redraw(form, [
    ...roles,
    field(LABELS.value, "value", orNone("None")),
    choices.value && field(LABELS.decimal, "decimal", [["", "Automatic"], ...Object.entries(DECIMAL_MARKS)]),
    field(LABELS["date-order"], "dateOrder", [["", "Automatic"], ...Object.entries(DATE_ORDERS)]),
    field("Time zone", "timeZone", zones, "UTC"),
    ...format,
    inspection.isLog && h("fieldset", {}, h("label", {}, allRequests, LABELS["all-requests"])),
    h("fieldset", {}, h("legend", {}, LABELS.by), ...boxes),
  ]);
}
