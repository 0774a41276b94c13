// Only says which page to build: tallykv needs no setting.
export default { base: "./", build: { rollupOptions: { input: "bundled.html" } } };
