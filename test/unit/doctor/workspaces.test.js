// Projects whose version is settled somewhere other than in their own manifest.
const assert = require("node:assert/strict");
const { describe, test } = require("node:test");
const { folder, nodePackage, posixOnly, pulumiYaml, report, tool } = require("./kit");

const deployed = ["kubernetes@4.25.0"];

/** Each row is the files, the version that comes next, and the verdict unless that version gives it. */
function rows(directory, table, stack = deployed) {
  for (const [situation, [files, next, verdict = next === "4.18.0" ? "block" : "pass"]] of Object.entries(table)) {
    test(situation, async () => {
      folder(files);
      const found = await report({ directory, deployed: stack });
      assert.deepEqual([found.versions(stack[0].split("@")[0]).next, found.verdict], [next, verdict], found.text);
    });
  }
}

describe("Node", () => {
  const SDK = "@pulumi/kubernetes";
  const member = (spec = "^4.0.0", more) => ({
    "apps/infra/Pulumi.yaml": pulumiYaml("nodejs"),
    "apps/infra/package.json": { name: "infra", dependencies: { [SDK]: spec }, ...more },
  });
  const npmLock = (version, own = "") => ({ packages: { [own]: {}, [`node_modules/${SDK}`]: { version } } });
  const pnpmLock = (version, own = "apps/infra") => ({
    lockfileVersion: "9.0",
    importers: { [own]: { dependencies: { [SDK]: { version } } } },
  });
  const classic = (version, spec = "^4.0.0") => `"${SDK}@${spec}":\n  version "${version}"\n`;
  const berry = (version, spec = "^4.0.0") =>
    `__metadata:\n  version: 8\n"${SDK}@npm:${spec}":\n  version: ${version}\n`;
  const top = (more, workspaces = ["apps/*"]) => ({ "package.json": { workspaces, ...more } });
  const pnpm = (more) => ({ "pnpm-workspace.yaml": { packages: ["apps/**"], ...more } });
  const stray = { ...member(), "apps/infra/package-lock.json": npmLock("4.25.0") };
  const npm = { ...stray, "package-lock.json": npmLock("4.18.0", "apps/infra") };

  describe("a lock file lies in the program's folder", () => {
    rows("apps/infra", {
      "npm's workspace lists the folder": [{ ...npm, ...top({}, ["./apps/infra/"]) }, "4.18.0"],
      "npm's workspace has a pattern": [{ ...npm, ...top({}, { packages: ["{apps,libs}/*"] }) }, "4.18.0"],
      "npm's workspace leaves the folder out": [{ ...npm, ...top({}, ["apps/*", "!apps/infra"]) }, "4.25.0"],
      "npm's pattern stops a level above": [{ ...npm, ...top({}, ["*"]) }, "4.25.0"],
      "the workspace has no lock file": [{ ...stray, ...top() }, "^4.0.0"],
      "the workspace is the classic Yarn's": [{ ...stray, ...top(), "yarn.lock": classic("4.18.0") }, "4.18.0"],
      "the workspace is pnpm's": [{ ...stray, ...pnpm(), "pnpm-lock.yaml": pnpmLock("4.18.0") }, "4.18.0"],
      "pnpm shares no lock file": [
        {
          ...stray,
          ...pnpm({}),
          ".npmrc": "shared-workspace-lockfile=false\n",
          "apps/infra/pnpm-lock.yaml": pnpmLock("4.18.0", "."),
        },
        "4.18.0",
      ],
      "a recent Yarn takes it for a project of its own": [
        { ...member(), ...top(), "yarn.lock": berry("4.18.0"), "apps/infra/yarn.lock": berry("4.25.0") },
        "4.25.0",
      ],
    });

    test("npm names a workspace that the patterns do not show", posixOnly, async () => {
      const root = folder({ ...npm, ...top({}, ["elsewhere"]) });
      const found = await report({ directory: "apps/infra", env: tool("npm", `[ "$1" = prefix ] && echo "${root}"`) });
      assert.equal(found.versions().next, "4.18.0");
      assert.match(found.text, /infra.package-lock\.json was not read/);
    });
  });

  const overridden = (overrides) => ({ ...member("^4.25.0"), ...pnpm({ overrides }) });
  rows("apps/infra", {
    "a yarn.lock further up is another project's": [{ ...member(), "yarn.lock": classic("4.18.0") }, "^4.0.0"],
    "pnpm overrides the SDK": [{ ...overridden({ [SDK]: "4.18.0" }), "pnpm-lock.yaml": pnpmLock("4.18.0") }, "4.18.0"],
    "pnpm overrides a range of it": [overridden({ [`${SDK}@>=4`]: "4.18.0" }), "4.18.0"],
    "pnpm overrides another range": [overridden({ [`${SDK}@3`]: "4.18.0" }), "^4.25.0"],
    "pnpm overrides it for this package": [overridden({ [SDK]: "4.25.0", [`infra>${SDK}`]: "4.18.0" }), "4.18.0"],
    "pnpm overrides it for another package": [overridden({ [`charts>${SDK}`]: "4.18.0" }), "^4.25.0"],
    "pnpm's override refers to the top package.json": [
      {
        ...member(),
        ...pnpm(),
        "package.json": { devDependencies: { [SDK]: "4.18.0" }, pnpm: { overrides: { [SDK]: `$${SDK}` } } },
      },
      "4.18.0",
    ],
    "pnpm's override refers to a catalog": [
      { ...member(), ...pnpm({ overrides: { [SDK]: "catalog:old" }, catalogs: { old: { [SDK]: "4.18.0" } } }) },
      "4.18.0",
    ],
    "npm's workspace overrides the SDK": [
      { ...member(), ...top({ overrides: { [SDK]: { ".": "4.18.0" } } }) },
      "4.18.0",
    ],
    "Yarn has a resolution for it": [
      { ...member("^4.25.0"), ...top({ resolutions: { [SDK]: "~4.18.0" } }), "yarn.lock": berry("4.18.0", "~4.18.0") },
      "4.18.0",
    ],
    "the classic Yarn has a resolution for the top package's own dependency": [
      { ...member("^4.0.0", { resolutions: { [SDK]: "4.18.0" } }), "apps/infra/yarn.lock": classic("4.25.0") },
      "4.25.0",
    ],
    "Yarn has it in a named catalog": [
      {
        ...member("catalog:old"),
        ...top(),
        ".yarnrc.yml": { catalogs: { old: { [SDK]: "^4.0.0" } } },
        "yarn.lock": berry("4.18.0"),
      },
      "4.18.0",
    ],
    "Bun has it in a catalog": [
      { ...member("catalog:"), ...top({}, { packages: ["apps/*"], catalog: { [SDK]: "4.18.0" } }), "bun.lock": "" },
      "4.18.0",
    ],
    "pnpm-workspace.yaml is empty": [{ ...member("4.25.0"), "apps/infra/pnpm-workspace.yaml": "# none\n" }, "4.25.0"],
    "yarn.lock has spaces at the ends of its lines": [
      { ...member(), "apps/infra/yarn.lock": classic("4.18.0").replaceAll("\n", "  \n") },
      "4.18.0",
    ],
    "a catalog lacks it": [{ ...member("catalog:"), ...pnpm() }, "a catalog entry that was not found", "unknown"],
    "main is not built yet": [
      { ...member("4.25.0"), "apps/infra/Pulumi.yaml": pulumiYaml("nodejs", undefined, { main: "dist/src/index.js" }) },
      "4.25.0",
    ],
  });

  test("an override is to blame, so adding the version again would change nothing", async () => {
    folder(overridden({ [SDK]: "4.18.0" }));
    const found = await report({ directory: "apps/infra", deployed });
    assert.deepEqual([found.blame, found.command], ["pnpm-workspace.yaml", "pnpm install"]);
    assert.match(found.findings[0].advice, /Set @pulumi\/kubernetes to 4\.25\.0 .*pnpm-workspace\.yaml/);
  });
});

