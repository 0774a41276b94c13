export const TOKEN_BYTES = 8;

/** Random text of `TOKEN_BYTES` characters. */
export const newToken = (): string => btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(6))));
