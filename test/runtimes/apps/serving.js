// Counts one more start in a durable directory, over a socket, and prints the reply.
import { once } from "node:events";
import { connect } from "node:net";
import { open, serve } from "tallykv/node";

const db = await open(process.argv[2]);
const server = await serve(db, { port: 0 });
const socket = connect(server.port, "127.0.0.1");
socket.write("INCR starts\r\n");
console.log(String(await once(socket, "data")));
socket.destroy();
await server.close();
db.close();
