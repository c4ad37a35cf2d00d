const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { before, describe, test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { paths } = require("../../scripts/tools");
const { lab, must, run, shopProgram, violated } = require("../rig");
const { NPM_ENV, commitAll, copyCheckout, npm, pathWithIdlePulumi } = require("../rig/package");

const ENTRY_POINTS = {
  "pulumi-holdfast": "policies",
  "pulumi-holdfast/testing": "evaluate",
  "pulumi-holdfast/automation": "guardedUp",
};

/** The oldest SDK that @pulumi/policy takes, the newest that runs on Node 20, and the newest. Each has a Node for each program. */
const APPLICATIONS = [
  { sdk: "3.204.0", typescriptOn: 20, moduleOn: 22 },
  { sdk: "3.248.0", typescriptOn: 22, moduleOn: 20 },
  { sdk: "3.279.0", typescriptOn: 22, moduleOn: 22 },
];

const onNode = (major) => ({ ...NPM_ENV, PATH: `${paths.node(major)}${path.delimiter}${process.env.PATH}` });
const sdksIn = (folder) =>
  Object.entries(JSON.parse(fs.readFileSync(path.join(folder, "node_modules/.package-lock.json"), "utf8")).packages)
    .filter(([place]) => place.endsWith("/@pulumi/pulumi"))
    .map(([, { version }]) => version);

async function assertLight(cwd) {
  const query = async (selector) => JSON.parse((await npm(cwd, "query", selector)).stdout).map((each) => each.path);
  const pulumis = await query('[name^="@pulumi/"], [name^="@pulumi/"] *');
  const added = (await query(":root *")).filter((folder) => !pulumis.includes(folder));
  assert.ok(added.includes(path.join(cwd, "node_modules/pulumi-holdfast")), added.join());
  const files = added.flatMap((folder) =>
    fs.readdirSync(folder, { recursive: true }).map((name) => path.join(folder, name)),
  );
  const entries = [...new Set(files)].map((file) => fs.lstatSync(file));
  const bytes = entries.reduce((sum, entry) => sum + (entry.isFile() ? entry.size : 0), 0);
  assert.ok(bytes < 5e6, `${bytes} bytes in ${added.join(", ")}`);
}

let shop, tarball;

const SOURCES = {
  "the tarball of npm pack": () => tarball,
  async "a git URL"() {
    const cwd = copyCheckout({ dependencies: false });
    await commitAll(cwd);
    return `git+${pathToFileURL(cwd)}`;
  },
};

before(async () => {
  // As for a user, Pulumi's runner loads its TypeScript compiler.
  shop = await lab.project({ program: shopProgram(), envVars: { NODE_OPTIONS: "" } });
  await must(shop.pulumi(["up", "--yes", "--skip-preview"]));
  const copy = copyCheckout({ dependencies: true });
  const [{ filename }] = JSON.parse((await npm(copy, "pack", "--json")).stdout);
  tarball = path.join(copy, filename);
});

for (const [source, make] of Object.entries(SOURCES)) {
  describe(`installed outside the checkout from ${source}`, () => {
    let cwd, installed;
    before(async () => {
      cwd = lab.folder("consumer");
      installed = path.join(cwd, "node_modules/pulumi-holdfast");
      fs.writeFileSync(path.join(cwd, "package.json"), '{ "private": true }');
      await must(run("npm", ["install", await make()], { cwd, env: { ...NPM_ENV, PATH: pathWithIdlePulumi() } }));
    });

    test("the pack passes an unchanged stack and blocks a downgrade", async () => {
      const preview = (version) => (
        shop.declare(shopProgram({ version })),
        shop.pulumi(["preview", "--policy-pack", installed])
      );
      await must(preview("4.25.0"));
      const downgrade = await preview("4.18.0");
      assert.deepEqual(violated(downgrade), ["no-provider-downgrade"], downgrade.output);
    });

    test("each entry point loads by require and by import, has its types, and starts nothing", async () => {
      const script = Object.entries(ENTRY_POINTS).map(
        ([entry, name]) => `
        assert.ok(require("${entry}").${name}, "${entry} lacks ${name}");
        assert.ok(fs.existsSync(require.resolve("${entry}").replace(/js$/, "d.ts")));
        import("${entry}").then((module) => assert.ok(module.${name}, "${entry} lacks the named export ${name}"));`,
      );
      const { code, output } = await run(process.execPath, ["--eval", script.join("")], { cwd });
      assert.deepEqual({ code, output }, { code: 0, output: "" });
    });

    test("the holdfast command runs", async () => {
      const { stdout } = await must(run(path.join(cwd, "node_modules/.bin/holdfast"), ["--help"], { cwd }));
      assert.match(stdout, /check[^]*doctor/);
    });

    test("its bin/ guards a script, and installing it has put no pulumi on the PATH", async () => {
      assert.ok(!fs.readdirSync(path.join(cwd, "node_modules/.bin")).includes("pulumi"));
      const objects = shop.liveObjects();
      shop.declare(shopProgram({ version: "4.18.0" }));
      const env = { ...shop.envVars, PATH: `${path.join(installed, "bin")}${path.delimiter}${process.env.PATH}` };
      const script = "holdfast --version; pulumi up --yes --color=never || pulumi destroy --yes";
      const ran = await run("sh", ["-c", script], { cwd: shop.workDir, env });
      assert.deepEqual([ran.code, violated(ran)], [1, ["no-provider-downgrade"]], ran.output);
      assert.match(ran.stdout, /^\d+\.\d+\.\d+\n/);
      assert.match(ran.stderr, /Holdfast has judged this destroy/);
      assert.deepEqual(shop.lostSince(objects), []);
    });

    test("it adds at most 5 MB to Pulumi's own packages", () => assertLight(cwd));

    test("it brings compiled code, and no sources, tests or provider SDK", () => {
      assert.deepEqual(
        ["dist", "src", "policies", "test"].filter((name) => fs.existsSync(path.join(installed, name))),
        ["dist"],
      );
      assert.ok(fs.existsSync(path.join(installed, "examples/cluster-lock.yaml")));
      assert.deepEqual(fs.readdirSync(path.join(cwd, "node_modules/@pulumi")).sort(), ["policy", "pulumi"]);
    });
  });
}

// Node 22 would take the newest SDK, as does Node 20 under an npm before 10.8.2, which does not look at `engines`.
test("installed as an enforced pack is, it gets an SDK that runs on Node 20, whichever Node installs it", async () => {
  const cwd = lab.folder("enforced");
  await must(run("tar", ["-xzf", tarball, "--strip-components=1"], { cwd }));
  await must(run("npm", ["install", "--production"], { cwd, env: onNode(22) }));
  assert.deepEqual(sdksIn(cwd), [require("@pulumi/pulumi/package.json").version]);
  shop.declare(shopProgram({ version: "4.18.0" }));
  const downgrade = await shop.pulumi(["preview", "--policy-pack", cwd], { env: onNode(20) });
  assert.deepEqual(violated(downgrade), ["no-provider-downgrade"], downgrade.output);
});

for (const { sdk, typescriptOn, moduleOn } of APPLICATIONS) {
  describe(`in an application with SDK ${sdk}`, () => {
    let app;
    const node = (major, ...args) =>
      must(run("node", args, { cwd: app.workDir, env: { ...app.envVars, ...onNode(major) } }));
    before(async () => {
      app = await lab.project({ init: false });
      fs.rmSync(path.join(app.workDir, "Pulumi.yaml"));
      fs.cpSync(path.join(__dirname, "application"), app.workDir, { recursive: true });
      app.write("package.json", { private: true, dependencies: { "@pulumi/pulumi": sdk } });
      await must(run("npm", ["install", tarball], { cwd: app.workDir, env: onNode(moduleOn) }));
    });

    test("there is one copy of the SDK", () => assert.deepEqual(sdksIn(app.workDir), [sdk]));

    test("it adds at most 5 MB to Pulumi's own packages", () => assertLight(app.workDir));

    test(`a TypeScript program type-checks, and deploys through guardedUp on Node ${typescriptOn}`, async () => {
      const options = ["--strict", "--skipLibCheck", "--module", "node16", "--target", "es2022", "--lib", "es2022"];
      await node(typescriptOn, require.resolve("typescript/bin/tsc"), ...options, "deploy.ts");
      assert.equal((await node(typescriptOn, "deploy.js", app.tag)).stdout, "succeeded\n");
    });

    test(`an ES module's removal is blocked on Node ${moduleOn}`, async () => {
      assert.match((await node(moduleOn, "remove.mjs", app.tag)).stdout, /^blocked: [^]*no-guarded-removal/);
      assert.deepEqual([...app.liveObjects().values()], ["Namespace/shop"]);
    });
  });
}