describe("uv", () => {
  const lock = (version) => `version = 1\n[[package]]\nname = "pulumi-kubernetes"\nversion = "${version}"\n`;
  const project = (settings, spec = ">=4") => ({
    "pyproject.toml": `[tool.uv]\n${settings}\n`,
    "uv.lock": lock("4.18.0"),
    "infra/Pulumi.yaml": pulumiYaml("python"),
    "infra/pyproject.toml": `[project]\ndependencies = ["pulumi-kubernetes${spec}"]\n`,
    "infra/uv.lock": lock("4.25.0"),
  });
  rows("infra", {
    "a member has a stray lock file": [project('workspace.members = ["*"]'), "4.18.0"],
    "the workspace leaves the folder out": [project('workspace = { members = ["*"], exclude = ["infra"] }'), "4.25.0"],
    "the workspace overrides the SDK": [
      project('workspace.members = ["infra"]\noverride-dependencies = ["pulumi-kubernetes<4.20"]', "==4.25.0"),
      "4.18.0",
    ],
  });
});

describe("an extension SDK has a version of its own", () => {
  const plugin = (version) => ({
    resource: true,
    name: "kubernetes",
    version,
    extensionParameterization: { name: "cnpg", version: "1.0.0" },
  });
  const node = (place, base) => ({
    "Pulumi.yaml": pulumiYaml("nodejs"),
    "package.json": { dependencies: { "@pulumi/cnpg": "file:sdks/cnpg" } },
    "package-lock.json": { packages: { "": {}, "node_modules/@pulumi/cnpg": { version: "1.0.0" } } },
    ...nodePackage(place, "@pulumi/cnpg", "1.0.0", { pulumi: plugin(base) }),
  });
  const PROJECTS = {
    "Node, installed": (base) => node("node_modules/@pulumi/cnpg", base),
    "Node, not installed yet": (base) => node("sdks/cnpg", base),
    Python: (base) => ({
      "Pulumi.yaml": pulumiYaml("python", { virtualenv: "venv" }),
      "requirements.txt": "pulumi-cnpg==1.0.0\n",
      "venv/Lib/site-packages/pulumi_cnpg-1.0.0.dist-info/METADATA": "",
      "venv/Lib/site-packages/pulumi_cnpg/pulumi-plugin.json": plugin(base),
    }),
    Go: (base) => ({
      "Pulumi.yaml": pulumiYaml("go"),
      "go.mod": "module shop\nrequire cnpg v1.0.0\nreplace cnpg => ./sdks/cnpg\n",
      "sdks/cnpg/cnpg/pulumi-plugin.json": plugin(base),
    }),
    YAML: (version) => ({
      "Pulumi.yaml": pulumiYaml("yaml", undefined, {
        packages: { cnpg: { source: "kubernetes", version, extensions: ["crds.yaml"] } },
        resources: { db: { type: "cnpg:postgresql.cnpg.io/v1:Cluster" } },
      }),
    }),
  };
  for (const [language, project] of Object.entries(PROJECTS)) {
    test(language, async () => {
      for (const [base, kinds] of [
        ["4.25.0", []],
        ["4.18.0", ["downgrade"]],
      ]) {
        folder(project(base));
        const found = await report({ deployed });
        assert.deepEqual([found.providers.length, found.versions().next, found.kinds], [1, base, kinds]);
      }
    });
  }
});

