export const exportsOf = ({ wasm }) => wasm;
