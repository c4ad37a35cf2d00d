// The real CLI against a stand-in for Pulumi Cloud. The tests share one published pack and one deployed stack.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { after, before, beforeEach, test } = require("node:test");
const { version } = require("../../package.json");
const { TOKEN, lab, must, notices, run, shopProgram, violated, violations } = require("../rig");
const { ACCESS_TOKEN, ORGANISATION, startCloud } = require("../rig/cloud");
const { NPM_ENV, copyCheckout } = require("../rig/package");
const { recipe } = require("./support/recipes");

const PACK = [`${ORGANISATION}/holdfast`, version];
const EXAMPLES = path.join(lab.pack, "examples/settings");
const DOWNGRADE = shopProgram({ version: "4.18.0" });

let cloud, home, shop;

const configFile = (config) =>
  typeof config === "string" ? path.join(EXAMPLES, config) : shop.write("policy-config.json", config);
const enable = (config) => must(shop.pulumi(["policy", "enable", ...PACK, "--config", configFile(config)]));
const validate = (config) => shop.pulumi(["policy", "validate-config", ...PACK, "--config", configFile(config)]);

/** No `--policy-pack`: the engine runs what the stand-in tells it to. */
async function preview(program, options) {
  shop.declare(program);
  const result = await shop.pulumi(["preview"], options);
  for (const secret of [TOKEN, ACCESS_TOKEN])
    assert.ok(!(result.output + JSON.stringify(cloud.events)).includes(secret), "a secret got out");
  return result;
}

before(async () => {
  await lab.open();
  cloud = await startCloud();
  // A home of its own, since logging in would change the backend of the other tests.
  home = lab.folder("home");
  fs.symlinkSync(path.join(process.env.PULUMI_HOME, "plugins"), path.join(home, "plugins"));
  const envVars = { ...NPM_ENV, PULUMI_HOME: home, PULUMI_BACKEND_URL: undefined, PULUMI_CONFIG_PASSPHRASE: undefined };
  shop = await lab.project({
    program: shopProgram(),
    projectName: "shop",
    stackName: "prod",
    init: false,
    envVars,
  });

  await must(shop.pulumi(["login", cloud.url], { env: { PULUMI_ACCESS_TOKEN: ACCESS_TOKEN } }));
  await must(shop.pulumi(["stack", "init", `${ORGANISATION}/prod`]));
  await must(shop.pulumi(["up", "--yes", "--skip-preview"]));
  const checkout = copyCheckout({ dependencies: true });
  fs.cpSync(path.join(lab.pack, "dist"), path.join(checkout, "dist"), { recursive: true });
  const env = { ...shop.envVars, ORG: ORGANISATION, VERSION: version, GROUP: "pilot" };
  await must(run("sh", ["-ec", recipe("Roll it out")[0]], { cwd: checkout, env }));
});
beforeEach(() => Object.assign(cloud, { exceptions: {}, listsExceptions: true, exportFaults: [], packExports: 0 }));
after(() => cloud?.close());

test("the manual's commands enable the pack for one policy group, where it blocks nothing yet", () => {
  const { group, config } = cloud.enabled.get("holdfast");
  assert.deepEqual([group, config.all], ["pilot", { enforcementLevel: "advisory" }]);
});

test("publishing sends what Cloud shows of each policy", () => {
  const shown = (policies) =>
    Object.fromEntries(
      policies.map(({ name, displayName, description, enforcementLevel, severity, remediationSteps, url }) => [
        name,
        { displayName, description, enforcementLevel, severity, remediationSteps, url },
      ]),
    );
  const published = shown(cloud.packs.get(`holdfast@${version}`).policies);
  assert.deepEqual(published, shown(require("../../dist/src").policies));
  for (const [name, fields] of Object.entries(published)) assert.ok(Object.values(fields).every(Boolean), name);
});

test("the enforced pack is installed without its development dependencies, and passes a harmless change", async () => {
  await enable({});
  const result = await preview(shopProgram({ image: "web:2", kubeconfig: { token: `${TOKEN}-2` } }));
  assert.equal(result.verdict, "pass", result.output);
  assert.ok(violations(result).includes(`holdfast@v${version}`), result.output);
  assert.equal(cloud.packExports, 1);
  const installed = path.join(home, "policies", ORGANISATION, `pulumi-analyzer-holdfast-v${version}`);
  assert.deepEqual(fs.readdirSync(path.join(installed, "node_modules/@pulumi")).sort(), ["policy", "pulumi"]);
});

