// One value as DUMP gives it and RESTORE takes it, and libraries as FUNCTION does.

import type { Bulk } from "../bytes.js";
import { error } from "../errors.js";
import { USE_FULL_ENTRY } from "../kernel/absent.js";
import type { Engine } from "../kernel/engine.js";
import { CHECKSUM_BYTES, endsInChecksum } from "../rdb/crc64.js";
import { skipForeignValue } from "../rdb/foreign.js";
import {
  Malformed,
  NEWEST_REDIS_VERSION,
  Opcode,
  PORTABLE_VERSION,
  VALKEY_VERSION,
  versionFor,
} from "../rdb/format.js";
import { Reader } from "../rdb/reader.js";
import { describeSkipped, type Skipped } from "../rdb/skipped.js";
import { concatenate, Writer } from "../rdb/writer.js";
import { runToEnd } from "../steps.js";
import { ReplyTooLarge } from "../wasm/core.js";
import type { Cell } from "../wasm/records.js";
import type { Value } from "../wasm/values/value.js";
import { lacksStream, readValue } from "./load.js";

const FOOTER_BYTES = 2 + CHECKSUM_BYTES;

/** It stops with `ReplyTooLarge` once the payload has more than `most` bytes. */
function payloadOf(version: number, write: (writer: Writer) => void, most = Infinity): Uint8Array {
  const chunks: Uint8Array[] = [];
  let length = 0;
  const writer = new Writer((chunk) => {
    length += chunk.length;
    if (length > most) throw new ReplyTooLarge();
    chunks.push(chunk);
  });
  write(writer);
  writer.int(version, 2);
  writer.endWithChecksum();
  return concatenate(chunks);
}

export function writePayload({ core, types }: Engine, cell: Cell, most?: number): Uint8Array {
  const { saved } = types.of(core, cell);
  const type = saved.typeOf(core, cell);
  function write(writer: Writer): void {
    writer.byte(type);
    const rest = saved.save(writer, core, cell);
    if (rest) runToEnd(rest);
  }
  return payloadOf(versionFor(type), write, most);
}

export function writeCode(writer: Writer, sources: readonly Bulk[]): void {
  for (const source of sources) {
    writer.byte(Opcode.functionLibrary);
    writer.string(source);
  }
}

export const writeCodePayload = (sources: readonly Bulk[]): Uint8Array =>
  payloadOf(PORTABLE_VERSION, (writer) => writeCode(writer, sources));

const readerOf = (payload: Uint8Array): Reader =>
  new Reader(new Uint8Array(payload.buffer, payload.byteOffset, payload.length - FOOTER_BYTES));

function checkedVersion(payload: Uint8Array): number {
  const at = payload.length - FOOTER_BYTES;
  const version = at < 0 ? Infinity : payload[at] | (payload[at + 1] << 8);
  if ((version > NEWEST_REDIS_VERSION && version !== VALKEY_VERSION) || !endsInChecksum(payload)) {
    throw error("DUMP payload version or checksum are wrong");
  }
  return version;
}

/** Gives a draft, or throws RESTORE's error. */
export function readPayload(engine: Engine, payload: Uint8Array): Value {
  const version = checkedVersion(payload);
  const reader = readerOf(payload);
  let foreign: Skipped | undefined;
  try {
    const type = reader.byte();
    if (lacksStream(engine, type))
      throw error(`tallykv/lite cannot hold the stream in this payload: ${USE_FULL_ENTRY}`);
    foreign = skipForeignValue(reader, type);
    const draft = foreign ? undefined : readValue(engine, reader, type, version);
    if (draft) return draft;
  } catch (thrown) {
    if (!(thrown instanceof Malformed)) throw thrown;
  }
  throw error(
    foreign ? `tallykv cannot hold ${describeSkipped(foreign)} in this payload` : "Bad data format",
  );
}

/** Gives the libraries' sources, or throws FUNCTION RESTORE's error. */
export function readCodePayload(payload: Uint8Array): Bulk[] {
  checkedVersion(payload);
  const reader = readerOf(payload);
  const sources: Bulk[] = [];
  try {
    while (reader.at < reader.bytes.length) {
      if (reader.byte() !== Opcode.functionLibrary) throw error("given type is not a function");
      sources.push(reader.string());
    }
  } catch (thrown) {
    throw thrown instanceof Malformed ? error("Failed loading library payload") : thrown;
  }
  return sources;
}
