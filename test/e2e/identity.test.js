// Which cluster, whose object and which checkout: two real API servers, two stacks and a real repository.
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { deployed, expect } = require("./support/guarded");
const { follows } = require("./support/safe-ways");
const { lab, must, notices, run, shopProgram, violations } = require("../rig");
const { kit } = require("../rig/kit");
const { twoContexts } = require("../rig/second-cluster");

const CLUSTER = "no-wrong-cluster";
const REMOVAL = "no-guarded-removal";
const TAKEOVER = "one-resource-per-object";
const UP = ["up", "--yes", "--skip-preview"];
const GUARDED = ["--policy-pack", lab.pack];

/** The shop of the rig, under the default provider. */
function shop(tag, options) {
  const { resources } = shopProgram(options)({ tag });
  delete resources.cluster;
  for (const resource of Object.values(resources)) resource.options = { version: "4.25.0" };
  return { resources };
}

/** Grants the waiver that the wrapper has printed. */
function grant(it, output) {
  const [, key, date] = /pulumi config set .*(holdfast:\S+) "(\S+)/.exec(output);
  return must(it.pulumi(["config", "set", key, `${date} the cluster was rebuilt`]));
}

test("kubectl is left on production while the staging stack is deployed, audited and destroyed", async () => {
  await lab.open();
  const file = path.join(lab.folder(), "config");
  const useContext = async (name) => fs.writeFileSync(file, await twoContexts(name));
  const prod = await lab.project({ program: ({ tag }) => shop(tag) });
  const staging = await lab.project({ program: shop(prod.tag), envVars: { KUBECONFIG: file } });
  await useContext("staging");
  await Promise.all([prod, staging].map((it) => must(it.pulumi(UP))));
  const before = prod.liveObjects();

  await useContext("prod");
  staging.declare(shop(prod.tag, { image: "web:2" }));
  // The two stacks' field managers conflict over the image, which fails the update's own preview.
  const report = violations(expect(await staging.pulumi([...UP, ...GUARDED]), CLUSTER, "preview-before-update"));
  assert.ok(report.includes(`the context "prod", at https://127.0.0.1:${lab.port}`), report);
  assert.match(report, follows("switchContext"));
  assert.match(report, follows("refreshRebuilt"));

  const destroy = await staging.wrapped(["destroy", "--yes"]);
  assert.notEqual(destroy.code, 0);
  assert.match(destroy.output, /not the cluster that the stack was deployed to/);
  const cli = path.join(lab.pack, "dist/src/cli/main.js");
  const audit = await must(run(process.execPath, [cli, "audit", staging.workDir], { env: staging.envVars }));
  assert.match(audit.stdout, /^.*leads to another cluster.*\n\nWrong cluster\n.*the context "prod"/);

  const previewIn = async (context) => {
    await must(staging.pulumi(["config", "set", "kubernetes:context", context]));
    return staging.pulumi(["preview", ...GUARDED]);
  };
  staging.declare(shop(prod.tag, { resources: { flags: { type: "kubernetes:core/v1:ConfigMap" } } }));
  assert.match(violations(expect(await previewIn("prod"), CLUSTER)), follows("correctContext"));
  assert.doesNotMatch(expect(await previewIn("staging")).output, /\[advisory\]|Holdfast:/);

  // To the state, a cluster with the same names and new UIDs is also what a restored one looks like.
  await must(staging.pulumi(["config", "rm", "kubernetes:context"]));
  const exported = async () =>
    JSON.parse((await must(staging.pulumi(["stack", "export"]))).stdout).deployment.resources;
  const state = await exported();
  const refreshing = await staging.pulumi([...UP, "--refresh", ...GUARDED]);
  assert.notEqual(refreshing.code, 0);
  assert.match(refreshing.output, /stopped this update before its refresh[^]*not the cluster that the stack/);
  const REFRESH = ["refresh", "--yes", "--skip-preview"];
  const refused = await staging.wrapped(REFRESH);
  assert.equal(refused.code, 1);
  assert.match(refused.output, follows("refreshRebuilt"));
  assert.deepEqual(await exported(), state);

  await grant(staging, refused.output);
  await must(staging.wrapped(REFRESH));
  expect(await staging.pulumi(["preview", ...GUARDED]));
  assert.deepEqual(prod.lostSince(before), []);
});

test("a refresh finds none of the stack's objects, as on another cluster or a rebuilt one", async () => {
  await lab.open();
  const file = path.join(lab.folder(), "config");
  const it = await lab.project({ program: ({ tag }) => shop(tag), envVars: { KUBECONFIG: file } });
  fs.writeFileSync(file, await twoContexts("staging"));
  await must(it.pulumi(UP));

  fs.writeFileSync(file, await twoContexts("prod"));
  const destroy = await it.wrapped(["destroy", "--yes", "--refresh"]);
  assert.equal(destroy.code, 1, destroy.output);
  assert.match(destroy.output, /not the cluster that the stack was deployed to[^]*is missing/);

  await grant(it, destroy.output);
  const rebuilt = expect(await it.pulumi([...UP, "--refresh", ...GUARDED]));
  assert.match(rebuilt.output, /3 created/);
});