test("a change inside a kubeconfig that Cloud encrypts is blocked, and Cloud is told of the violation", async () => {
  assert.ok(!JSON.stringify([...cloud.stacks.values()]).includes(TOKEN), "the kubeconfig is stored in plain text");
  await enable({});
  const result = await preview(shopProgram({ kubeconfig: { host: "localhost" } }));
  assert.deepEqual(violated(result), ["no-provider-replacement"], result.output);
  const [reported] = cloud.events
    .map((event) => event.policyEvent)
    .filter((event) => event?.enforcementLevel === "mandatory");
  assert.match(reported.message, /server[^]*uploads/);
  assert.ok(reported.severity);
  assert.deepEqual(cloud.unknownRoutes, []);
});

test("a stack that is left alone is not exported", async () => {
  await enable({ "pack-settings": { ignoreStacks: ["shop/prod"] } });
  await must(preview(DOWNGRADE));
  assert.equal(cloud.packExports, 0);
});

test("the CLI hands the pack the address and token of a stored login", async () => {
  const seen = path.join(shop.workDir, "seen.json");
  const probe = shop.write(
    "probe.js",
    `if (/run-policy-pack/.test(process.argv[1]))
    require("fs").writeFileSync(${JSON.stringify(seen)}, JSON.stringify([process.env.PULUMI_API, process.env.PULUMI_ACCESS_TOKEN]));`,
  );
  await enable({});
  await must(preview(shopProgram(), { env: { NODE_OPTIONS: `--require ${JSON.stringify(probe)}` } }));
  assert.deepEqual(JSON.parse(fs.readFileSync(seen, "utf8")), [cloud.url, ACCESS_TOKEN]);
});

// The CLI itself tries a 429 or a 500 four times, over seven seconds.
const FAULTS = [
  { situation: "the token has expired", fault: 401, says: [/log ?in/i, /renew PULUMI_ACCESS_TOKEN/], exports: 1 },
  { situation: "the export is forbidden", fault: 403, says: [/access is denied/, /right to export/], exports: 1 },
  { situation: "the export is rate-limited", fault: 429, says: [/rate limit is exceeded/] },
  { situation: "the export fails with a 500", fault: 500, says: [/an error of its own/] },
  {
    situation: "the export is never answered",
    fault: "silence",
    says: [/did not finish in 3 s/],
    exports: 1,
    timeout: 3,
  },
];

for (const { situation, fault, says, exports, timeout = 12 } of FAULTS) {
  test(`${situation}: one violation gives the cause`, async () => {
    await enable({ "pack-settings": { exportTimeoutSeconds: timeout } });
    cloud.exportFaults = [fault];
    const result = await preview(DOWNGRADE);
    assert.deepEqual(violated(result), ["deployed-state-readable"], result.output);
    for (const words of says) assert.match(violations(result), words);
    if (exports) assert.equal(cloud.packExports, exports);
  });
}

test("a rate limit that passes within seconds does not block", async () => {
  await enable({});
  cloud.exportFaults = [429, undefined];
  const result = await preview(DOWNGRADE);
  assert.deepEqual(violated(result), ["no-provider-downgrade"], result.output);
});

test("every example configuration is valid", async () => {
  const names = fs.readdirSync(EXAMPLES);
  assert.deepEqual(
    names,
    ["advisory.json", "central-waivers.json", "mandatory.json", "pinned.json"],
    "each example needs a test below",
  );
  for (const name of names) await must(validate(name));
});

test("validate-config refuses a wrong value, and the pack a misspelt key that validate-config lets by", async () => {
  assert.match((await validate({ "pack-settings": { may: "sometimes" } })).stderr, /configuration is invalid/);
  const misspelt = { "pack-settings": { ignoreStack: ["review-*"] } };
  await must(validate(misspelt));
  await enable(misspelt);
  const result = await preview(shopProgram());
  assert.deepEqual(violated(result), ["pack-settings"], result.output);
  assert.match(violations(result), /ignoreStack\b/);
});

