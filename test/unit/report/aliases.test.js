const assert = require("node:assert/strict");
const { test } = require("node:test");
const { deploy, propose } = require("../../../dist/src/testing/literals");
const { blocking, cases, change, granted, judge } = require("../support/cases");
const { claim, component, deployment, provider, release, shop, statefulSet } = require("../support/literals");
const { STACK, judgeModel } = require("../support/run");

const ONE = "one-resource-per-object";
const site = provider({ clusterIdentifier: "prod" });
const intoApp = change((next) => [site, component("app"), ...shop(next ? { parent: "app" } : {})]);
const chart = (version) => component("store", { type: `kubernetes:helm.sh/${version}:Chart` });
const children = (nameOf) =>
  [deployment(), claim()].map((each) => ({ ...each, name: nameOf(each.name), parent: "store" }));
const v4 = [site, chart("v4"), ...children((name) => `store:shop/${name}`)];

cases({
  "a Namespace and its contents move into a component": {
    ...intoApp,
    blocks: ONE,
    loses: ["Namespace shop", "PersistentVolumeClaim uploads", "Deployment web"],
    says: /options of "shop", "uploads" and "web": aliases: \[\{ parent: pulumi.rootStackResource \}\]$/m,
  },
  "they move out of it": {
    deployed: intoApp.proposed,
    proposed: intoApp.deployed,
    blocks: ONE,
    says: /parent: "urn:pulumi:" \+ pulumi.getStack\(\) \+ "::project::acme:index:App::app"/,
  },
  "they move into it and take its name": {
    ...change((next) => [
      site,
      component("app"),
      ...[deployment(), claim()].map((each) => (next ? { ...each, name: `app-${each.name}`, parent: "app" } : each)),
    ]),
    blocks: ONE,
    says: /"app-web": aliases: \[\{ name: "web", parent[^]*"app-uploads": aliases: \[\{ name: "uploads", parent/,
  },
  "a v3 Chart whose templates name no namespace moves to v4": {
    deployed: [site, chart("v3"), ...children((name) => name)],
    proposed: v4,
    blocks: ONE,
    says: /aliases: \[\{ name: child.name.split\("\/"\).pop\(\), type: [^{]*\}\]/,
  },
  "a Chart becomes a Release": {
    deployed: v4,
    proposed: [site, release()],
    blocks: "no-guarded-removal",
    says: /moves to Release "store"[^]*transforms[^]*kubectl annotate .*release-name=store .*release-namespace=shop/,
  },
  "a Chart's claim is removed": {
    deployed: v4,
    proposed: v4.slice(0, -1),
    blocks: "no-guarded-removal",
    says: /options of "store": transforms: .*retainOnDelete: true/,
  },
  "a StatefulSet is removed": {
    deployed: [site, statefulSet({ replicas: 2, volumeClaimTemplates: [{ metadata: { name: "data" } }] })],
    proposed: [site],
    blocks: "no-guarded-removal",
    says: /shop\/data-db-0 and PersistentVolumeClaim shop\/data-db-1 stay behind/,
  },
});

test("a move's waiver holds at each step of its update, and not for a claim that joins the move", () => {
  const stackConfig = granted(blocking(judge(intoApp)));
  assert.deepEqual(blocking(judge({ ...intoApp, stackConfig, preview: false })), []);
  const ledger = (more) => claim({ metadata: { name: "ledger", namespace: "books" } }, { name: "ledger", ...more });
  const wider = {
    deployed: [...intoApp.deployed, ledger()],
    proposed: [...intoApp.proposed, ledger({ parent: "app" })],
  };
  assert.match(blocking(judge({ ...wider, stackConfig }))[0].message, /new since it was granted: \w+ books\/ledger/);
});

test("two removals share their advice, which prints once", () => {
  const { findings } = judge({ deployed: [site, claim(), statefulSet()], proposed: [site] });
  const text = findings.map(({ message }) => message).join("\n");
  assert.equal(text.match(/set retainOnDelete/g).length, 1);
  assert.match(findings[1].message, /^The advice is the same as for "uploads"\.$/m);
  assert.deepEqual(findings[1].advice, findings[0].advice);
});

function messageIn(language, { deployed: before, proposed: after }, more) {
  const deployed = deploy(before, STACK);
  const proposed = propose(after, deployed, STACK).map((each) => each.proposed);
  return judgeModel({ deployed, proposed, program: { language: () => language }, ...more }).findings[0].message;
}

for (const [language, alias, install] of [
  ["nodejs", "aliases: [{ parent: pulumi.rootStackResource }]", "npm install"],
  ["python", "aliases=[pulumi.Alias(parent=pulumi.ROOT_STACK_RESOURCE)]", "pip install"],
  ["go", "pulumi.Aliases([]pulumi.Alias{{NoParent: pulumi.Bool(true)}})", "go get"],
  ["dotnet", "Aliases = { new Alias { NoParent = true } }", "dotnet add"],
  ["java", 'Alias.withUrn("urn:pulumi:" + ctx.stackName() + "::shop::kubernetes:core/v1:Namespace::shop")', "pom.xml"],
  ["yaml", "aliases: [{ noParent: true }]", "version: 4.25.0"],
]) {
  test(`the project is in ${language}`, () => {
    assert.ok(messageIn(language, intoApp).includes(alias), messageIn(language, intoApp));
    const downgrade = change((next) => [provider({ clusterIdentifier: "prod" }, next ? { version: "4.18.0" } : {})]);
    const commands = messageIn(language, downgrade).match(/^ {2}.*/gm);
    assert.deepEqual(
      commands.map((line) => line.includes(install)),
      [true],
    );
  });
}

test("in YAML, a former parent's name holds what would be an expression", () => {
  const outOfIt = change((next) => [site, component("${app}"), ...shop(next ? {} : { parent: "${app}" })]);
  const parentUrn = 'parentUrn: "urn:pulumi:${pulumi.stack}::shop::acme:index:App::$${app}"';
  assert.ok(messageIn("yaml", outOfIt).includes(parentUrn), messageIn("yaml", outOfIt));
});

test("a terminal's update has already run its deletes", () => {
  const message = messageIn("python", { deployed: [site, claim()], proposed: [site] }, { preview: false });
  assert.match(message, /pulumi up --plan/);
  assert.doesNotMatch(message, /guardedUp/);
});
