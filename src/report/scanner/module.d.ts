/** `#scanner`: the compiled assembly/scan in Base64. scripts/build-scanner.js writes it. */
declare const base64: string;
export default base64;
