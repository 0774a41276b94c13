// Writes test/cases/recorded/ from the replies of real Redis.
import { writeFileSync } from "node:fs";
import { families, record, recordingPath, startReference } from "../test/support/cases.js";
import { connectRaw } from "../test/support/resp-client.js";

const server = await startReference();
const connection = await connectRaw(server.port);
for (const family of families)
  writeFileSync(recordingPath(family), JSON.stringify(await record(connection, family)));
connection.close();
await server.stop();
