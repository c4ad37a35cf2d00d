// Preloaded into the tests' processes. Pulumi's runner loads the TypeScript compiler for every pack, though a compiled one has no use
// for it, and that is a quarter of each run. The tests of the installed package do without this.
const Module = require("node:module");

if (/run-policy-pack/.test(process.argv[1] ?? "")) {
  const idle = { version: "5.0.0", register() {} };
  const load = Module._load;
  Module._load = (request, ...rest) => (/^typescript$|ts-node@[\d.]+$/.test(request) ? idle : load(request, ...rest));
}
