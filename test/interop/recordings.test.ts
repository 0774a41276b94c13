import { afterAll, expect, test } from "vitest";
import { families, readRecording, record, startReference } from "../support/cases.js";
import { connectRaw } from "../support/resp-client.js";

const server = await startReference();
const connection = await connectRaw(server.port);
afterAll(() => {
  connection.close();
  return server.stop();
});

test.each(families)("the recording of %s is what Redis answers", async (family) => {
  expect(await record(connection, family)).toEqual(readRecording(family));
});
