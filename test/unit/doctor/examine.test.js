const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { describe, test } = require("node:test");
const { doctor } = require("../../../dist/src/doctor");
const { FINDING_KINDS } = require("../../../dist/src/doctor/report");
const { commandLine } = require("../../../dist/src/doctor/shell");
const { renderText } = require("../../../dist/src/doctor/text");
const { StackUnreadable } = require("../../../dist/src/pulumi/export-stack");
const { CliNotFound } = require("../../../dist/src/pulumi/pulumi-cli");
const { folder, link, nodeSdk, pulumiYaml, report, virtualenv, write } = require("./kit");

const deployed = ["kubernetes@4.25.0"];
const node = (version) => ({
  "Pulumi.yaml": pulumiYaml("nodejs"),
  "package.json": { dependencies: { "@pulumi/kubernetes": version } },
});
const python = (requirements) => ({
  "Pulumi.yaml": pulumiYaml("python", { virtualenv: "venv" }),
  "requirements.txt": requirements,
});
const failing = (lacks) => () => Promise.reject(new StackUnreadable("the export failed", "Try this.", lacks));
const withoutCli = () => Promise.reject(new CliNotFound());

describe("the verdict", () => {
  for (const [from, to, verdict] of [
    ["4.9.1", "4.10.0", "pass"],
    ["4.10.0", "4.9.1", "block"],
    ["4.0.0", "4.0.0-alpha.1", "block"],
    ["4.5.0", "4.5.1", "pass"],
  ]) {
    test(`${from} is deployed and ${to} comes next`, async () => {
      folder(node(to));
      assert.equal((await report({ deployed: [`kubernetes@${from}`] })).verdict, verdict);
    });
  }

  test("the deployed version was withdrawn, so the way back up leads to its substitute", async () => {
    folder(node("3.30.2"));
    const found = await report({ deployed: ["kubernetes@4.5.0"] });
    assert.equal(found.command, "npm install --save-exact @pulumi/kubernetes@4.5.1");
    assert.deepEqual(found.pin, { "provider-version-in-range": { ranges: { kubernetes: "4.5.0 || 4.5.1" } } });
  });

  test("the next version was withdrawn", async () => {
    folder(node("4.5.0"));
    const [moving, staying] = [
      await report({ deployed: ["kubernetes@4.4.0"] }),
      await report({ deployed: ["kubernetes@4.5.0"] }),
    ];
    assert.deepEqual(
      [moving.verdict, moving.kinds, staying.verdict, staying.kinds],
      ["block", ["withdrawn"], "pass", ["withdrawn"]],
    );
  });

  test("a packaged component brought a newer provider along", async () => {
    folder(node("4.18.0"));
    const found = await report({
      deployed: ["kubernetes@4.18.0", { name: "kubernetes", version: "4.25.0", parentType: "eks:index:Cluster" }],
    });
    assert.deepEqual(
      [found.verdict, found.pin["provider-version-in-range"].ranges],
      ["pass", { kubernetes: "4.18.0" }],
    );
    assert.match(found.text, /4\.25\.0 .*chosen by eks:index:Cluster/);
  });

  test("a component of the program's own holds the provider", async () => {
    folder(node("4.18.0"));
    assert.equal(
      (await report({ deployed: [{ name: "kubernetes", version: "4.25.0", parentType: "shop:index:Platform" }] }))
        .verdict,
      "block",
    );
  });

  test("a newer provider is only waiting to be deleted", async () => {
    folder(node("4.18.0"));
    assert.equal(
      (await report({ deployed: ["kubernetes@4.18.0", { name: "kubernetes", version: "4.25.0", delete: true }] }))
        .verdict,
      "pass",
    );
  });

  test("a deployed provider has no SDK here, another has no version, and a third is dynamic", async () => {
    folder(node("4.25.0"));
    const found = await report({ deployed: [...deployed, "aws@6.0.0", "random", "pulumi-nodejs"] });
    assert.deepEqual(
      [found.kinds, found.providers.map(({ name }) => name)],
      [["no-sdk"], ["aws", "kubernetes", "random"]],
    );
    assert.match(found.text, /among the providers compared/);
  });
});

