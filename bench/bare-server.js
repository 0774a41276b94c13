// A bare prototype of the server, for redis-benchmark alone: SET, GET and INCR, from a socket's bytes straight to the core.
// It takes each read to hold whole commands, and checks nothing.
import { createServer } from "node:net";
import { Core } from "../build/modules/wasm/core.js";
import { rootOf } from "../build/modules/wasm/records.js";
import { exportsOf } from "./core-exports.js";

const core = new Core();
const { firstStage, secondStage } = core;
const wasm = exportsOf(core);
const starts = [];
const lengths = [];

function stage(input, argument, target) {
  for (let at = 0; at < lengths[argument]; at++) core.bytes[target + at] = input[starts[argument] + at];
  return lengths[argument];
}

function answer(input) {
  const initial = String.fromCharCode(input[starts[0]]);
  if (!"SGI".includes(initial)) return initial === "C" ? "*2\r\n$0\r\n\r\n$0\r\n\r\n" : "+OK\r\n";
  let cell = wasm.keyFind(0, firstStage, stage(input, 1, firstStage));
  if (initial === "G") {
    const value = cell && core.readName(rootOf(core, cell));
    return cell ? `$${value.length}\r\n${value}\r\n` : "$-1\r\n";
  }
  cell ||= wasm.keyAdd(0, firstStage, lengths[1], 4);
  if (initial === "S") wasm.cellSetBytes(cell, secondStage, stage(input, 2, secondStage), true);
  else core.view.setFloat64(cell, core.view.getFloat64(cell, true) + 1, true);
  core.finish();
  return initial === "S" ? "+OK\r\n" : `:${core.view.getFloat64(cell, true)}\r\n`;
}

function answerAll(input) {
  let replies = "";
  for (let at = 0; at < input.length; replies += answer(input)) {
    const count = input[at + 1] - 48;
    at += 4;
    for (let argument = 0; argument < count; argument++) {
      let length = 0;
      while (input[++at] !== 13) length = 10 * length + input[at] - 48;
      starts[argument] = at + 2;
      lengths[argument] = length;
      at += length + 4;
    }
  }
  return replies;
}

const server = createServer({ noDelay: true }, (socket) => {
  socket.on("data", (input) => socket.write(answerAll(input), "latin1")).on("error", () => {});
}).listen(0, "127.0.0.1", () => console.log(`127.0.0.1:${server.address().port}`));
