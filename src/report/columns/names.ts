// One spelling for names that look the same, and what is no name at all.

/** Below U+0300, text has one spelling of each accent and no trace of a failed decoding. */
const NEEDS_CLEANING = /[\u0300-\uffff]|\u00a0/;
const NO_BREAK_SPACES = /[\u00a0\u2007\u202f]/g;

/** An accent typed as a character of its own names the same user. Undefined if bytes were lost in decoding. */
export function cleanName(text: string): string | undefined {
  if (!NEEDS_CLEANING.test(text)) return text.trim();
  return text.includes("\uFFFD") ? undefined : text.trim().replace(NO_BREAK_SPACES, " ").normalize();
}

/** The letter case of these matters, since Na, Nan and Nil are people's names. */
const SHORT_PLACEHOLDER = /^(?:NA|NaN|NAN|nan|nil|NaT|\\N|--?)$/;
const PLACEHOLDER =
  /^(?:[(<[]?(?:null|none|undefined|unknown|anonymous|not set|not provided|blank|empty)[)>\]]?|#?n\/a|<na>|<nil>|\[object Object\])$/i;

const NIL_UUID = "00000000-0000-0000-0000-000000000000";

/** Whether it is what a database, a spreadsheet or a tracker writes where there is no user. */
export const isPlaceholder = (name: string): boolean =>
  name.length <= 15 ? SHORT_PLACEHOLDER.test(name) || PLACEHOLDER.test(name) : name === NIL_UUID;

/** A column of ids with gaps in it becomes floating point in pandas and R, which write 17001 as 17001.0. */
export const userId = (text: string): string =>
  text.includes(".") ? text.replace(/^\s*(-?\d+)\.0+\s*$/, "$1") : text;

/** A spreadsheet shows a long number as 1.58292E+18, and saves it so. */
export const isRounded = (name: string): boolean =>
  name[name.length - 3] === "+" && /^\d(?:[.,]\d+)?e\+\d\d$/i.test(name);
