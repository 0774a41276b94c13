import { ReplyError } from "../reply-error.js";

type Method = (...args: unknown[]) => unknown;

/** Makes `owner.bf.add` a way to call `owner["bf.add"]`. Each owner gets its object on first use. */
function installGroup(prototype: object, group: string, names: readonly string[][]): void {
  const members = names.filter(([first]) => first === group);
  function get(this: Record<string, Method>): object {
    const value = Object.fromEntries(members.map((parts) => [parts[1], this[parts.join(".")].bind(this)]));
    if (this !== prototype) Object.defineProperty(this, group, { value });
    return value;
  }
  Object.defineProperty(prototype, group, { get, configurable: true });
}

/** Gives a class a method for each command, unless it has one of that name already. Names with a dot are also grouped. */
export function installMethods<Command extends { readonly name: string }>(
  prototype: object,
  commands: readonly Command[],
  methodFor: (command: Command) => unknown,
): void {
  for (const command of commands) {
    if (command.name in prototype) continue;
    Object.defineProperty(prototype, command.name, {
      value: methodFor(command),
      writable: true,
      configurable: true,
    });
  }
  const names = commands.map(({ name }) => name.split("."));
  for (const [group, member] of names)
    if (member && !(group in prototype)) installGroup(prototype, group, names);
}

/** Gives a class a method for each name that it lacks. The method leaves it to `call` to say why there is no such command. */
export function installRefusals(
  prototype: { call(name: string, ...args: unknown[]): unknown },
  names: readonly string[],
): void {
  installMethods(
    prototype,
    names.map((name) => ({ name })),
    ({ name }) =>
      function method(this: typeof prototype): unknown {
        try {
          return this.call(name);
        } catch (thrown) {
          throw blameCaller(thrown, method);
        }
      },
  );
}

/** Starts an error's stack at whoever called `method`. Our own frames would fill all ten that V8 keeps. */
export function blameCaller(thrown: unknown, method: (...args: never[]) => unknown): unknown {
  const isAboutTheCall =
    thrown instanceof ReplyError || thrown instanceof TypeError || thrown instanceof RangeError;
  // Engines that lack this keep the whole stack.
  if (isAboutTheCall) Error.captureStackTrace?.(thrown, method);
  return thrown;
}
