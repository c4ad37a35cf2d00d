// Stands in, on loopback, for the hosts of the official downloads.
const { execFileSync } = require("node:child_process");
const { createHash } = require("node:crypto");
const { once } = require("node:events");
const fs = require("node:fs");
const http = require("node:http");
const os = require("node:os");
const path = require("node:path");

function scratch(t) {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "holdfast-")));
  t.after(() => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A folder of shell scripts, from their paths and bodies. */
function scripts(t, bodies) {
  const folder = scratch(t);
  for (const [name, body] of Object.entries(bodies)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  }
  return folder;
}

const archive = (t, bodies) => execFileSync("tar", ["-czf", "-", ...Object.keys(bodies)], { cwd: scripts(t, bodies) });

/** A PATH with nothing but Node, what unpacks an archive, and the given scripts. */
function barePath(t, bodies = {}) {
  const folder = scripts(t, bodies);
  const { which } = require("../../scripts/shell");
  for (const file of [process.execPath, which("tar"), which("gzip")])
    fs.symlinkSync(file, path.join(folder, path.basename(file)));
  return folder;
}

/**
 * Serves `files`, each under any address that holds its key. In a process with `env`, their checksums take the place of the pinned
 * ones, unless `genuine` is false. It is the proxy too, so that a request for any other host ends here.
 */
async function startMirror(t, files = {}, { genuine = true } = {}) {
  const asked = [];
  const server = http.createServer(({ url }, response) => {
    asked.push(url);
    const key = Object.keys(files).find((each) => url.includes(each));
    response.statusCode = key ? 200 : 404;
    response.end(files[key]);
  });
  server.on("connect", ({ url }, socket) => (asked.push(url), socket.destroy()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());

  const pins = Object.entries(genuine ? files : {}).map(([key, bytes]) => [
    key,
    createHash("sha256").update(bytes).digest("hex"),
  ]);
  const preload = path.join(scratch(t), "pins.js");
  fs.writeFileSync(
    preload,
    `const platform = process.platform + "-" + process.arch;
    for (const part of Object.values(require(${JSON.stringify(require.resolve("../../scripts/tools/releases"))}).RELEASES).flat())
      for (const [key, checksum] of ${JSON.stringify(pins)})
        if (part.url(platform).includes(key)) part.checksums[platform] = checksum;`,
  );
  const url = `http://127.0.0.1:${server.address().port}`;
  return {
    asked,
    env: {
      HOLDFAST_DOWNLOADS: url,
      PULUMI_PLUGIN_DOWNLOAD_URL_OVERRIDES: `.*=${url}`,
      NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ""} --require ${JSON.stringify(preload)}`,
      HTTPS_PROXY: url,
      NO_PROXY: "",
      no_proxy: "",
    },
  };
}

module.exports = { archive, barePath, scratch, startMirror };
