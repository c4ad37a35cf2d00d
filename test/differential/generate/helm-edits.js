// Upgrades of a Helm Release of test/rig/depot, which can hold one object of each guarded sort.
const { set } = require("../model");

/** Values before and after. */
const UPGRADES = [
  [{}, { image: "depot:2" }],
  [{}, { password: { $secret: "another" } }],
  [{ claim: true }, { claim: false }],
  [{ claim: false }, { claim: true }],
  [{}, { claimName: "archive" }],
  [{ policy: "keep" }, { claim: false }],
  [{ policy: "keep" }, { claimName: "archive" }],
  [{ policy: "Keep" }, { claim: false }],
  [{}, { policy: "keep", claim: false }],
  [{}, { hook: "post-install" }],
  [{ hook: "post-install" }, { claim: false }],
  [{ hook: "pre-install,pre-upgrade" }, { image: "depot:2" }],
  [{ hook: "post-install,post-upgrade", policy: "keep" }, { image: "depot:2" }],
  [{ hook: "pre-install,pre-upgrade" }, { hook: "pre-install" }],
  [{ hook: "pre-install,pre-upgrade", hookPolicy: "before-hook-creation,hook-succeeded" }, { image: "depot:2" }],
  [{ policy: "keep" }, { hook: "pre-upgrade" }],
  [{}, { storageClass: "fast" }],
  [{ database: true }, { database: false }],
  [{ database: true, replicas: 2 }, { replicas: 1 }],
  [{ service: "LoadBalancer" }, { service: "" }],
  [{ service: "ClusterIP" }, { service: "" }],
  [{ space: true }, { space: false }],
  [{ crd: true }, { crd: false }],
  [{ "cache.enabled": true }, { "cache.enabled": false }],
  [{ "cache.enabled": true }, { "cache.enabled": undefined }],
  [{ workers: 2 }, { workers: 1 }],
  [{ unsteady: "unless-found" }, { image: "depot:2" }],
  [{ unsteady: "on-install" }, { image: "depot:2" }],
];
const FLAGS = ["forceUpdate", "reuseValues", "resetValues", "skipCrds", "disableCRDHooks"];

function upgrade(scene, random, traits) {
  const [from, to] = random.pick(UPGRADES);
  const flag = random.chance(0.3) && random.pick(FLAGS);
  const assign = ({ props }, values) => {
    for (const [path, value] of Object.entries(values)) set(props, `values.${path}`, value);
  };
  assign(scene.need("depot"), from);
  if (flag) scene.need("depot").props[flag] = true;
  traits.edits.push(`depot is upgraded from ${JSON.stringify(from)} with ${JSON.stringify(to)} ${flag || ""}`.trim());
  return (after) => assign(after.depot, to);
}

function uninstall(scene, random, traits) {
  const policy = random.pick(["keep", ""]);
  set(scene.need("depot").props, "values.policy", policy);
  traits.edits.push(`depot is uninstalled${policy && ", and its claim is kept"}`);
  return (after) => delete after.depot;
}

const HELM_EDITS = [
  { weight: 8, plan: upgrade },
  { weight: 1, plan: uninstall, last: true },
];

module.exports = { HELM_EDITS };
