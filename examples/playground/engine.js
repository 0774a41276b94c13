import { Refusal } from "../../src/dashboard/protocol.js";

/** A worker with one load in it. Stopping it ends the load at once and frees its memory. */
export class Engine {
  #worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  #waiting = new Map();
  #lastId = 0;
  #stopped;

  /** `onProgress` hears what the worker says unasked. */
  constructor(onProgress) {
    this.#worker.onmessage = ({ data: { id, value, error, isRefusal } }) => {
      if (id === undefined) return onProgress(value);
      const { resolve, reject } = this.#waiting.get(id);
      this.#waiting.delete(id);
      if (error === undefined) resolve(value);
      else reject(isRefusal ? new Refusal(error) : new Error(error));
    };
    this.#worker.onerror = () => this.stop("The engine stopped. The browser may have run out of memory.");
  }

  /** Calls one of the functions that worker.js lists. */
  call(name, ...args) {
    if (this.#stopped) return Promise.reject(this.#stopped);
    const id = ++this.#lastId;
    this.#worker.postMessage({ id, name, args });
    return new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject }));
  }

  stop(reason = "The engine was replaced.") {
    this.#worker.onmessage = null;
    this.#worker.terminate();
    this.#stopped = new Error(reason);
    for (const { reject } of this.#waiting.values()) reject(this.#stopped);
    this.#waiting.clear();
  }
}
