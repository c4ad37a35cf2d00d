const assert = require("node:assert/strict");
const { test } = require("node:test");
const { folder, link, nodePackage, nodeSdk, pulumiYaml, report } = require("./kit");

const SDK = "node_modules/@pulumi/kubernetes";
const CORE = "node_modules/@pulumi/pulumi";
const deployed = ["kubernetes@4.25.0"];
const project = (dependencies = { "@pulumi/kubernetes": "^4.0.0" }) => ({
  "Pulumi.yaml": pulumiYaml("nodejs"),
  "package.json": { dependencies },
});
const npmLock = (version) => ({
  "package-lock.json": { lockfileVersion: 3, packages: { "": {}, [SDK]: { version } } },
});

const LOCKS = {
  npm: [npmLock("4.25.0"), "npm ci"],
  "npm 6": [
    { "package-lock.json": { lockfileVersion: 1, dependencies: { "@pulumi/kubernetes": { version: "4.25.0" } } } },
    "npm ci",
  ],
  "Yarn classic": [
    {
      "yarn.lock":
        '# yarn lockfile v1\n\n"@pulumi/kubernetes@^3.0.0":\n  version "3.30.2"\n\n"@pulumi/kubernetes@*", "@pulumi/kubernetes@^4.0.0":\n  version "4.25.0"\n',
    },
    "yarn install --force",
  ],
  "Yarn berry": [
    {
      "yarn.lock":
        '__metadata:\n  version: 8\n\n"@pulumi/kubernetes@npm:*, @pulumi/kubernetes@npm:^4.0.0":\n  version: 4.25.0\n',
    },
    "yarn install --immutable",
  ],
  "pnpm 9": [
    {
      "pnpm-lock.yaml":
        "lockfileVersion: '9.0'\nimporters:\n  .:\n    dependencies:\n      '@pulumi/kubernetes':\n        version: 4.25.0(typescript@5.9.2)\n",
    },
    "pnpm install --frozen-lockfile",
  ],
  "pnpm 7": [
    { "pnpm-lock.yaml": "lockfileVersion: 5.4\ndependencies:\n  '@pulumi/kubernetes': 4.25.0_typescript@5.9.2\n" },
    "pnpm install --frozen-lockfile",
  ],
};

for (const [manager, [lock, command]] of Object.entries(LOCKS)) {
  test(`node_modules is older than the lock file of ${manager}`, async () => {
    folder({ ...project(), ...lock, ...nodeSdk(SDK, "4.18.0") });
    const found = await report({ deployed });
    assert.deepEqual(found.versions(), { declared: "^4.0.0", locked: "4.25.0", installed: "4.18.0", next: "4.18.0" });
    assert.deepEqual([found.verdict, found.kinds, found.blame, found.command], ["block", ["downgrade"], SDK, command]);
  });

  test(`everything agrees with the lock file of ${manager}`, async () => {
    folder({ ...project(), ...lock, ...nodeSdk(SDK, "v4.25.0") });
    const found = await report({ deployed });
    assert.deepEqual([found.verdict, found.kinds], ["pass", []]);
  });
}

test("the lock file is older than the stack", async () => {
  folder({ ...project(), ...npmLock("4.18.0"), ...nodeSdk(SDK, "4.18.0") });
  const found = await report({ deployed });
  assert.deepEqual(
    [found.blame, found.command],
    ["package-lock.json", "npm install --save-exact @pulumi/kubernetes@4.25.0"],
  );
});

test("package.json allows nothing as high as the stack, and nothing is installed", async () => {
  folder(project({ "@pulumi/kubernetes": "^3.0.0" }));
  const found = await report({ deployed });
  assert.deepEqual([found.verdict, found.blame], ["block", "package.json"]);
});

test("this machine is up to date, but the lock file that CI installs is not", async () => {
  folder({ ...project(), ...npmLock("4.18.0"), ...nodeSdk(SDK, "4.25.0") });
  const found = await report({ deployed });
  assert.deepEqual(
    [found.verdict, found.kinds, found.command],
    ["pass", ["downgrade-after-install"], "npm install --save-exact @pulumi/kubernetes@4.25.0"],
  );
});

test("package.json was raised and the lock file was not", async () => {
  folder({ ...project({ "@pulumi/kubernetes": "4.25.0" }), ...npmLock("4.18.0") });
  const found = await report({ deployed });
  assert.deepEqual([found.verdict, found.kinds, found.versions().next], ["pass", ["stale-lock"], "4.25.0"]);
});

test("a workspace member has its node_modules and lock file above it, and its program under main", async () => {
  folder({
    "deploy/Pulumi.yaml": pulumiYaml("nodejs", undefined, { main: "../apps/infra/src/index.ts" }),
    "apps/infra/package.json": { dependencies: { "@pulumi/kubernetes": "^4.0.0" } },
    "apps/infra/src/index.ts": "",
    "package-lock.json": {
      packages: { "apps/infra": {}, [SDK]: { version: "4.25.0" }, [`apps/other/${SDK}`]: { version: "3.30.2" } },
    },
    ...nodeSdk(SDK, "4.18.0"),
    ...nodeSdk(`apps/other/${SDK}`, "3.30.2"),
  });
  const found = await report({ directory: "deploy", deployed });
  assert.deepEqual(found.versions(), { declared: "^4.0.0", locked: "4.25.0", installed: "4.18.0", next: "4.18.0" });
  assert.deepEqual([found.kinds, found.command], [["downgrade"], "npm ci"]);
});

