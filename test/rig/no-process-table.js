// Preloaded into a run whose pack is to learn nothing from the system about other processes, as on Windows.
const fs = require("node:fs");

for (const name of ["readFileSync", "readlinkSync"]) {
  const real = fs[name];
  fs[name] = (file, ...rest) => real(/^\/proc\/\d+\//.test(`${file}`) ? "/proc/absent" : file, ...rest);
}
