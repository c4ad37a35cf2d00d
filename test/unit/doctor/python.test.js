const assert = require("node:assert/strict");
const path = require("node:path");
const { test } = require("node:test");
const { folder, posixOnly, pulumiYaml, report, tool, virtualenv, write } = require("./kit");

const deployed = ["kubernetes@4.5.1"];
const STALE = "venv/lib/python3.11/site-packages/pulumi_kubernetes-3.30.2.dist-info";
const pip = (requirements = "pulumi>=3.0.0,<4.0.0\npulumi-kubernetes==4.5.1\n") => ({
  "Pulumi.yaml": pulumiYaml("python", { virtualenv: "venv" }),
  "requirements.txt": requirements,
});
const lock = (version) =>
  `version = 1\n\n[[package]]\nname = "pulumi-kubernetes"\nversion = "${version}"\n\n[metadata]\n`;

test("a stale virtualenv lies under a requirements.txt that asks for more", async () => {
  folder({ ...pip(), ...virtualenv("venv", "3.30.2") });
  const found = await report({ deployed });
  assert.deepEqual(
    [found.verdict, found.blame, found.command],
    ["block", STALE, "venv/bin/python -m pip install -r requirements.txt"],
  );
  assert.match(
    found.text,
    /downgrade kubernetes from 4\.5\.1 to 3\.30\.2\.\n.*3\.30\.2 is installed in venv.*, though requirements\.txt:2 asks for 4\.5\.1/,
  );
});

test("a stale virtualenv has no stack to compare with", async () => {
  folder({ ...pip(), ...virtualenv("venv", "3.30.2") });
  const found = await report();
  assert.deepEqual([found.verdict, found.kinds, found.blame, found.pin], ["pass", ["stale-install"], STALE, null]);
});

test("a loose requirement is met by the stale version, so installing it again would change nothing", async () => {
  folder({ ...pip("pulumi-kubernetes>=3.0.0\n"), ...virtualenv("venv", "3.30.2") });
  const found = await report({ deployed });
  assert.deepEqual([found.blame, found.command], [STALE, "venv/bin/python -m pip install pulumi-kubernetes==4.5.1"]);
  assert.equal(found.findings[0].advice, "Write pulumi-kubernetes==4.5.1 in requirements.txt:1, then run:");
});

test("a loose requirement happens to give the deployed version", async () => {
  folder({ ...pip("pulumi-kubernetes>=4,<5\n"), ...virtualenv("venv", "4.5.1") });
  const found = await report({ deployed });
  assert.deepEqual([found.verdict, found.kinds], ["pass", ["unpinned"]]);
});

test("the virtualenv was made on Windows, and PowerShell wrote requirements.txt", async () => {
  const requirements = Buffer.from("\ufeffPulumi_Kubernetes==4.5.1\r\n", "utf16le");
  folder({
    ...pip(requirements),
    ...virtualenv("venv", "3.30.2", { site: "Lib/site-packages", python: "Scripts/python.exe" }),
  });
  const found = await report({ deployed });
  assert.deepEqual(
    [found.versions().installed, found.command],
    ["3.30.2", "venv/Scripts/python.exe -m pip install -r requirements.txt"],
  );
});

test("a virtualenv is active, with and without one named in Pulumi.yaml", async () => {
  folder({ ...pip(), ...virtualenv("venv", "4.5.1"), ...virtualenv("active", "3.30.2") });
  const env = { VIRTUAL_ENV: path.resolve("active") };
  assert.match((await report({ deployed, env })).text, /Pulumi does not use the active one, active\.[^]*No downgrade/);
  write({ "Pulumi.yaml": pulumiYaml("python") });
  assert.equal((await report({ deployed, env })).verdict, "block");
});

test("the virtualenv was made again with a newer Python", async () => {
  folder({
    ...pip(),
    ...virtualenv("venv", "3.30.2", { site: "lib/python3.10/site-packages" }),
    ...virtualenv("venv", "4.5.1"),
  });
  assert.deepEqual((await report({ deployed })).kinds, []);
});

