const assert = require("node:assert/strict");
const { describe, test } = require("node:test");
const { folder, pulumiYaml, report, write } = require("./kit");

const deployed = ["kubernetes@4.25.0"];

describe("Go", () => {
  const BASE = "github.com/pulumi/pulumi-kubernetes/sdk";
  const SDK = `${BASE}/v4`;
  const project = (...lines) => ({
    "Pulumi.yaml": pulumiYaml("go"),
    "go.mod": ["module example.com/shop", ...lines, ""].join("\n"),
  });

  test("go.mod requires an older version, which is in the module cache", async () => {
    folder({
      ...project("require (", "\tgithub.com/pulumi/pulumi/sdk/v3 v3.200.0", `\t${SDK} v4.18.0 // the cluster`, ")"),
      [`home/go/pkg/mod/${SDK}@v4.18.0/go/kubernetes/pulumi-plugin.json`]: { resource: true, name: "kubernetes" },
    });
    const found = await report({ deployed });
    assert.deepEqual(found.versions(), { declared: "4.18.0", locked: "4.18.0", installed: "4.18.0", next: "4.18.0" });
    assert.deepEqual([found.blame, found.command], ["go.mod:4", `go get ${SDK}@v4.25.0`]);
  });

  test("a replace directive holds the version down", async () => {
    folder(
      project(`require ${SDK} v4.25.0`, `replace ${SDK} v4.1.0 => ${SDK} v4.0.0`, `replace ${SDK} => ${SDK} v4.18.0`),
    );
    const found = await report({ deployed });
    assert.deepEqual([found.versions().next, found.blame], ["4.18.0", "go.mod:4"]);
    assert.equal(found.command, `go mod edit -dropreplace=${SDK} go.mod && go get ${SDK}@v4.25.0`);
  });

  test("a replace directive points at a folder, with and without a version in it", async () => {
    folder(project(`require ${SDK} v4.25.0`, `replace ${SDK} => "./my fork"`));
    assert.deepEqual((await report({ deployed })).kinds, ["unknown-version"]);
    write({ "my fork/go/kubernetes/pulumi-plugin.json": { resource: true, name: "kubernetes", version: "4.18.0" } });
    assert.equal((await report({ deployed })).verdict, "block");
  });

  test("another module of the workspace raises the version", async () => {
    folder({
      ...project(`require ${SDK} v4.18.0`),
      "go.work": "go 1.24\nuse (\n\t.\n\t./kit\n)\n",
      "kit/go.mod": `module example.com/kit\nrequire ${SDK} v4.25.0\n`,
    });
    assert.deepEqual((await report({ deployed })).kinds, []);
    assert.equal((await report({ deployed, env: { GOWORK: "off" } })).verdict, "block");
  });

  test("a library brings the previous major version", async () => {
    folder({
      ...project(
        `require ${BASE}/v3 v3.30.2 // indirect`,
        `require ${SDK} v4.25.0`,
        "require example.com/Charts v1.0.0",
      ),
    });
    const found = await report({ deployed });
    assert.deepEqual(
      [found.verdict, found.kinds, found.command],
      ["pass", ["second-copy"], `go mod why -m ${BASE}/v3`],
    );
  });

  test("the program still imports the previous major version", async () => {
    folder(project(`require ${BASE}/v3 v3.30.2`));
    const found = await report({ deployed });
    assert.deepEqual(
      [found.findings[0].advice, found.command],
      [`Import ${SDK} in place of ${BASE}/v3, then run:`, `go get ${SDK}@v4.25.0`],
    );
  });

  test("Pulumi runs a binary that was built earlier", async () => {
    folder({ ...project(`require ${SDK} v4.25.0`), "Pulumi.yaml": pulumiYaml("go", { binary: "bin/shop" }) });
    assert.match((await report({ deployed })).text, /prebuilt binary/);
  });

  test("the version is a commit", async () => {
    folder(project(`require ${SDK} v4.0.0-20260115033456-f47bc2d6f199`));
    assert.equal((await report({ deployed })).verdict, "unknown");
  });
});

