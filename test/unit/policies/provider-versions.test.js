const { cases, change } = require("../support/cases");
const { component, deployment, provider, shop } = require("../support/literals");

const DOWN = "no-provider-downgrade";
const moved = (from, to) => change((next) => [provider({}, { version: next ? to : from }), ...shop()]);
const byDefault = (from, to) => change((next) => shop({ provider: undefined, version: next ? to : from }));
const bucket = (version, more) => ({ type: "aws:s3/bucket:Bucket", name: "logs", version, ...more });
const eks = component("main", { type: "eks:index:Cluster" });
const ranges = (table) => ({ "provider-version-in-range": { ranges: table } });

cases({
  "an explicit provider goes down": {
    ...moved("4.25.0", "4.18.0"),
    blocks: DOWN,
    loses: ["Namespace shop", "PersistentVolumeClaim uploads", "Deployment web"],
  },
  "a default provider goes down": {
    ...byDefault("4.25.0", "4.18.0"),
    blocks: DOWN,
    says: /default kubernetes provider will be downgraded from 4\.25\.0 to 4\.18\.0/,
  },
  "4.10.0 is higher than 4.9.1": moved("4.9.1", "4.10.0"),
  "4.9.1 is lower than 4.10.0": { ...moved("4.10.0", "4.9.1"), blocks: DOWN },
  "a release goes to its own prerelease": { ...moved("4.25.0", "4.25.0-alpha.1"), blocks: DOWN },
  "a prerelease goes to its release": moved("4.25.0-alpha.1", "4.25.0"),
  "only the spelling or the build of a version changes": moved("v4.25.0+abc", "4.25"),
  "the version is dropped": {
    ...moved("4.25.0", undefined),
    blocks: DOWN,
    says: /may be downgraded.*names no version/,
  },
  "a version is set for the first time": { ...moved(undefined, "4.25.0"), notes: /had no version/ },
  "a renamed provider hides a downgrade": {
    deployed: [provider(), ...shop()],
    proposed: [provider({}, { name: "primary", version: "4.18.0" }), ...shop({ provider: "primary" })],
    blocks: DOWN,
    says: /moves from provider "cluster" \(kubernetes\) to provider "primary"/,
  },
  "an aliased provider goes down": {
    deployed: [provider(), ...shop()],
    proposed: [
      provider({}, { name: "primary", version: "4.18.0", aliases: ["cluster"] }),
      ...shop({ provider: "primary" }),
    ],
    blocks: DOWN,
  },
  "a new resource uses an older provider": {
    deployed: [provider(), ...shop()],
    proposed: [
      provider(),
      ...shop(),
      provider({ clusterIdentifier: "prod" }, { name: "old", version: "4.18.0" }),
      deployment({ name: "worker" }, { provider: "old" }),
    ],
    advises: "consistent-provider-versions",
    says: /4\.25\.0: provider "cluster"\n {2}4\.18\.0: provider "old"/,
  },
  "resources are still on a provider that is pending deletion": {
    deployed: [provider({}, { pendingDeletion: true }), deployment(), provider({}, { version: "4.18.0" })],
    proposed: [provider({}, { version: "4.18.0" }), deployment()],
    blocks: DOWN,
    standing: true,
  },
  "another package goes down": {
    ...change((next) => [bucket(next ? "6.9.0" : "7.1.0")]),
    blocks: DOWN,
    says: /pulumi-aws\/sdk\/v7@v7\.1\.0\n.*Pulumi\.Aws /,
  },
  "a component's own provider goes down": {
    ...change((next) => [eks, provider({}, { parent: "main", version: next ? "4.18.0" : "4.25.0" }), ...shop()]),
    blocks: DOWN,
    says: /built into eks:index:Cluster "main"/,
  },
  "a component's default provider goes down": {
    ...change((next) => [eks, bucket(next ? "6.9.0" : "7.1.0", { parent: "main" })]),
    blocks: DOWN,
    says: /built into eks:index:Cluster "main"/,
  },

  "a patch downgrade is allowed": {
    ...moved("4.25.2", "4.25.0"),
    settings: { downgrades: { kubernetes: "patch" } },
    notes: /4\.25\.2 to 4\.25\.0/,
  },
  "a minor downgrade is more than a patch": {
    ...moved("4.25.2", "4.24.9"),
    settings: { downgrades: { "*": "patch" } },
    blocks: DOWN,
  },
  "a downgrade stays within its range": {
    ...moved("4.25.0", "4.18.0"),
    settings: { downgrades: { kubernetes: ">=4.18.0 <5" } },
  },
  "a package's allowance outranks the one for all": {
    ...moved("4.25.2", "4.25.0"),
    settings: { downgrades: { "*": "patch", kubernetes: "none" } },
    blocks: DOWN,
  },

  "an upgrade lands on a withdrawn release": {
    ...moved("4.4.0", "4.5.0"),
    blocks: "no-withdrawn-provider",
    says: /kubernetes@4\.5\.1/,
  },
  "a default provider lands on a withdrawn release": {
    ...byDefault("4.4.0", "4.5.0"),
    blocks: "no-withdrawn-provider",
  },
  "a new stack starts on a withdrawn release": {
    deployed: [],
    proposed: moved("4.5.0").deployed,
    blocks: "no-withdrawn-provider",
  },
  "a range starts at a withdrawn release": {
    deployed: [],
    proposed: [provider({}, { version: "4.4.0" })],
    config: { "provider-version-in-range": { ranges: { kubernetes: ">=4.5.0 <5" } } },
    blocks: "provider-version-in-range",
    standing: true,
    says: /kubernetes@4\.5\.1/,
  },
  "a stack is already on a withdrawn release": {
    ...moved("4.5.0", "4.5.0"),
    notes: /^$/,
  },
  "a configured withdrawal is refused": {
    ...moved("4.24.0", "4.25.0"),
    config: {
      "no-withdrawn-provider": {
        withdrawn: [{ package: "kubernetes", version: "4.25.0", use: "4.24.0", reason: "it breaks ours" }],
      },
    },
    blocks: "no-withdrawn-provider",
    says: /it breaks ours/,
  },
  "the substitute of a withdrawn release is lower": {
    ...moved("4.25.0", "4.24.0"),
    config: { "no-withdrawn-provider": { withdrawn: [{ package: "kubernetes", version: "4.25.0", use: "4.24.0" }] } },
  },

  "a version is in its range": { ...moved("4.25.0", "4.25.1"), config: ranges({ kubernetes: "~4.25.0" }) },
  "a version leaves its range": {
    ...moved("4.25.0", "4.26.0"),
    config: ranges({ kubernetes: "~4.25.0" }),
    blocks: "provider-version-in-range",
    says: /kubernetes@4\.25\.0/,
    standing: true,
  },
  "a default provider is outside its range": {
    ...byDefault("4.18.0", "4.18.0"),
    config: ranges({ kubernetes: "^4.25.0" }),
    blocks: "provider-version-in-range",
    standing: true,
  },
  "a provider with a range names no version": {
    ...moved(undefined, undefined),
    config: ranges({ kubernetes: "^4" }),
    blocks: "provider-version-in-range",
    standing: true,
  },
  "a component brings providers outside the ranges": {
    ...change(() => [
      eks,
      provider({}, { parent: "main", version: "4.19.0" }),
      bucket("6.0.0", { parent: "main" }),
      bucket("7.1.0", { name: "own" }),
      ...shop(),
    ]),
    config: ranges({ kubernetes: "^4.25.0", aws: "^7" }),
    advises: [],
  },
  "the program's own component holds a provider outside its range": {
    ...change(() => [component("app"), provider({}, { parent: "app", version: "4.19.0" })]),
    config: ranges({ kubernetes: "^4.25.0" }),
    blocks: "provider-version-in-range",
    standing: true,
  },
});