test("a service is copied to a second stack, and then removed from the first", async () => {
  const secret = (k, opts, more) =>
    new k.k8s.core.v1.Secret("login", { metadata: k.meta("login", k.tag, more), stringData: { word: "a" } }, opts);
  const worker = (k, name, opts) => k.deployment(k.tag, opts, { logical: name, name });
  const original =
    ({ removes, retainOnDelete, release = "store", image = "store:1" } = {}) =>
    (k) => {
      const opts = { dependsOn: [k.namespace()] };
      worker(k, "web", opts);
      const inputs = { chart: k.chart, name: release, namespace: k.tag, skipAwait: true };
      new k.k8s.helm.v3.Release("store", { ...inputs, values: { image, name: release } }, opts);
      if (removes) return;
      worker(k, "patched", opts);
      worker(k, "worker", { ...opts, retainOnDelete });
      secret(k, { ...opts, retainOnDelete });
    };
  const first = await deployed(original());
  const flags = { metadata: { name: "flags", namespace: first.tag }, data: { on: "yes" } };
  const marks = { "meta.helm.sh/release-name": "gone" };
  lab.apply({ apiVersion: "v1", kind: "ConfigMap", ...flags, metadata: { ...flags.metadata, annotations: marks } });
  const copy = () => {
    const k = kit(first.tag, lab.port);
    worker(k, "worker");
    secret(k, {}, { annotations: { "pulumi.com/patchFieldManager": "team-b" } });
    new k.k8s.apps.v1.DeploymentPatch("more", { metadata: k.meta("patched", k.tag, { labels: { team: "b" } }) });
    new k.k8s.core.v1.ConfigMap("flags", flags, { import: `${k.tag}/flags` });
    k.release(k.tag, {}, { image: "store:other" });
  };
  const second = await deployed(() => {});
  const taken = violations(expect(await second.preview(copy), TAKEOVER, TAKEOVER));
  assert.match(taken, /take over Secret \w+\/login, which is managed by another Pulumi stack/);
  assert.match(taken, /take over Deployment \w+\/worker/);

  // With its record gone, Helm lets the second stack install a release of the same name.
  lab.kubectl("delete", "secret", "--namespace", first.tag, "--selector=owner=helm");
  expect(await second.up(copy, { policyPacks: [] }));
  const report = violations(expect(await first.up(original({ removes: true, image: "store:2" })), REMOVAL, TAKEOVER));
  assert.match(report, /This deletes Secret \w+\/login and Deployment \w+\/worker, which another Pulumi stack/);
  assert.doesNotMatch(report, /patched/);
  assert.match(report, follows("leaveToOthers"));
  assert.match(report, follows("forgetRelease"));

  await must(first.pulumi(["state", "delete", "--yes", first.urn("kubernetes:helm.sh/v3:Release", "store")]));
  expect(await first.up(original({ retainOnDelete: true, release: "own" })));
  // Its own Release is upgraded too, which Helm's record must allow.
  expect(await first.up(original({ removes: true, release: "own", image: "store:2" })));
  assert.deepEqual(first.lost(), ["Deployment/patched"]);
  assert.match(lab.kubectl("get", "secret", "login", "--namespace", first.tag), /login/);
});

test("a branch that was cut before the last deployment is deployed", async () => {
  const key = { type: "kubernetes:core/v1:Secret", properties: { metadata: { namespace: "${shop.metadata.name}" } } };
  const it = await lab.project();
  const identity = ["-c", "user.name=Ada", "-c", "user.email=ada@example.com", "-c", "commit.gpgSign=false"];
  const git = (...args) => execFileSync("git", [...identity, ...args], { cwd: it.workDir, stdio: "pipe" });
  const commit = (options) => {
    it.declare(shop(it.tag, options));
    git("add", "Pulumi.yaml");
    git("commit", "--message=change");
  };
  git("init", "--initial-branch=main");
  commit({ without: ["uploads"] });
  git("branch", "older");
  commit({ resources: { key } });
  await must(it.pulumi(UP));
  const before = it.liveObjects();

  git("checkout", "older");
  const blocked = expect(await it.pulumi([...UP, ...GUARDED]), REMOVAL);
  assert.match(violations(blocked), /does not contain commit \w{7} \(branch "main", by "Ada"\)/);
  assert.match(violations(blocked), /PersistentVolumeClaim \w+\/uploads.*\n.*Secret \w+\/key/);
  // The blocked update is in the history too, and must not pass for the last deployment.
  assert.match(violations(expect(await it.pulumi(["preview", ...GUARDED]), REMOVAL)), /does not contain commit/);
  assert.deepEqual(it.lostSince(before), []);

  git("checkout", "-b", "merged");
  git("merge", follows("mergeDeployed").exec(violations(blocked))[1]);
  commit();
  assert.doesNotMatch(notices(expect(await it.pulumi(["preview", ...GUARDED]))), /Holdfast/);

  git("checkout", "older");
  await it.grantWaivers(blocked.output);
  expect(await it.pulumi(["up", "--yes", ...GUARDED]));
  assert.deepEqual(it.lostSince(before), ["PersistentVolumeClaim/uploads"]);
});