describe(".NET", () => {
  const csproj = (items) => `<Project Sdk="Microsoft.NET.Sdk">\n<ItemGroup>\n${items}\n</ItemGroup>\n</Project>\n`;
  const project = (items) => ({ "Pulumi.yaml": pulumiYaml("dotnet"), "shop.csproj": csproj(items) });
  const lock = (name, resolved) => ({
    "packages.lock.json": { version: 1, dependencies: { "net8.0": { [name]: { type: "Direct", resolved } } } },
  });
  const assets = (library) => ({
    "obj/project.assets.json": { version: 3, libraries: { [library]: { type: "package" } } },
  });

  test("a range allows the deployed version, but NuGet takes the lowest", async () => {
    folder(
      project(
        '<!-- <PackageReference Include="Pulumi.Aws" Version="6.0.0" /> -->\n<PackageReference Include="Pulumi.Kubernetes" Version="[4.18,5.0)" />',
      ),
    );
    const found = await report({ deployed });
    assert.deepEqual([found.providers.length, found.versions().next, found.blame], [1, "4.18.0", "shop.csproj:4"]);
    assert.equal(found.command, "dotnet add ./shop.csproj package Pulumi.Kubernetes --version 4.25.0");
  });

  test("a wildcard is held by the lock file", async () => {
    folder({
      ...project('<PackageReference Include="Pulumi.Kubernetes"><Version>4.*</Version></PackageReference>'),
      ...lock("Pulumi.Kubernetes", "4.18.0"),
    });
    assert.equal((await report({ deployed })).blame, "packages.lock.json");
  });

  test("the last restore is stale, but the next build restores again", async () => {
    folder({
      ...project('<PackageReference Include="pulumi.kubernetes" Version="4.25.0" />'),
      ...assets("Pulumi.Kubernetes/4.18.0"),
    });
    const found = await report({ deployed });
    assert.deepEqual(
      [found.kinds, found.versions()],
      [[], { declared: "4.25.0", locked: "", installed: "4.18.0", next: "4.25.0" }],
    );
  });

  test("versions are managed centrally, through a property, and one project overrides them", async () => {
    folder({
      "Pulumi.yaml": pulumiYaml("dotnet", undefined, { main: "src/shop.fsproj" }),
      "src/shop.fsproj": csproj('<PackageReference Include="Pulumi.Kubernetes" />'),
      "Directory.Build.props": "<Project><PropertyGroup><Cluster>4.18.0</Cluster></PropertyGroup></Project>",
      "Directory.Packages.props": csproj('<PackageVersion Include="Pulumi.Kubernetes" Version="$(Cluster)" />'),
    });
    assert.equal((await report({ deployed })).blame, "Directory.Packages.props:3");
    write({ "src/shop.fsproj": csproj('<PackageReference Include="Pulumi.Kubernetes" VersionOverride="4.25.0" />') });
    assert.deepEqual((await report({ deployed })).kinds, []);
  });

  test("a library brings a provider whose name has a hyphen", async () => {
    folder({ ...project(""), ...assets("Pulumi.AzureNative/2.1.0") });
    const found = await report({ deployed: ["azure-native@2.9.0"] });
    assert.deepEqual([found.verdict, found.providers.map(({ name }) => name)], ["block", ["azure-native"]]);
  });

  test("the version is a property that is set elsewhere, or refers to itself", async () => {
    folder({
      ...project('<PackageReference Include="Pulumi.Kubernetes" Version="$(Loop)" />'),
      "Directory.Build.props": "<Project><PropertyGroup><Loop>$(Loop)$(Loop)</Loop></PropertyGroup></Project>",
    });
    assert.deepEqual((await report({ deployed })).kinds, ["unknown-version"]);
  });
});

