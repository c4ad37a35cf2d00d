const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { before, test } = require("node:test");
const { TOKEN, lab, must, run, shopProgram } = require("../rig");

let it;

const holdfast = (args, options) =>
  run(process.execPath, [path.join(lab.pack, "dist/src/cli/main.js"), "doctor", ...args], {
    cwd: it.workDir,
    env: it.envVars,
    ...options,
  });

async function doctor(...args) {
  const { code, stdout } = await holdfast([...args, "--format", "json"]);
  return { code, ...JSON.parse(stdout) };
}

/** Every file of the project, its backend and its selected stack, with the time of its last change. */
const snapshot = () =>
  [it.workDir, path.join(process.env.PULUMI_HOME, "workspaces")]
    .flatMap((folder) => fs.readdirSync(folder, { recursive: true }).map((name) => path.join(folder, name)))
    .filter((file) => file.startsWith(it.workDir) || path.basename(file).startsWith(`${it.projectName}-`))
    .map((file) => `${file} ${fs.lstatSync(file).mtimeMs}`);

/** A second program for the deployed stack, in a folder whose name needs quoting. */
function program(runtime, files) {
  const name = `${runtime.name}'s $(program)`;
  for (const [file, content] of Object.entries({ "Pulumi.yaml": { name: it.projectName, runtime }, ...files }))
    it.write(path.join(name, file), content);
  return path.join(it.workDir, name);
}

before(async () => {
  it = await lab.project({ projectName: "doctor", program: shopProgram({ version: "4.5.1" }) });
  await must(it.pulumi(["up", "--yes", "--skip-preview"]));
});

test("a YAML program is unchanged, and the doctor has no passphrase", async () => {
  const { code, stdout } = await holdfast([], { env: { ...it.envVars, PULUMI_CONFIG_PASSPHRASE: undefined } });
  assert.equal(code, 0);
  assert.match(
    stdout,
    /deployed +4\.5\.1 +provider "cluster", 3 resources\n[^]*requested +4\.5\.1[^]*plugins +3\.30\.2, 4\.4\.0/,
  );
  assert.ok(!stdout.includes(TOKEN) && !stdout.includes("\x1b"));
});

test("a YAML program names an older version, and another stack is selected", async () => {
  it.declare(shopProgram({ version: "3.30.2" }));
  await must(it.pulumi(["stack", "init", "empty"]));
  const untouched = snapshot();
  const [named, selected] = [await doctor("--stack", it.stackName), await doctor()];
  assert.deepEqual(
    [named.code, named.findings[0].message],
    [1, "The next preview would downgrade kubernetes from 4.5.1 to 3.30.2."],
  );
  assert.deepEqual([selected.code, selected.stack.read, selected.pin], [0, true, null]);
  assert.deepEqual(snapshot(), untouched);
});

test("the stack does not exist, or none is selected", async () => {
  const missing = await doctor("--stack", "missing");
  assert.deepEqual([missing.code, missing.providers[0].declared[0].version], [2, "3.30.2"]);
  await must(it.pulumi(["stack", "unselect"]));
  const unselected = await doctor();
  assert.deepEqual([unselected.code, unselected.stack.reason], [0, "no stack is selected"]);
});

test("a real virtualenv is stale, and the printed command fixes it", async () => {
  const folder = program(
    { name: "python", options: { virtualenv: "venv" } },
    { "requirements.txt": "pulumi-kubernetes==4.5.1\n" },
  );
  const wheels = lab.folder("wheels");
  for (const version of ["3.30.2", "4.5.1"]) {
    const info = `pulumi_kubernetes-${version}.dist-info`;
    const contents = {
      METADATA: `Metadata-Version: 2.1\nName: pulumi-kubernetes\nVersion: ${version}\n`,
      WHEEL: "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n",
      RECORD: "",
    };
    fs.mkdirSync(path.join(wheels, info));
    for (const [name, text] of Object.entries(contents)) fs.writeFileSync(path.join(wheels, info, name), text);
    await must(
      run("python3", ["-m", "zipfile", "-c", `pulumi_kubernetes-${version}-py3-none-any.whl`, info], { cwd: wheels }),
    );
  }
  const env = {
    PIP_NO_INDEX: "1",
    PIP_FIND_LINKS: wheels,
    PIP_DISABLE_PIP_VERSION_CHECK: "1",
    PIP_CONFIG_FILE: "/dev/null",
  };
  await must(run("python3", ["-m", "venv", "venv"], { cwd: folder }));
  await must(run("venv/bin/python", ["-m", "pip", "install", "pulumi-kubernetes==3.30.2"], { cwd: folder, env }));

  const stale = await doctor(folder, "--stack", it.stackName);
  assert.deepEqual([stale.code, path.basename(stale.findings[0].path)], [1, "pulumi_kubernetes-3.30.2.dist-info"]);
  await must(run("sh", ["-c", stale.findings[0].command], { cwd: it.workDir, env }));
  const fixed = await doctor(folder, "--stack", it.stackName);
  assert.deepEqual([fixed.code, fixed.findings], [0, []]);

  it.write(path.relative(it.workDir, path.join(folder, "Pulumi.yaml")), { name: it.projectName, runtime: "python" });
  const onPath = await holdfast([folder], {
    env: { ...it.envVars, VIRTUAL_ENV: undefined, PATH: `${folder}/venv/bin:${process.env.PATH}` },
  });
  assert.match(onPath.stdout, /with the python3 that PATH gives[^]*installed +4\.5\.1/);
});

test("npm nests a second @pulumi/pulumi under a library", async () => {
  const env = {
    npm_config_offline: "true",
    npm_config_cache: lab.folder("cache"),
    npm_config_audit: "false",
    npm_config_update_notifier: "false",
  };
  const tarball = async (name, version, more) => {
    const source = lab.folder("package");
    fs.mkdirSync(path.join(source, "package"));
    fs.writeFileSync(path.join(source, "package/package.json"), JSON.stringify({ name, version, ...more }));
    await must(run("tar", ["-czf", "package.tgz", "package"], { cwd: source }));
    return { [name]: `file:${source}/package.tgz` };
  };
  const dependencies = {
    ...(await tarball("@pulumi/pulumi", "3.200.0")),
    ...(await tarball("@pulumi/kubernetes", "4.5.1", { pulumi: { resource: true } })),
    ...(await tarball("charts", "2.0.0", { dependencies: await tarball("@pulumi/pulumi", "3.100.0") })),
    ...(await tarball("pulumi-holdfast", "0.1.0", { dependencies: await tarball("@pulumi/pulumi", "3.248.0") })),
  };
  const folder = program({ name: "nodejs" }, { "package.json": { dependencies } });
  await must(run("npm", ["install", "--ignore-scripts"], { cwd: folder, env }));

  const { code, findings } = await doctor(folder, "--stack", it.stackName);
  assert.deepEqual([code, findings.length, findings[0].details], [0, 1, ["It was brought by charts 2.0.0."]]);
  assert.equal(findings[0].path, path.join(folder, "node_modules/charts/node_modules/@pulumi/pulumi"));
  assert.match(
    (await must(run("sh", ["-c", findings[0].command], { cwd: it.workDir, env }))).stdout,
    /from charts@2\.0\.0/,
  );
});