describe("the stack and the project", () => {
  test("Pulumi is not logged in, so the CLI is not asked for a stack", async () => {
    folder(node("4.25.0"));
    const found = await report({ read: () => assert.fail("asked"), env: { PULUMI_BACKEND_URL: "" } });
    assert.deepEqual(
      [found.verdict, found.stack],
      ["pass", { name: null, read: false, reason: "Pulumi is not logged in to a backend" }],
    );
  });

  for (const [situation, options, verdict] of [
    ["no stack is selected", { read: failing("selected stack") }, "pass"],
    ["the CLI has no login", { read: failing("login") }, "pass"],
    ["there is no CLI", { read: withoutCli }, "pass"],
    ["there is no CLI, and a stack was asked for", { read: withoutCli, stack: "prod" }, "unknown"],
    ["the backend refuses", { read: failing() }, "unknown"],
  ]) {
    test(situation, async () => {
      folder(node("4.25.0"));
      const found = await report(options);
      assert.deepEqual([found.verdict, found.stack.read, found.versions().declared], [verdict, false, "4.25.0"]);
    });
  }

  test("the folder is missing, is a file, or holds no project", async () => {
    folder({ "notes.txt": "" });
    for (const [directory, message] of [
      ["missing", /no folder missing/],
      ["notes.txt", /not a folder/],
      [".", /no Pulumi\.yaml/],
    ]) {
      await assert.rejects(doctor({ directory, format: "text", colour: false }), { name: "CannotJudge", message });
    }
  });

  test("an Automation API program has no Pulumi.yaml", async () => {
    folder({ "package.json": node("4.18.0")["package.json"] });
    assert.equal((await report({ deployed, stack: "acme/shop/prod" })).verdict, "block");
  });

  test("the doctor is run below the project's folder", async () => {
    const root = folder({ ...node("4.25.0"), "src/index.ts": "" });
    assert.equal((await report({ directory: "src" })).project.directory, root);
  });

  test("the runtime is unknown, its main is missing, or it has no manifest", async () => {
    for (const project of [
      pulumiYaml("cobol"),
      pulumiYaml("yaml", undefined, { main: "gone/away" }),
      pulumiYaml("java"),
    ]) {
      folder({ "Pulumi.yaml": project });
      assert.equal((await report({ deployed })).verdict, "unknown");
    }
  });

  test("the plugin cache holds several versions and a broken download, and a plugin on the PATH overrides them", async () => {
    const plugin = (version) => ({ [`home/.pulumi/plugins/resource-kubernetes-v${version}/plugin`]: "" });
    folder({
      ...node("4.25.0"),
      ...plugin("4.10.0"),
      ...plugin("4.9.1"),
      ...plugin("4.25.0"),
      "bin/pulumi-resource-kubernetes": "",
      "home/.pulumi/plugins/resource-kubernetes-v4.25.0.partial": "",
      "home/.pulumi/plugins/resource-kubernetes-v4.9.1.lock": "",
      "home/.pulumi/plugins/resource-kubernetes-v4.9.1.lastused": "",
    });
    const found = await report({ env: { PATH: path.resolve("bin") } });
    assert.deepEqual(
      found.providers[0].plugins.map(({ version }) => version),
      ["4.9.1", "4.10.0"],
    );
    assert.match(found.text, /pulumi-resource-kubernetes is on the PATH/);
  });
});

describe("files that cannot be read", () => {
  const SECRET = "hunter2-in-a-url";
  const URL = `https://ci:${SECRET}@packages.example.com/sdk.tgz?token=${SECRET}`;
  const conflict = `<<<<<<< HEAD\n${URL}\n=======\n>>>>>>> main\n`;
  const PROJECTS = {
    "Pulumi.yaml": node("4.25.0"),
    "package.json": node("4.25.0"),
    "package-lock.json": node("4.25.0"),
    "yarn.lock": node("4.25.0"),
    "pnpm-lock.yaml": node("4.25.0"),
    "node_modules/@pulumi/kubernetes/package.json": node("4.25.0"),
    "requirements.txt": python(""),
    "uv.lock": python(""),
    "poetry.lock": python(""),
    "pyproject.toml": { "Pulumi.yaml": pulumiYaml("python", { toolchain: "uv" }) },
    "go.mod": {},
    "shop.csproj": {},
    "packages.lock.json": { "shop.csproj": "<Project />" },
    "obj/project.assets.json": { "shop.csproj": "<Project />" },
    "pom.xml": {},
    "build.gradle": {},
    "gradle.lockfile": { "build.gradle": "" },
    "Main.yaml": { "Pulumi.yaml": pulumiYaml("yaml") },
  };
  for (const [name, project] of Object.entries(PROJECTS)) {
    test(`${name} holds a merge conflict and a password`, async () => {
      folder({ ...project, [name]: conflict });
      const found = await report({ deployed });
      assert.deepEqual(
        [found.verdict, found.kinds[0], found.blame.replace(/:\d+$/, "")],
        ["unknown", "unreadable", name],
      );
      assert.doesNotMatch(found.text + JSON.stringify(found), new RegExp(SECRET));
    });
  }

  test("the SDK comes from a URL with a password in it", async () => {
    for (const project of [
      { ...node(URL), "package-lock.json": { dependencies: { "@pulumi/kubernetes": { version: URL } } } },
      python(`--index-url ${URL}\npulumi-kubernetes @ ${URL}\n`),
      python(`git+${URL}#egg=pulumi_kubernetes\n`),
      python(`-r ${URL}\n`),
    ]) {
      folder(project);
      const found = await report({ deployed });
      assert.equal(found.verdict, "unknown");
      assert.doesNotMatch(found.text + JSON.stringify(found), new RegExp(SECRET));
    }
  });

  test("a downgrade is certain although another file is broken", async () => {
    folder({ ...node("4.25.0"), ...nodeSdk("node_modules/@pulumi/kubernetes", "4.18.0"), "package-lock.json": "{" });
    const found = await report({ deployed });
    assert.deepEqual([found.verdict, found.kinds], ["block", ["downgrade", "unreadable"]]);
  });

  test("a lock file is a pipe, or on Windows a folder", async () => {
    folder(node("4.25.0"));
    if (process.platform === "win32") fs.mkdirSync("package-lock.json");
    else execFileSync("mkfifo", ["package-lock.json"]);
    assert.match((await report()).text, /package-lock\.json could not be read: it is .*, not a file/);
  });

  test("a lock file is huge", async () => {
    folder({ ...node("4.25.0"), "yarn.lock": "" });
    fs.truncateSync("yarn.lock", 65 * 1024 * 1024);
    assert.match((await report()).text, /larger than 64 MB/);
  });

  test("an installed package is a loop of links", async () => {
    folder(node("4.25.0"));
    link("node_modules/@pulumi/kubernetes", "loop");
    link("loop", "node_modules/@pulumi/kubernetes");
    assert.deepEqual((await report()).kinds, ["unreadable"]);
  });

  test("a program's aliases would expand to a billion values", async () => {
    const levels = Array.from(
      { length: 9 },
      (_, level) => `  v${level + 1}: &v${level + 1} [${Array(10).fill(`*v${level}`)}]\n`,
    ).join("");
    const resources =
      "resources:\n  shop: { type: 'kubernetes:core/v1:Namespace', options: { version: 4.18.0 }, properties: *v9 }\n";
    folder({ "Pulumi.yaml": `name: shop\nruntime: yaml\nvariables:\n  v0: &v0 [x]\n${levels}${resources}` });
    assert.equal((await report({ deployed })).versions().next, "4.18.0");
  });
});