describe("Java", () => {
  const dependency = (version) =>
    `<dependencies><dependency><groupId>com.pulumi</groupId><artifactId>kubernetes</artifactId>\n${version}</dependency></dependencies>`;
  const java = { "Pulumi.yaml": pulumiYaml("java") };

  test("a parent POM manages the version through a property", async () => {
    folder({
      "infra/Pulumi.yaml": pulumiYaml("java"),
      "infra/pom.xml": `<?xml version="1.0"?><project><parent><artifactId>all</artifactId></parent>${dependency("")}</project>`,
      "pom.xml": `<project><properties><k8s.version>4.18.0</k8s.version></properties>
        <dependencyManagement>${dependency("<version>${k8s.version}</version>")}</dependencyManagement></project>`,
      "home/.m2/repository/com/pulumi/kubernetes/4.18.0/kubernetes-4.18.0.jar": "",
      "home/.m2/repository/com/pulumi/kubernetes/4.25.0/kubernetes-4.25.0.jar": "",
    });
    const found = await report({ directory: "infra", deployed });
    assert.deepEqual(
      [found.blame, found.versions()],
      ["pom.xml:3", { declared: "4.18.0", locked: "", installed: "4.18.0", next: "4.18.0" }],
    );
  });

  test("a Maven range ends above the deployed version, or below it", async () => {
    folder({ ...java, "pom.xml": `<project>${dependency("<version>[4.0.0,5.0.0)</version>")}</project>` });
    assert.deepEqual((await report({ deployed })).kinds, ["unpinned"]);
    write({ "pom.xml": `<project>${dependency("<version>(,4.25.0)</version>")}</project>` });
    assert.deepEqual((await report({ deployed })).kinds, ["downgrade"]);
  });

  const GRADLE = {
    "a string": {
      "build.gradle": "// implementation 'com.pulumi:kubernetes:4.25.0'\nimplementation 'com.pulumi:kubernetes:4.18.0'",
    },
    "a map": { "build.gradle": "implementation group: 'com.pulumi', name: 'kubernetes', version: '4.18.0'" },
    "a Kotlin variable": {
      "build.gradle.kts": 'val k8s = "4.18.0"\n/* old */ implementation("com.pulumi:kubernetes:$k8s")',
    },
    "gradle.properties": {
      "settings.gradle": "include 'app'",
      "app/build.gradle": 'implementation "com.pulumi:kubernetes:${project.k8s}"',
      "gradle.properties": "k8s = 4.18.0\n",
    },
    "a version catalog": {
      "build.gradle.kts": "implementation(libs.k8s)",
      "gradle/libs.versions.toml":
        '[versions]\nk8s = "4.18.0"\n[libraries]\nk8s = { module = "com.pulumi:kubernetes", version.ref = "k8s" }\n',
    },
  };
  for (const [form, files] of Object.entries(GRADLE)) {
    test(`Gradle takes an older version from ${form}`, async () => {
      folder({ ...java, ...files });
      const found = await report({ deployed });
      assert.deepEqual([found.verdict, found.versions().declared], ["block", "4.18.0"]);
    });
  }

  test("Gradle's lock file holds a wildcard down", async () => {
    folder({
      ...java,
      "build.gradle": "implementation 'com.pulumi:kubernetes:4.+'",
      "gradle.lockfile": "com.pulumi:kubernetes:4.18.0=runtimeClasspath\nempty=\n",
    });
    const found = await report({ deployed });
    assert.deepEqual(
      [found.blame, found.command],
      ["gradle.lockfile:1", "gradle dependencies --update-locks com.pulumi:kubernetes"],
    );
  });
});

describe("YAML", () => {
  const resources = (version) => ({
    cluster: { type: "pulumi:providers:kubernetes", options: { version } },
    shop: { type: "kubernetes:core/v1:Namespace" },
  });
  const SOURCES = {
    "a resource's options": { "Pulumi.yaml": pulumiYaml("yaml", undefined, { resources: resources("4.18.0") }) },
    "a program under main": {
      "Pulumi.yaml": pulumiYaml("yaml", undefined, { main: "src" }),
      "src/Main.yaml": { resources: resources("4.18.0") },
    },
    "the packages section": {
      "Pulumi.yaml": pulumiYaml("yaml", undefined, {
        resources: resources(),
        packages: { kubernetes: "kubernetes@4.18.0" },
      }),
    },
    "a function's options": {
      "Pulumi.yaml": pulumiYaml("yaml", undefined, {
        variables: { x: { "fn::invoke": { function: "kubernetes:yaml:decode", options: { version: "4.18.0" } } } },
      }),
    },
    "a package's declaration": {
      "Pulumi.yaml": pulumiYaml("yaml", undefined, { resources: resources() }),
      "sdks/kubernetes/kubernetes-4.18.0.yaml": "packageDeclarationVersion: 1\nname: kubernetes\nversion: 4.18.0\n",
    },
  };
  for (const [source, files] of Object.entries(SOURCES)) {
    test(`an older version comes from ${source}`, async () => {
      folder(files);
      const found = await report({ deployed });
      assert.deepEqual([found.verdict, found.versions().next], ["block", "4.18.0"]);
    });
  }

  test("the program names no version", async () => {
    folder({ "Pulumi.yaml": pulumiYaml("yaml", undefined, { resources: resources() }) });
    const found = await report({ deployed });
    assert.deepEqual(
      [found.verdict, found.kinds, (await report()).kinds],
      ["unknown", ["unknown-version"], ["unpinned"]],
    );
    assert.match(found.findings[0].advice, /version: 4\.25\.0/);
  });
});
