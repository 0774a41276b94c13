import { engineOf } from "../../../src/client/internals.js";
import { ReplyError } from "../../../src/index.js";
import { Session } from "../../../src/kernel/session.js";
import { formatDouble } from "../../../src/numbers/double.js";
import { Shaped } from "../../../src/shape.js";
import { binary } from "../resp-client.js";

const PREFIXES = { integer: ":", counter: ":", status: "+", bulk: "$", binary: "$", verbatim: "=txt:" };

/** A result in RESP3, as its shape spells it. */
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

/** A target with no server between: each connection is a session of `db`. */
export function inProcess(db) {
  return () => {
    const session = new Session(engineOf(db));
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
