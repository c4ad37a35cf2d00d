const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { describe, test } = require("node:test");
const { secret, unknown } = require("pulumi-holdfast/testing");
const { blocking, change, granted, judge } = require("../support/cases");
const { claim, configMap, deployment, kubeconfig, namespace, provider, shop } = require("../support/literals");

const identified = (more) => provider({ clusterIdentifier: "prod" }, more);
const downgrade = (to = "4.18.0") => change((next) => [identified({ version: next ? to : "4.25.0" }), ...shop()]);
const renamed = (to = "store", more) => change((next) => [identified(), ...shop(more, next ? to : "shop")]);
const repointed = (value) => change((next) => [provider(next ? { kubeconfig: value } : {}), ...shop()]);
const keyOf = (scenario) => blocking(judge(scenario))[0].waiver.key;
const waiving = (waived, scenario = waived, value = undefined) =>
  judge({ ...scenario, stackConfig: granted(blocking(judge(waived)), value) });
const policies = (verdict) => blocking(verdict).map(({ policy }) => policy);
const central = (waiver, scenario = downgrade()) =>
  judge({
    ...scenario,
    stack: "acme/project/prod",
    settings: { waivers: [{ reason: "ticket 7", expires: "2027-01-01", ...waiver }] },
  });

test("a waiver lets its change through, and a notice says what and why", () => {
  const { blocked, notices } = waiving(renamed());
  assert.equal(blocked, false);
  assert.match(
    notices.join("\n"),
    /allow-replace-shop-\w{6} .*"2027-01-08 planned.*Namespace shop, PersistentVolumeClaim shop\/uploads/,
  );
});

// Users keep these keys in their stacks' configuration. A change here needs a migration.
test("keys stay as they are", () => {
  const removed = change((next) => [identified(), ...(next ? [] : [claim()])]);
  const moved = change((next) => [identified(), claim({}, { name: `${next}` })]);
  assert.deepEqual(
    [downgrade(), renamed(), repointed(kubeconfig({ server: "https://b" })), removed, moved].map(keyOf),
    [
      "allow-downgrade-kubernetes-4-25-0-to-4-18-0-af24b5",
      "allow-replace-shop-9cd0e9",
      "allow-replace-cluster-d1d35c",
      "allow-remove-uploads-a88648",
      "allow-delete-false-a5a814",
    ],
  );
});

describe("a stored waiver's key names the fields of a replacement", () => {
  const stored = (key, value, scenario) => judge({ ...scenario, stackConfig: { [`holdfast:${key}`]: value } });

  for (const [key, scenario] of [
    ["allow-replace-shop-f43c46", renamed()],
    ["allow-replace-cluster-2b5909", repointed(kubeconfig({ server: "https://b" }))],
  ]) {
    test(`${key} opens, and the finding's command carries its date and reason over`, () => {
      const [{ message, waiver }] = blocking(stored(key, "2027-03-01 move to the new cluster", scenario));
      assert.match(message, new RegExp(`The waiver ${key} in .* no longer matches`));
      assert.equal(
        waiver.command,
        `pulumi config set holdfast:${waiver.key} "2027-03-01 move to the new cluster ${waiver.covers}"`,
      );
      assert.equal(stored(waiver.key, "2027-03-01 move to the new cluster", scenario).blocked, false);
    });
  }

  test("its reason holds what a shell would run", () => {
    const [{ waiver }] = blocking(stored("allow-replace-shop-f43c46", '2027-03-01 a" $(id) `id` %PATH%', renamed()));
    assert.match(waiver.command, / "2027-03-01 a \(id\) id PATH \[deletes data: \w{6}\]"$/);
  });

  test("it has expired", () => {
    assert.match(blocking(stored("allow-replace-shop-f43c46", "2026-01-01 old", renamed()))[0].waiver.command, /<why>/);
  });
});