test("an interrupted upgrade left the metadata of two versions", async () => {
  folder({ ...pip(), ...virtualenv("venv", "4.5.1"), ...virtualenv("venv", "3.30.2") });
  assert.deepEqual((await report({ deployed })).kinds, ["downgrade", "second-copy"]);
});

test("PYTHONPATH puts an older SDK before the virtualenv's", async () => {
  folder({
    ...pip(),
    ...virtualenv("venv", "4.5.1"),
    "vendored/pulumi_kubernetes-3.30.2-py3.11.egg-info/PKG-INFO": "",
  });
  assert.equal(
    (await report({ deployed, env: { PYTHONPATH: "vendored" } })).blame,
    "vendored/pulumi_kubernetes-3.30.2-py3.11.egg-info",
  );
});

test("requirements are spread over files that include each other, with hashes, extras, markers and constraints", async () => {
  folder({
    ...pip("--require-hashes\n-r shared/base.txt  # common\n-e ./libs/kit\n"),
    "shared/base.txt":
      "-r ../requirements.txt\n-c pins.txt\npulumi.kubernetes[extra] (>= 3.0) ; python_version > '3.8' \\\n  --hash=sha256:00\n",
    "shared/pins.txt": "pulumi-kubernetes==3.30.2\npulumi-aws==6.0.0\n",
  });
  const found = await report({ deployed });
  assert.deepEqual(found.versions(), { declared: ">= 3.0", locked: "3.30.2", installed: "", next: "3.30.2" });
  assert.deepEqual([found.providers.length, found.blame], [1, "shared/pins.txt:1"]);
});

test("requirements.txt includes a file that is not there", async () => {
  folder(pip("pulumi\n-r missing.txt\n"));
  const found = await report({ deployed });
  assert.deepEqual([found.verdict, found.blame], ["unknown", "requirements.txt:2"]);
});

test("Poetry's environment in the project is older than its lock file", async () => {
  folder({
    "Pulumi.yaml": pulumiYaml("python"),
    "poetry.lock": lock("4.5.1"),
    ...virtualenv(".venv", "3.30.2"),
    "pyproject.toml": '[tool.poetry.dependencies]\npython = "^3.11"\npulumi-kubernetes = { version = "^4.5" }\n',
  });
  const found = await report({ deployed });
  assert.deepEqual(found.versions(), { declared: "^4.5", locked: "4.5.1", installed: "3.30.2", next: "3.30.2" });
  assert.equal(found.command, "poetry install");
});

test("Poetry keeps the project's environment in its cache, and says where", posixOnly, async () => {
  folder({
    "Pulumi.yaml": pulumiYaml("python", { toolchain: "poetry" }),
    "pyproject.toml": "",
    ...virtualenv(".venv", "4.5.1"),
    ...virtualenv("cache/shop-py3.11", "3.30.2"),
  });
  const env = tool("poetry", `[ "$*" = "env info --path" ] && echo "$PWD/cache/shop-py3.11"`);
  assert.equal((await report({ env })).versions().installed, "3.30.2");
});

test("uv's environment is stale, but Pulumi syncs it before a preview", async () => {
  folder({
    "infra/Pulumi.yaml": pulumiYaml("python"),
    "infra/pyproject.toml": '[project]\ndependencies = ["pulumi-kubernetes>=3"]\n',
    "uv.lock": lock("4.5.1"),
    ...virtualenv(".venv", "3.30.2"),
  });
  const found = await report({ directory: "infra", deployed });
  assert.deepEqual(
    [found.kinds, found.versions()],
    [[], { declared: ">=3", locked: "4.5.1", installed: "3.30.2", next: "4.5.1" }],
  );
});

test("uv's lock file is older than the stack, whatever is installed", async () => {
  folder({
    "infra/Pulumi.yaml": pulumiYaml("python", { toolchain: "uv" }),
    "infra/pyproject.toml": '[project]\ndependencies = ["pulumi-kubernetes>=3"]\n',
    "uv.lock": lock("3.30.2"),
    ...virtualenv(".venv", "4.5.1"),
  });
  const found = await report({ directory: "infra", deployed });
  assert.deepEqual(
    [found.verdict, found.blame, found.command],
    ["block", "uv.lock", "(cd infra && uv add pulumi-kubernetes==4.5.1)"],
  );
});
