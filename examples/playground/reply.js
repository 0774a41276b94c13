const MAX_ELEMENTS = 100;
const MAX_CHARACTERS = 2000;

/** A reply, much as redis-cli prints it. */
export function formatReply(reply) {
  if (reply === null) return "(nil)";
  if (reply instanceof Error) return `(error) ${reply.message}`;
  if (reply instanceof Uint8Array) return `(${reply.length} bytes)`;
  if (typeof reply === "string") {
    const text = reply.length > MAX_CHARACTERS ? `${reply.slice(0, MAX_CHARACTERS)}…` : reply;
    return text.includes("\r\n") ? text : JSON.stringify(text);
  }
  if (typeof reply !== "object") return String(reply);

  const elements = Array.isArray(reply) ? reply : Object.entries(reply);
  const lines = elements.slice(0, MAX_ELEMENTS).map((element, index) => {
    const label = `${index + 1}) `;
    return label + formatReply(element).replaceAll("\n", `\n${" ".repeat(label.length)}`);
  });
  if (elements.length > MAX_ELEMENTS) lines.push(`and ${elements.length - MAX_ELEMENTS} more`);
  return lines.join("\n") || "(empty)";
}
