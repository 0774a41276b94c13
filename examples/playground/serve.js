// Bundles the playground and serves it on loopback. PORT chooses the port; 0 takes any free one.
import { fileURLToPath } from "node:url";
import { context } from "esbuild";

const here = fileURLToPath(new URL(".", import.meta.url));
const bundler = await context({
  absWorkingDir: here,
  entryPoints: ["page.js", "worker.js", "style.css"],
  bundle: true,
  format: "esm",
  outdir: "bundle",
  write: false,
  // The root tsconfig.json points #wasm at its type declarations, so only the option that src/ needs is given.
  tsconfigRaw: { compilerOptions: { useDefineForClassFields: false } },
});
const wanted = process.env.PORT === undefined ? {} : { port: Number(process.env.PORT) };
const { port } = await bundler.serve({ host: "127.0.0.1", servedir: here, ...wanted });
console.log(`The playground is at http://127.0.0.1:${port}/`);
