// Compiled with Cloudflare's types.
import { durableObjectStorage, open } from "tallykv/web";

export const start = (ctx: DurableObjectState) => open(durableObjectStorage(ctx.storage));