describe("the output", () => {
  const HOSTILE = "-it's $(x) `y` & “z” ’";

  test("a command holds a path that a shell would act on", () => {
    folder({});
    const fix = {
      commands: [
        ["my tool", HOSTILE],
        ["npm", "ci"],
      ],
      cwd: path.resolve("a b"),
    };
    assert.equal(commandLine(fix, "linux"), "(cd 'a b' && 'my tool' '-it'\\''s $(x) `y` & “z” ’' && npm ci)");
    assert.equal(
      commandLine(fix, "win32"),
      "Push-Location -LiteralPath 'a b' -ErrorAction Stop; & 'my tool' '-it''s $(x) `y` & “z” ’’'; npm ci; Pop-Location",
    );
  });

  test("the project's folder starts like an option", async () => {
    folder({ "-x/Pulumi.yaml": pulumiYaml("nodejs"), "-x/package.json": node("4.18.0")["package.json"] });
    assert.match((await report({ directory: "-x", deployed })).command, /^\(cd \.\/-x && /);
  });

  test("a name holds terminal controls, and colour is asked for or not", async () => {
    folder({
      "Pulumi.yaml": pulumiYaml("yaml", undefined, { resources: { a: { type: "evil\x1b[2J\nerror:index:Thing" } } }),
    });
    const found = await report();
    assert.ok(!found.text.includes("\x1b") && found.text.includes("evil\\u001b[2J\\u000aerror"));
    assert.ok(renderText(found, true).includes("\x1b[33mwarning:"));
  });

  test("a Node project is examined without the parsers of TOML, XML and Yarn", () => {
    folder(node("4.25.0"));
    const script = `require(${JSON.stringify(require.resolve("../../../dist/src/doctor"))}).doctor({ directory: ".", format: "json" })
      .then(({ output, exitCode }) => console.log(JSON.parse(output).version, exitCode, Object.keys(require.cache).some((file) => /smol-toml|parse-xml|yarnpkg/.test(file))))`;
    assert.equal(
      execFileSync(process.execPath, ["-e", script], {
        env: { PULUMI_HOME: path.resolve("home"), PATH: "." },
        encoding: "utf8",
      }).trim(),
      "1 0 false",
    );
  });

  test("the manual names every field of the JSON and every kind of finding, and shows today's text", async () => {
    const manual = fs.readFileSync(path.join(__dirname, "../../../docs/upgrading.md"), "utf8").replaceAll("\r", "");
    folder({ ...python("pulumi>=3.0.0,<4.0.0\npulumi-kubernetes==4.5.1\n"), ...virtualenv("venv", "3.30.2") });
    write({ "home/.pulumi/plugins/resource-kubernetes-v3.30.2/plugin": "" });
    const found = await report({ deployed: ["kubernetes@4.5.1"] });
    const keys = new Set();
    JSON.stringify({ ...found, pin: null }, (key, value) => (keys.add(key), value));
    assert.deepEqual(
      [...keys, ...FINDING_KINDS].filter((word) => /^[a-z]/.test(word) && !manual.includes(`\`${word}\``)),
      [],
    );
    const finding = found.text.slice(found.text.indexOf("error:")).replace(/\\(?!")/g, "/");
    assert.ok(manual.includes(finding), finding);
  });
});
