const assert = require("node:assert/strict");
const { once } = require("node:events");
const fs = require("node:fs");
const http = require("node:http");
const path = require("node:path");
const { before, test } = require("node:test");
const { paths } = require("../../scripts/tools");
const { TOKEN, lab, must, run, violated } = require("../rig");

const demo = (env) => run(process.execPath, [path.join(lab.pack, "scripts/demo.js")], { env });

function script(folder, name, body) {
  fs.writeFileSync(path.join(folder, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
}

/** A PATH with nothing but Node and the given scripts. */
function pathWith(programs = {}) {
  const folder = lab.folder("bin");
  fs.symlinkSync(process.execPath, path.join(folder, "node"));
  for (const [name, body] of Object.entries(programs)) script(folder, name, body);
  return folder;
}

/** Stands in for the host of the provider's releases. Each is a script that starts the built provider under that version. */
async function serveReleases(t) {
  const asked = [];
  const server = http.createServer(async (request, response) => {
    const [, version] = /kubernetes-v([\d.]+)-/.exec(request.url);
    const cwd = lab.folder("release");
    asked.push(version);
    script(
      cwd,
      "pulumi-resource-kubernetes",
      `exec "${process.env.PULUMI_HOME}/plugins/resource-kubernetes-v${version}/pulumi-resource-kubernetes" "$@"`,
    );
    await must(run("tar", ["-czf", "release.tgz", "pulumi-resource-kubernetes"], { cwd }));
    response.end(fs.readFileSync(path.join(cwd, "release.tgz")));
  });
  server.on("connect", (request, socket) => (asked.push(request.url), socket.destroy()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  const url = `http://127.0.0.1:${server.address().port}`;
  // It is the proxy too, so that a request for any other host ends here.
  return {
    asked,
    env: { PULUMI_PLUGIN_DOWNLOAD_URL_OVERRIDES: `.*=${url}`, HTTPS_PROXY: url, NO_PROXY: "", no_proxy: "" },
  };
}

before(() => lab.open());

test("with no Pulumi on PATH, the demo shows both blocks and leaves the user's login and cluster alone", async () => {
  const own = lab.folder("user");
  const { code, output } = await demo({
    PATH: pathWith(),
    PULUMI_HOME: path.join(own, "home"),
    PULUMI_BACKEND_URL: `file://${own}`,
    KUBECONFIG: path.join(own, "kubeconfig"),
  });
  assert.equal(code, 0, output);
  assert.ok(output.includes(`Pulumi: ${paths.engine},`), output);
  assert.deepEqual(violated(output), ["no-provider-downgrade", "no-provider-replacement"]);
  assert.ok(!output.includes(TOKEN));
  assert.deepEqual(fs.readdirSync(own), []);
});

test("with a Pulumi on PATH, the demo downloads the provider's releases and builds nothing", async (t) => {
  const { asked, env } = await serveReleases(t);
  const tools = lab.folder("tools");
  fs.symlinkSync(path.join(paths.folder, "kube"), path.join(tools, "kube"));
  const PATH = pathWith({
    pulumi: `exec "${paths.engine}" "$@"`,
    "pulumi-language-yaml": `exec "${paths.yamlHost}" "$@"`,
  });
  const { code, output } = await demo({ ...env, PATH, HOLDFAST_TOOLS: tools });
  assert.equal(code, 0, output);
  assert.ok(output.includes(`Pulumi: ${PATH}/pulumi,`), output);
  assert.deepEqual(asked, ["4.25.0", "4.18.0"]);
});

test("the demo fails when the pack does not block", async () => {
  const withoutPack = `[ "$1" = preview ] && set -- preview; exec "${paths.engine}" "$@"`;
  const { code, stderr } = await demo({ PATH: pathWith({ pulumi: withoutPack }) });
  assert.equal(code, 1);
  assert.match(stderr, /no-provider-downgrade should have blocked/);
});

test("with no Go and no conda, the demo says what to install", async () => {
  const { code, stderr } = await demo({ PATH: pathWith(), HOLDFAST_TOOLS: lab.folder("tools") });
  assert.equal(code, 1);
  assert.match(
    stderr,
    /error: micromamba, mamba or conda must be on PATH, to install the Kubernetes control plane and Go/,
  );
});