for (const [situation, waived, attempted] of [
  ["another version", downgrade(), downgrade("4.10.0")],
  ["another cause", renamed(), change((next) => [identified(), namespace(), claim({ storageClassName: `${next}` })])],
  [
    "the same change to a later object of that name",
    renamed("store", { outputs: { metadata: { uid: "1" } } }),
    renamed("store", { outputs: { metadata: { uid: "2" } } }),
  ],
  ["the same change in another stack", renamed(), { ...renamed(), stack: "prod" }],
  [
    "the real loss behind a may",
    repointed(unknown),
    { ...repointed(kubeconfig({ server: "https://b" })), preview: false },
  ],
]) {
  test(`a waiver does not cover ${situation}`, () => {
    const { blocked, notices } = waiving(waived, attempted);
    assert.equal(blocked, true);
    assert.match(notices.join("\n"), /matches nothing in this run/);
  });
}

test("a replacement's key owes nothing to the field that causes it", () => {
  const edited = (more) => change((next) => [identified(), claim(next ? more : {})]);
  assert.equal(keyOf(edited({ storageClassName: "fast" })), keyOf(edited({ metadata: { name: "files" } })));
});

test("a key owes nothing to a secret's value", () => {
  assert.equal(
    keyOf(repointed(secret(kubeconfig({ server: "https://b" })))),
    keyOf(repointed(secret(kubeconfig({ server: "https://c", token: "other" })))),
  );
  const edited = (mode) =>
    change((next) => [
      identified(),
      configMap(next ? mode : "a"),
      deployment({}, { dependsOn: { spec: ["settings"] } }),
    ]);
  assert.equal(keyOf(edited("b")), keyOf(edited("c")));
  const reclassed = (to) => change((next) => [identified(), claim({ storageClassName: secret(next ? to : "a") })]);
  assert.equal(keyOf(reclassed("b")), keyOf(reclassed("c")));
});

test("a Namespace's waiver covers a workload that is registered before it", () => {
  const { deployed, proposed } = renamed();
  const [cluster, space, ...contents] = proposed.map((resource) => ({ ...resource, dependsOn: {} }));
  assert.equal(waiving(renamed(), { deployed, proposed: [cluster, ...contents, space] }).blocked, false);
});

test("a waiver holds when a value that was unknown in the preview turns out unchanged", () => {
  const edited = (name) =>
    change((next) => [identified(), deployment({ app: `${next}`, metadata: { name: next ? name : "web" } })]);
  assert.equal(waiving(edited(unknown), { ...edited("web"), preview: false }).blocked, false);
});

test("a waiver for a new default namespace holds once the provider's step is saved", () => {
  const [before, after] = ["a", "b"].map((name) => [
    provider({ namespace: name }),
    deployment({ metadata: { namespace: name } }),
  ]);
  assert.equal(
    waiving({ deployed: before, proposed: after }, { deployed: [after[0], before[1]], proposed: after }).blocked,
    false,
  );
});

test("a waiver holds for the deletions that its failed update left pending, and for no others", () => {
  const failed = (name) => ({
    deployed: [
      identified(),
      namespace("shop", { pendingDeletion: true, id: "shop" }),
      ...shop().slice(1),
      namespace(name),
    ],
    proposed: renamed(name).proposed,
  });
  assert.equal(waiving(renamed(), failed("store")).blocked, false);
  assert.deepEqual(policies(waiving(downgrade(), failed("store"))), ["no-pending-deletion"]);
});

for (const [value, why, malformed] of [
  ["2026-12-24 planned", /does not count: it expired on 2026-12-24/, false],
  ["2027-01-08", /no reason/, true],
  ["2027-01-08 <why>", /placeholder/, true],
  ["2027-02-30 planned", /end date/, true],
  ["planned", /end date/, true],
  ["v2 2027-01-08 planned", /format version "2"/, true],
]) {
  test(`the waiver "${value}" does not count, and says why`, () => {
    const verdict = waiving(downgrade(), downgrade(), value);
    assert.deepEqual(policies(verdict), [...(malformed ? ["pack-settings"] : []), "no-provider-downgrade"]);
    for (const { message } of verdict.findings) assert.match(message, why);
  });
}

test("a waiver counts on its last day, and may name its format version", () => {
  assert.equal(waiving(downgrade(), downgrade(), "v1 2026-12-25 planned").blocked, false);
});

