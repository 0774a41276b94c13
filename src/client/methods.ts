import { ReplyError } from "../reply-error.js";

type Method = (...args: unknown[]) => unknown;

/** Makes `owner.bf.add` a way to call `owner["bf.add"]`. Each owner gets its object on first use. */
function installGroup(prototype: object, group: string, names: readonly string[]): void {
  function get(this: Record<string, Method>): object {
    const value = Object.fromEntries(
      names.map((name) => [name.slice(group.length + 1), this[name].bind(this)]),
    );
    if (this !== prototype) Object.defineProperty(this, group, { value });
    return value;
  }
  if (!(group in prototype)) Object.defineProperty(prototype, group, { get, configurable: true });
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
  const dotted = commands.map(({ name }) => name).filter((name) => name.includes("."));
  for (const group of new Set(dotted.map((name) => name.split(".")[0])))
    installGroup(
      prototype,
      group,
      dotted.filter((name) => name.startsWith(`${group}.`)),
    );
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
