import { binary } from "../resp-client.js";

/**
 * A target with no server between: it runs commands on sessions of one engine, and spells each result
 * in RESP3 by the command's shape. The first argument holds the modules to use, from src/ or dist/.
 */
export function inProcess({ Session, Shaped, ReplyError, commandTable, formatDouble }, engine) {
  const PREFIXES = { integer: ":", counter: ":", status: "+", bulk: "$", binary: "$", verbatim: "=txt:" };

  function spell(result, shape) {
    if (result === null) return "_";
    if (result instanceof ReplyError) return `-${binary(result.message)}`;
    if (result instanceof Shaped) return spell(result.value, result.shape);
    const alternately = () => result.map((item, at) => spell(item, at % 2 ? shape.second : shape.first));
    switch (shape.kind) {
      case "double":
        return `,${typeof result === "number" ? formatDouble(result) : binary(result)}`;
      case "array":
      case "set":
        return [shape.kind === "set" ? "~" : "*"].concat(result.map((item) => spell(item, shape.of)));
      case "tuple":
        return ["*", ...result.map((item, at) => spell(item, shape.items[at]))];
      case "map":
        return ["%"].concat(alternately());
      case "pairs":
        return ["*"].concat(
          alternately().flatMap((item, at, all) => (at % 2 ? [] : [["*", item, all[at + 1]]])),
        );
      default:
        return PREFIXES[shape.kind] + binary(result);
    }
  }

  return () => {
    const session = new Session(engine, commandTable);
    function call([name, ...args]) {
      try {
        const command = session.resolve(name, args);
        return spell(session.execute(command, args), command.reply);
      } catch (thrown) {
        return thrown instanceof ReplyError ? spell(thrown) : `-CRASH ${thrown.stack}`;
      }
    }
    return { run: (commands) => commands.map(call), close: () => session.discard() };
  };
}