test("advisory.json reports a downgrade and lets it through", async () => {
  await enable("advisory.json");
  const result = await must(preview(DOWNGRADE));
  assert.ok(violated(result, "advisory").includes("no-provider-downgrade"), result.output);
});

test("pinned.json blocks a version outside the range, and nothing else", async () => {
  await enable("pinned.json");
  const result = await preview(DOWNGRADE);
  assert.deepEqual(violated(result), ["provider-version-in-range"], result.output);
});

test("mandatory.json stops a removal in an update that skips the preview, and lets a harmless one through", async () => {
  await enable("mandatory.json");
  const live = shop.liveObjects();
  shop.declare(shopProgram({ without: ["uploads"] }));
  const result = await shop.pulumi(["up", "--yes", "--skip-preview"]);
  assert.equal(result.verdict, "block", result.output);
  assert.match(violations(result), /uploads/);
  assert.deepEqual(shop.lostSince(live), []);

  shop.declare(shopProgram({ image: "web:2" }));
  await must(shop.pulumi(["up", "--yes", "--skip-preview"]));
});

test("central-waivers.json lets through the downgrade and the removal that it names", async () => {
  const example = JSON.parse(fs.readFileSync(configFile("central-waivers.json"), "utf8"));
  const { waivers } = example["pack-settings"];
  for (const waiver of waivers) waiver.expires = new Date(Date.now() + 86_400_000).toISOString().slice(0, 10);
  await enable(example);
  const result = await must(preview(shopProgram({ version: "4.18.0", without: ["uploads"] })));
  for (const { reason } of waivers) assert.ok(notices(result).includes(reason), result.output);
});

test("Cloud does not list its exceptions, and one for the Stack covers no removal", async () => {
  await enable({});
  const match = [{ policies: ["no-guarded-removal"], targets: [shop.urn("pulumi:pulumi:Stack", "shop-prod")] }];
  Object.assign(cloud, { exceptions: { "EXC-1": { reason: "for another claim", match } }, listsExceptions: false });
  const result = await preview(shopProgram({ without: ["uploads"] }));
  assert.deepEqual(violated(result), ["pack-settings"], result.output);
  assert.match(violations(result), /cannot list the stack's policy exceptions/);
});

test("an exception for the Stack covers no removal", async () => {
  await enable({});
  const match = [{ policies: ["no-guarded-removal"], targets: [shop.urn("pulumi:pulumi:Stack", "shop-prod")] }];
  cloud.exceptions = { "EXC-1": { reason: "for another claim", match } };
  const result = await preview(shopProgram({ without: ["uploads"] }));
  assert.deepEqual(violated(result), ["pack-settings"], result.output);
  assert.match(violations(result), /"EXC-1" does not cover that/);
});

// With --run-program, a refresh and a destroy load enforced packs.
test("a refresh that would replace the provider is blocked, and says where to see why", async () => {
  await enable({});
  shop.declare(shopProgram({ kubeconfig: { host: "localhost" } }));
  const result = await shop.pulumi(["refresh", "--run-program", "--preview-only"]);
  assert.notEqual(result.code, 0);
  assert.match(notices(result), /no-provider-replacement blocks.*pulumi preview/);
});

// Last, since it ends the stack.
test("a refresh passes, and a destroy is blocked until it is waived", async () => {
  await enable({});
  shop.declare(shopProgram());
  const live = shop.liveObjects();
  await must(shop.pulumi(["refresh", "--run-program", "--yes", "--skip-preview"]));
  const destroy = (...flags) => shop.pulumi(["destroy", "--run-program", "--yes", ...flags]);
  assert.deepEqual(violated(await destroy()), ["no-guarded-removal"]);
  const blocked = await destroy("--skip-preview");
  assert.deepEqual([violated(blocked), shop.lostSince(live)], [["no-guarded-removal"], []], blocked.output);

  for (const [, key] of violations(blocked).matchAll(/pulumi config set (\S+)/g))
    await must(shop.pulumi(["config", "set", key, "2099-01-01 the shop has closed"]));
  await must(destroy("--skip-preview"));
  assert.equal(shop.liveObjects().size, 0);
});