describe("Go", () => {
  const SDK = "github.com/pulumi/pulumi-kubernetes/sdk/v4";
  const AZURE = "github.com/pulumi/pulumi-azure-native-sdk";
  const module = (...requires) =>
    ["module example.com/shop", ...requires.map((line) => `require ${line}`), ""].join("\n");
  const project = (...requires) => ({ "infra/Pulumi.yaml": pulumiYaml("go"), "infra/go.mod": module(...requires) });
  const workspace = (uses, version) => ({
    "go.work": `use (\n${uses}\n)\n`,
    "kit/go.mod": module(`${SDK} v${version}`),
  });

  rows("infra", {
    "go.work leaves the module out": [{ ...project(`${SDK} v4.18.0`), ...workspace("./kit", "4.25.0") }, "4.18.0"],
    "go.work leaves out a module that is up to date": [
      { ...project(`${SDK} v4.25.0`), ...workspace("./kit", "4.25.0") },
      "4.25.0",
      "unknown",
    ],
    "only another module of the workspace requires the SDK": [
      { ...project(), ...workspace("./kit\ninfra/", "4.18.0") },
      "4.18.0",
    ],
    "only the SDK's own files name its provider": [
      {
        ...project("example.com/pulumi-fork v4.18.0"),
        "home/go/pkg/mod/example.com/pulumi-fork@v4.18.0/pulumi-plugin.json": { resource: true, name: "kubernetes" },
      },
      "4.18.0",
    ],
  });

  for (const [path, providers] of [
    ["pulumi/pulumi-docker-build/sdk/go/dockerbuild", ["docker-build"]],
    ["pulumiverse/pulumi-time/sdk/go/time/v2", ["time"]],
    ["pulumi/pulumi-terraform-provider/sdks/go/netlify", ["netlify"]],
    ["pulumi/pulumi-azure-native-sdk/network", ["azure-native"]],
    ["pulumi/pulumi-go-provider", []],
    ["pulumi/pulumi-cloud-sdk/go", []],
    ["pulumi/pulumi/pkg/v3", []],
  ]) {
    test(`the module is ${path}`, async () => {
      folder(project(`github.com/${path} v2.0.0`));
      assert.deepEqual(
        (await report({ directory: "infra" })).providers.map(({ name }) => name),
        providers,
      );
    });
  }

  test("azure-native's services have several versions, and a base module", async () => {
    folder(project(`${AZURE}/network/v3 v3.1.0`, `${AZURE}/storage/v3 v3.2.0`, `${AZURE}/v3 v3.2.0 // indirect`));
    const lower = await report({ directory: "infra", deployed: ["azure-native@3.8.0"] });
    assert.deepEqual(
      [lower.kinds, lower.versions("azure-native").next, lower.command],
      [["downgrade"], "3.2.0", `(cd infra && go get ${AZURE}/network/v3@v3.8.0 ${AZURE}/storage/v3@v3.8.0)`],
    );
    assert.deepEqual((await report({ directory: "infra", deployed: ["azure-native@3.2.0"] })).kinds, []);
  });
});

