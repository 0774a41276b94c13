/** A reply as strings, numbers, null and arrays, whatever types its client maps it to. A map becomes flat. */
export function plainReply(reply: unknown): unknown {
  if (typeof reply !== "object" || reply === null) return reply;
  if (Array.isArray(reply)) return reply.map(plainReply);
  // A Buffer gives its UTF-8 text.
  if (ArrayBuffer.isView(reply) || reply instanceof String) return String(reply);
  if (reply instanceof Set) return Array.from(reply, plainReply);
  return (reply instanceof Map ? Array.from(reply) : Object.entries(reply)).flat().map(plainReply);
}
