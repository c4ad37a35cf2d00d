// Follows docs/upgrading.md from top to bottom on one stack, with the very commands that it prints.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { before, test } = require("node:test");
const { lab, must, run, shopProgram, violated } = require("../rig");

const guide = fs.readFileSync(path.join(lab.pack, "docs/upgrading.md"), "utf8");
const blocks = (language) =>
  [...guide.matchAll(new RegExp(`\`\`\`${language}\\n([^]*?)\`\`\``, "g"))].map((match) => match[1].trim());
const commands = blocks("sh").flatMap((block) => block.split("\n").map((line) => line.trim()));
const unused = new Set(commands);
const MOVED = { version: "4.25.0", kubeconfig: { host: "localhost" } };

let it, objects;

/** Runs the guide's command that matches, and answers its prompt with yes. */
function follow(pattern, ...more) {
  const command = commands.find((candidate) => pattern.test(candidate));
  unused.delete(command);
  const script = `set -o pipefail; holdfast() { node "$PACK/dist/src/cli/main.js" "$@"; }; ${command} "$@"`;
  const env = {
    ...it.envVars,
    PACK: lab.pack,
    PROVIDER_URN: it.urn("pulumi:providers:kubernetes", "cluster"),
    PULUMI_SKIP_CONFIRMATIONS: "true",
  };
  return run("bash", ["-c", script, "bash", ...more], { cwd: it.workDir, env });
}

before(async () => {
  it = await lab.project({ program: shopProgram({ version: "4.18.0" }) });
  await must(it.pulumi(["up", "--yes", "--skip-preview"]));
  objects = it.liveObjects();
});

test("the doctor's pin is the guide's, and blocks a machine that is ahead", async () => {
  const { stdout } = await must(follow(/^holdfast doctor/, "--format=json"));
  assert.deepEqual(JSON.parse(stdout).pin, JSON.parse(blocks("json")[0]));
  it.write("holdfast.json", blocks("json")[0]);
  it.declare(shopProgram({ version: "4.25.0" }));
  assert.deepEqual(violated(await follow(/^pulumi preview --policy-pack/)), ["provider-version-in-range"]);
});

test("the version and the range are raised together", async () => {
  it.write("holdfast.json", blocks("json")[0].replace("4.18.0", "4.25.0"));
  await must(follow(/holdfast check/));
  const { output } = await must(follow(/^pulumi up --policy-pack/));
  assert.match(output, /cluster updated.*~version/);
  assert.match(output, /1 updated\s+4 unchanged/);
  assert.deepEqual(it.lostSince(objects), []);
});

test("a machine has not installed again since the upgrade", async () => {
  it.declare(shopProgram({ version: "4.18.0" }));
  assert.deepEqual(violated(await follow(/^pulumi preview --policy-pack/)).sort(), [
    "no-provider-downgrade",
    "provider-version-in-range",
  ]);
});

test("a refresh does not prevent a provider's replacement, and the pack blocks the targeted update", async () => {
  it.declare(shopProgram(MOVED));
  await must(follow(/^pulumi refresh/, "--skip-preview"));
  assert.deepEqual(violated(await follow(/--target/, "--policy-pack", lab.pack)), ["no-provider-replacement"]);
});

test("the targeted update fails, and the full one after it loses nothing", async () => {
  const targeted = await follow(/--target/, "--skip-preview");
  assert.notEqual(targeted.code, 0);
  assert.match(targeted.output, /has not been registered yet/);
  assert.match((await must(follow(/^pulumi up$/, "--skip-preview"))).output, /5 unchanged/);
  assert.deepEqual(it.lostSince(objects), []);
});

test("an unguarded replacement deletes everything unseen, and a refresh lets an update make it again", async () => {
  it.declare(shopProgram({ version: "4.25.0" }));
  await must(follow(/^pulumi up$/, "--skip-preview"));
  assert.deepEqual(it.lostSince(objects), [...objects.values()].sort());
  await must(it.pulumi(["preview", "--expect-no-changes"]));
  lab.kubectl("wait", "--for=delete", `namespace/${it.tag}`, "--timeout=100s");
  await must(follow(/^pulumi refresh/, "--skip-preview"));
  await must(follow(/^pulumi up$/, "--skip-preview"));
  assert.deepEqual([...it.liveObjects().values()].sort(), [...objects.values()].sort());
});

test("every command in the guide has been run", () => assert.deepEqual([...unused], []));
