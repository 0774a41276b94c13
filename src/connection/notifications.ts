import { fromBinaryString, toBinaryString } from "../bytes.js";
import type { KeyListener, Notice } from "../kernel/events.js";
import type { Setting } from "../kernel/settings.js";
import type { Hub } from "./hub.js";

/** The event classes that "A" stands for. No event here has the class of modules, "d", or of arrays, "a". */
const ALL = "g$lshzxetda";
/** Every letter that the setting takes, in the order in which Redis prints them. */
const LETTERS = `${ALL}nocKEm`;
const SUBKEY_LETTERS = /[STIV]/;

/** An event's class is the letter of the first pattern that it matches. An event that matches none is not published. */
const CLASSES = Object.entries({
  g: /^(?:del|expire|persist|restore|(?:rename|move|copy)_.*)$/,
  $: /^(?:set.*|append|incrby.*|pfadd)$/,
  l: /^(?:l.*|rpush|rpop|sortstore)$/,
  s: /^s(?:add|rem|pop|.*store)$/,
  h: /^h/,
  z: /^(?:z|geo)/,
  t: /^x/,
  x: /^expired$/,
  e: /^evicted$/,
  m: /^keymiss$/,
  n: /^new$/,
  o: /^overwritten$/,
  c: /^type_changed$/,
});

const classes = new Map<Notice["event"], string | undefined>();

function classOf(event: Notice["event"]): string | undefined {
  if (!classes.has(event)) classes.set(event, CLASSES.find(([, pattern]) => pattern.test(event))?.[0]);
  return classes.get(event);
}

/** Parses the setting's text, and returns the letters of the classes and channels that it turns on, each once. */
export function parseEventClasses(text: string): string {
  const wanted = text.replaceAll("A", () => ALL);
  if (SUBKEY_LETTERS.test(text))
    throw new RangeError("tallykv does not have the subkey channels S, T, I and V");
  if ([...wanted].some((letter) => !LETTERS.includes(letter)))
    throw new RangeError("Invalid event class character. Use 'Ag$lshzxeKEtmdnoca'.");
  return [...LETTERS].filter((letter) => wanted.includes(letter)).join("");
}

/** Publishes what happens to keys, and is the setting `notify-keyspace-events`. */
export class Notifications implements Setting {
  private letters = "";

  constructor(private readonly hub: Hub) {}

  /**
   * Returns the setting's text. Unlike Redis, it shows "n", "o" and "c" beside "A", so that setting this text again
   * does not turn them off.
   */
  get(): string {
    return this.letters.replace(ALL, "A");
  }

  parse(text: string): () => void {
    const letters = parseEventClasses(text);
    return () => {
      this.letters = letters;
      this.hub.engine.events.setListening(this.publish, /[KE]/.test(letters));
    };
  }

  private readonly publish: KeyListener = ({ index, event, key }) => {
    const { letters } = this;
    const { channels } = this.hub;
    const letter = classOf(event);
    if (!letter || !letters.includes(letter)) return;
    if (channels.topics.channel.size + channels.topics.pattern.size === 0) return;
    const name = toBinaryString(key);
    if (letters.includes("K"))
      channels.publish("channel", fromBinaryString(`__keyspace@${index}__:${name}`), event);
    if (letters.includes("E"))
      channels.publish("channel", `__keyevent@${index}__:${event}`, fromBinaryString(name));
  };
}