test("a misspelt key under holdfast: is an error", () => {
  const { findings } = judge({
    ...downgrade("4.25.0"),
    stackConfig: { "holdfast:alow-x": "2027-01-08 why", "other:key": "1" },
  });
  assert.deepEqual(
    findings.map(({ summary }) => /alow-x/.test(summary)),
    [true],
  );
});

test("HOLDFAST_ALLOW takes waivers in each form that people paste", () => {
  const key = keyOf(downgrade());
  for (const text of [
    `${key}=2027-01-08 a; b`,
    `holdfast:${key} "2027-01-08 a"`,
    `allow-other-1=2027-01-08 x; ${key}=2027-01-08 a;`,
    `allow-other-1 2027-01-08 x\r\n${key} 2027-01-08 a\n`,
  ]) {
    assert.equal(judge({ ...downgrade(), env: { HOLDFAST_ALLOW: text } }).blocked, false, text);
  }
});

test("the organisation's switch turns off waivers from the stack and the environment", () => {
  const key = keyOf(downgrade());
  for (const source of [
    { env: { HOLDFAST_ALLOW: `${key}=2027-01-08 a` } },
    { stackConfig: { [`holdfast:${key}`]: "2027-01-08 a" } },
  ]) {
    for (const allowLocalOverrides of [false, "false"]) {
      const { message, waiver } = blocking(judge({ ...downgrade(), ...source, settings: { allowLocalOverrides } })).at(
        -1,
      );
      assert.match(message, /does not count: .*allowLocalOverrides[^]*ask for a central waiver/);
      assert.equal(waiver, undefined);
    }
  }
});

test("waivers work whether every policy is mandatory or advisory", () => {
  for (const all of ["mandatory", "advisory"])
    assert.deepEqual(waiving(downgrade(), { ...downgrade(), config: { all } }).findings, []);
});

test("a central waiver covers its package and version pair, and no other", () => {
  const pair = { package: "kubernetes", from: "4.25.0", to: "v4.18.0" };
  assert.match(central(pair).notices[0], /central waiver waivers\[0\], "2027-01-01 ticket 7"/);
  assert.equal(central(pair, downgrade("4.10.0")).blocked, true);
  assert.equal(central({ ...pair, stack: "dev" }).blocked, true);
  assert.equal(central(pair, renamed()).blocked, true);
  assert.match(central({ ...pair, expires: "2026-12-01" }).findings[0].message, /expired on 2026-12-01/);
});

test("a central waiver covers its stacks and URNs, and no others", () => {
  const waiver = { stack: "acme/*/prod", urn: "*:Namespace::shop" };
  assert.equal(central(waiver, renamed()).blocked, false);
  assert.equal(central(waiver, downgrade()).blocked, true);
  assert.equal(central({ ...waiver, stack: "other/*/prod" }, renamed()).blocked, true);
  assert.equal(central({ ...waiver, policy: "no-guarded-removal" }, renamed()).blocked, true);
});

test("the printed command is safe to run, whatever the resource is called", () => {
  for (const name of [
    'a"b',
    "it's",
    "$(id) `id`",
    "%PATH% !x!",
    "two words\nand; a line",
    "<{%fg 1%}>",
    "日本語",
    "password",
  ]) {
    const [{ waiver, message }] = judge(
      change((next) => [identified(), ...(next ? [] : [claim({}, { name })])]),
    ).findings;
    assert.match(
      waiver.command,
      /^pulumi config set holdfast:allow-[a-z0-9-]+ "2027-01-08 <why> \[deletes data: \w{6}\]"( --plaintext)?$/,
    );
    assert.ok(message.endsWith(`\nTo delete it: ${waiver.command}`));
    const echo = `"${process.execPath}" -p "process.argv.slice(1,5).join()"`;
    const shell = process.platform === "win32" ? ["cmd.exe", ["/d", "/s", "/c"]] : ["sh", ["-c"]];
    const line = waiver.command.replace("pulumi", echo).replace("<why>", "planned");
    const printed = execFileSync(shell[0], [...shell[1], process.platform === "win32" ? `"${line}"` : line], {
      encoding: "utf8",
      windowsVerbatimArguments: true,
    });
    assert.equal(printed.trim(), `config,set,holdfast:${waiver.key},2027-01-08 planned ${waiver.covers}`);
  }
});
