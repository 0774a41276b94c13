// Parses a line of a command's syntax into the tree of arguments that COMMAND DOCS gives. The notation is:
//
//   WORD  name     a word as it is typed, and a value
//   [a b]  (a b)   optional, and only grouped
//   names...       one or more; "a b..." repeats the pair, since its last name is no plural
//   A|B c|D        a bar between capitals joins just those two, and a bar after a name splits the whole group

export interface Parameter {
  readonly name: string;
  readonly type: "key" | "string" | "pure-token" | "oneof" | "block";
  readonly token?: string;
  readonly isOptional?: boolean;
  readonly isRepeated?: boolean;
  readonly parts?: readonly Parameter[];
}

const KEY_NAME = /^(?:key\d?|newKey|source|destination)$/;

function grouped(type: "oneof" | "block", parts: Parameter[]): Parameter {
  if (parts.length === 1) return parts[0];
  const [head, value] = parts;
  const isOption =
    type === "block" &&
    parts.length === 2 &&
    head.type === "pure-token" &&
    !value.token &&
    !value.isOptional &&
    !value.isRepeated;
  return isOption
    ? { ...value, token: head.token }
    : { name: parts.map(({ name }) => name).join("-"), type, parts };
}

export function parseSyntax(syntax: string): readonly Parameter[] {
  const words = syntax.match(/\.\.\.|[\w-]+|\S/g) ?? [];
  let at = 0;

  function accept(word: string): boolean {
    if (words[at] !== word) return false;
    at++;
    return true;
  }

  function item(): Parameter {
    const word = words[at++];
    if (word === "[" || word === "(") {
      const inner = grouped(
        "oneof",
        alternatives().map((parts) => grouped("block", parts)),
      );
      at++;
      return word === "[" ? { ...inner, isOptional: true } : inner;
    }
    if (/^[A-Z]/.test(word)) return { name: word.toLowerCase(), type: "pure-token", token: word };
    const name = words[at] === "..." ? word.replace(/s$/, "") : word;
    return { name, type: KEY_NAME.test(name) ? "key" : "string" };
  }

  function alternatives(): Parameter[][] {
    const found: Parameter[][] = [[]];
    while (at < words.length && words[at] !== "]" && words[at] !== ")") {
      const parts = found[found.length - 1];
      const choices = [item()];
      while (choices[0].type === "pure-token" && accept("|")) choices.push(item());
      const isPair = /[a-rt-z]$/.test(words[at - 1]) && words[at] === "...";
      const next = grouped("block", [...(isPair ? parts.splice(-1) : []), grouped("oneof", choices)]);
      parts.push(accept("...") ? { ...next, isRepeated: true } : next);
      if (accept("|")) found.push([]);
    }
    return found;
  }

  const found = alternatives();
  return found.length === 1
    ? found[0]
    : [
        grouped(
          "oneof",
          found.map((parts) => grouped("block", parts)),
        ),
      ];
}