test("a lock file above belongs to another project", async () => {
  folder({
    "infra/Pulumi.yaml": pulumiYaml("nodejs"),
    "infra/package.json": { dependencies: { "@pulumi/kubernetes": "4.25.0" } },
    ...npmLock("3.30.2"),
  });
  assert.equal((await report({ directory: "infra" })).versions().locked, "");
});

test("libraries bring their own @pulumi/pulumi and provider SDK, and so does the pack", async () => {
  const sdks = { "@pulumi/pulumi": "*", "@pulumi/kubernetes": "*" };
  folder({
    ...project({ "@pulumi/pulumi": "3.200.0", "@pulumi/kubernetes": "4.25.0", "app-kit": "1", "pulumi-holdfast": "*" }),
    ...nodePackage(CORE, "@pulumi/pulumi", "3.200.0"),
    ...nodeSdk(SDK, "4.25.0"),
    ...nodePackage("node_modules/app-kit", "app-kit", "1.0.0", { dependencies: { charts: "2" } }),
    ...nodePackage("node_modules/charts", "charts", "2.0.0", { dependencies: { ...sdks, "app-kit": "1" } }),
    ...nodePackage(`node_modules/charts/${CORE}`, "@pulumi/pulumi", "3.100.0"),
    ...nodeSdk(`node_modules/charts/${SDK}`, "3.30.2"),
    ...nodePackage("node_modules/pulumi-holdfast", "pulumi-holdfast", "0.1.0", { dependencies: sdks }),
    ...nodePackage(`node_modules/pulumi-holdfast/${CORE}`, "@pulumi/pulumi", "3.248.0"),
  });
  const found = await report({ deployed });
  assert.deepEqual([found.verdict, found.kinds], ["pass", ["second-copy", "second-copy"]]);
  assert.match(found.findings[0].message, /@pulumi\/pulumi, 3\.100\.0, is in .*charts.*own is 3\.200\.0/);
  assert.deepEqual(found.findings[1].details, [
    "It was brought by charts 2.0.0 (through app-kit).",
    "A resource that is made through this copy gets kubernetes 3.30.2.",
  ]);
  assert.doesNotMatch(found.text, /3\.248\.0/);
});

test("a library's newer SDK explains one deployed version, but not the only one", async () => {
  folder({
    ...project({ "@pulumi/kubernetes": "4.18.0", charts: "2" }),
    ...nodeSdk(SDK, "4.18.0"),
    ...nodePackage("node_modules/charts", "charts", "2.0.0", { dependencies: { "@pulumi/kubernetes": "4.25.0" } }),
    ...nodeSdk(`node_modules/charts/${SDK}`, "4.25.0"),
  });
  assert.equal((await report({ deployed: ["kubernetes@4.18.0", "kubernetes@4.25.0"] })).verdict, "pass");
  assert.equal((await report({ deployed })).verdict, "block");
});

test("pnpm links each package to a store, and the range is in a catalog", async () => {
  const store = (name) => `node_modules/.pnpm/${name}`;
  folder({
    ...project({ "@pulumi/kubernetes": "catalog:", charts: "2" }),
    "Pulumi.yaml": pulumiYaml("nodejs", { packagemanager: "pnpm" }),
    "pnpm-workspace.yaml": "catalog:\n  '@pulumi/kubernetes': 4.25.0\n",
    ...nodeSdk(store(`new/${SDK}`), "4.25.0"),
    ...nodeSdk(store(`old/${SDK}`), "3.30.2"),
    ...nodePackage(store("charts/node_modules/charts"), "charts", "2.0.0", {
      dependencies: { "@pulumi/kubernetes": "3" },
    }),
  });
  link(SDK, store(`new/${SDK}`));
  link("node_modules/charts", store("charts/node_modules/charts"));
  link(store(`charts/${SDK}`), store(`old/${SDK}`));
  const found = await report({ deployed });
  assert.deepEqual(found.versions(), { declared: "4.25.0", locked: "", installed: "4.25.0,3.30.2", next: "4.25.0" });
  assert.deepEqual([found.kinds, found.command], [["second-copy"], "pnpm why @pulumi/kubernetes"]);
});

test("an alias gives the program two versions of one SDK", async () => {
  folder({
    ...project({ "@pulumi/kubernetes": "4.25.0", old: "npm:@pulumi/kubernetes@3.30.2" }),
    ...nodeSdk(SDK, "4.25.0"),
    ...nodeSdk("node_modules/old", "3.30.2"),
  });
  const found = await report({ deployed });
  assert.deepEqual(
    [found.verdict, found.kinds, found.versions().declared],
    ["pass", ["several-versions"], "4.25.0,3.30.2"],
  );
});

test("an SDK has another publisher's name, and a library has Pulumi's", async () => {
  folder({
    ...project({ "@acme/dns": "2.0.0", "@pulumi/policy": "1.21.0" }),
    ...nodePackage("node_modules/@acme/dns", "@acme/dns", "2.0.0", {
      pulumi: { resource: true, name: "terraform-provider", parameterization: { name: "dns" } },
    }),
  });
  const found = await report({ deployed: ["dns@2.1.0"] });
  assert.deepEqual(
    [found.providers.map(({ name }) => name), found.command],
    [["dns"], "npm install --save-exact @acme/dns@2.1.0"],
  );
});

test("two package managers have left a lock file", async () => {
  folder({ ...project(), ...npmLock("3.30.2"), ...LOCKS["Yarn classic"][0] });
  const found = await report();
  assert.equal(found.versions().locked, "4.25.0");
  assert.match(found.text, /package-lock\.json lies beside yarn\.lock/);
});
