export { type OpenOptions, open } from "./durable/open.js";
export { type IoredisOptions, ioredisOptions } from "./ioredis.js";
export { type ServeOptions, type Server, serve } from "./server/serve.js";
