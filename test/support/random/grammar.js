// Turns a template into a function that appends random arguments to a command.
//
//   WORD, 0    itself              name       a value from the draw of that name
//   [a]        perhaps a           (a | b)    a or b; the bar works inside any bracket
//   {a}        a few of a          #{a}       the same, led by how many

const TOKEN = /#\{|[[\](){}|]|[^\s[\](){}|]+/g;
const CLOSERS = new Set(["]", ")", "}", "|"]);

export function compile(template, draws) {
  const tokens = template.match(TOKEN);

  function alternatives() {
    const options = [];
    do {
      const parts = [];
      while (tokens.length > 0 && !CLOSERS.has(tokens[0])) parts.push(part(tokens.shift()));
      options.push(parts);
    } while (tokens.shift() === "|");
    return (scene, command) => {
      for (const append of scene.dice.pick(options)) append(scene, command);
    };
  }

  function part(token) {
    if (token === "(") return alternatives();
    if (token === "[") return optional(alternatives());
    if (token.endsWith("{")) return repeated(alternatives(), token === "#{");
    if (!/^[a-z]/.test(token)) return (_, command) => command.push(token);
    const draw = draws[token];
    if (!draw) throw new Error(`No draw is named ${token}`);
    return (scene, command) => {
      const drawn = draw(scene);
      for (const arg of Array.isArray(drawn) ? drawn : [drawn]) command.push(arg);
    };
  }

  return alternatives();
}

const optional = (append) => (scene, command) => {
  if (scene.dice.below(5) < 2) append(scene, command);
};

const repeated = (append, isCounted) => (scene, command) => {
  const times = scene.dice.pick([1, 1, 2, 2, 2, 3, 3, 5]);
  if (isCounted) command.push(times);
  for (let done = 0; done < times; done++) append(scene, command);
  scene.lastCount = times;
};