describe("Gradle", () => {
  const needs = (version) => `dependencies { implementation("com.pulumi:kubernetes:${version}") }\n`;
  const program = (version) => `plugins { application }\n${needs(version)}`;
  const atRoot = (settings, more) => ({ "Pulumi.yaml": pulumiYaml("java"), "settings.gradle.kts": settings, ...more });
  rows(".", {
    "the program is a nested subproject": [
      atRoot('include(\n  "site",\n  ":cloud:infra",\n)', { "cloud/infra/build.gradle.kts": program("4.18.0") }),
      "4.18.0",
    ],
    "a subproject lies in another folder": [
      atRoot('include("infra")\nproject(":infra").projectDir = file("ops/k8s")', {
        "ops/k8s/build.gradle": program("4.18.0"),
      }),
      "4.18.0",
    ],
    "an older subproject is not run, and another is commented out": [
      atRoot('include("infra", "old")\n// include("app")', {
        "infra/build.gradle": program("4.25.0"),
        "old/build.gradle": needs("4.18.0"),
        "app/build.gradle": program("4.18.0"),
      }),
      "4.25.0",
    ],
    "a library of the build raises the version": [
      atRoot('include("infra", "kit")', {
        "infra/build.gradle": `${program("4.18.0")}dependencies { implementation project(':kit') }`,
        "kit/build.gradle": needs("4.25.0"),
      }),
      "4.25.0",
    ],
  });

  const below = (root, own) => ({
    "settings.gradle": "include 'infra', 'other'",
    "build.gradle": root,
    "other/build.gradle": program("4.25.0"),
    "infra/Pulumi.yaml": pulumiYaml("java"),
    "infra/build.gradle": own,
  });
  rows("infra", {
    "the root's ext block has the version": [
      below("ext {\n  k8s = '4.18.0'\n}", program("$rootProject.k8s")),
      "4.18.0",
    ],
    "the root's extra has the version": [
      below('extra["k8s"] = "4.18.0"', program('${rootProject.extra["k8s"]}')),
      "4.18.0",
    ],
    "the root delegates to extra": [below('val k8s by extra("4.18.0")', program("$k8s")), "4.18.0"],
    "the subproject sets the variable again": [
      below("ext.k8s = '4.25.0'", `def k8s = '4.18.0'\n${program("$k8s")}`),
      "4.18.0",
    ],
    "the root declares the SDK for its subprojects, and another for itself": [
      below(`subprojects {\n${needs("4.18.0")}}\n${needs("4.25.0")}`, "plugins { application }"),
      "4.18.0",
    ],
  });

  test("a subproject's lock file holds the version down", async () => {
    folder({
      ...below("", program("4.+")),
      "infra/gradle.lockfile": "com.pulumi:kubernetes:4.18.0=runtimeClasspath\n",
    });
    const found = await report({ directory: "infra", deployed });
    assert.equal(found.command, "gradle :infra:dependencies --update-locks com.pulumi:kubernetes");
  });
});
