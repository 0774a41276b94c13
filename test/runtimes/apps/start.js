// Prints how much linear memory a new engine has.
import { Tally } from "tallykv";

const memories = [];
WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
  construct(Instance, args) {
    const instance = new Instance(...args);
    memories.push(instance.exports.memory);
    return instance;
  },
});
new Tally().set("key", "value");
console.log(JSON.stringify(memories.map((memory) => memory.buffer.byteLength)));
