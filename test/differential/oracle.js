// What really happened, from the API server and the engine's events. Nothing here comes from Holdfast's own tables.
const fs = require("node:fs");
const { lab } = require("../rig");
const { kubectl } = require("../rig/cluster");
const { OPERATOR_DEFINITIONS } = require("./generate/blueprints");

const GUARDED_KINDS = [
  "Namespace",
  "Deployment",
  "StatefulSet",
  "DaemonSet",
  "CronJob",
  "PersistentVolumeClaim",
  "PersistentVolume",
  "CustomResourceDefinition",
  "KafkaTopic",
];
const OTHER_KINDS = ["Service", "ConfigMap", "Secret", "ServiceAccount", "StorageClass", "Job", "Gadget"];
const LISTED = [...GUARDED_KINDS, ...OTHER_KINDS].join(",");
const DELETING_OPS = ["delete", "replace", "delete-replaced"];
const UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";
const RELEASE = "kubernetes:helm.sh/v3:Release";

const isGuarded = ({ kind, spec }) =>
  GUARDED_KINDS.includes(kind) || (kind === "Service" && spec?.type === "LoadBalancer");

/** `site` is a folder with the kubeconfig of the cluster. */
function installOperators(site = lab.site) {
  for (const definition of OPERATOR_DEFINITIONS) {
    const manifest = { apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition", ...definition };
    kubectl(site, ["apply", "--filename=-"], { input: JSON.stringify(manifest) });
  }
  const names = OPERATOR_DEFINITIONS.map(({ metadata }) => `crd/${metadata.name}`);
  kubectl(site, ["wait", "--for=condition=Established", ...names]);
}

/** The objects that stand: neither they nor their Namespace is being deleted. */
function liveObjects(site = lab.site) {
  const standing = JSON.parse(kubectl(site, ["get", LISTED, "--all-namespaces", "--output=json"])).items.filter(
    ({ metadata }) => !metadata.deletionTimestamp,
  );
  const namespaces = new Set(standing.filter(({ kind }) => kind === "Namespace").map(({ metadata }) => metadata.name));
  return standing
    .filter(({ metadata }) => !metadata.namespace || namespaces.has(metadata.namespace))
    .map((object) => {
      const { uid, name, namespace, annotations } = object.metadata;
      return {
        uid,
        kind: object.kind,
        name,
        namespace,
        guarded: isGuarded(object),
        release: annotations?.["meta.helm.sh/release-name"],
      };
    });
}

/** Definitions slow down every later provider's start, and a cluster has only so many addresses for Services. */
function clearAway(objects) {
  const named = (wanted) => objects.filter(({ kind }) => kind === wanted);
  const manifest = [...named("CustomResourceDefinition"), ...named("Service")].map(({ kind, name, namespace }) => ({
    apiVersion: kind === "Service" ? "v1" : "apiextensions.k8s.io/v1",
    kind,
    metadata: { name, namespace },
  }));
  if (!manifest.length) return;
  const file = `${lab.folder()}/objects.json`;
  fs.writeFileSync(file, JSON.stringify({ apiVersion: "v1", kind: "List", items: manifest }));
  lab.kubectl("delete", "--wait=false", "--ignore-not-found", "--filename", file);
}

const stepsIn = (events, kind = "resourcePreEvent") => events.flatMap((event) => event[kind]?.metadata ?? []);
function unfinishedIn(events) {
  const ended = [...stepsIn(events, "resOutputsEvent"), ...stepsIn(events, "resOpFailedEvent")];
  return stepsIn(events).filter(
    (step) => (step.new ?? step.old)?.custom && !ended.some(({ op, urn }) => op === step.op && urn === step.urn),
  );
}
const errorsIn = (events) =>
  events.flatMap(({ diagnosticEvent: found }) =>
    found?.severity === "error" ? [{ urn: found.urn ?? "", message: found.message.trim() }] : [],
  );
const hasUnknowns = (steps) => steps.some((step) => JSON.stringify(step.new?.inputs ?? {}).includes(UNKNOWN));

/** The steps that ask the provider to delete a guarded object. `deletedWith` can spare it, and the events do not say when. */
function guardedDeletes(steps) {
  return steps.filter(
    ({ op, type, old }) =>
      DELETING_OPS.includes(op) &&
      old?.custom &&
      !old.retainOnDelete &&
      !type.endsWith("Patch") &&
      (type === RELEASE || isGuarded(old.outputs ?? {})),
  );
}

/** The lost objects that matter: those of a guarded kind, and any that the stack still lists as standing. */
function lossesOf({ lost, applied }) {
  const listed = new Set(holdersIn(applied).map((step) => step.new.outputs?.metadata?.uid));
  return lost.filter(({ guarded, uid }) => guarded || listed.has(uid));
}

/** The finished steps that left a resource in the state. */
const holdersIn = (finished) =>
  finished.filter(
    ({ op, type, new: state }) =>
      ["same", "create", "update", "create-replacement"].includes(op) && state?.id && !type.endsWith("Patch"),
  );

/** Whether the update left two resources for one object. */
function sharesAnObject(finished) {
  const objects = holdersIn(finished).map(({ type, new: { id } }) => `${type.split(":").at(-1)} ${id}`);
  return new Set(objects).size < objects.length;
}

/** The logical name of the upgraded Release that Helm knows as `name`. */
const upgradeOf = (steps, name) =>
  steps
    .find(({ op, type, old }) => op === "update" && type === RELEASE && old?.id?.endsWith(`/${name}`))
    ?.urn.split("::")
    .at(-1);

module.exports = {
  clearAway,
  errorsIn,
  guardedDeletes,
  hasUnknowns,
  installOperators,
  liveObjects,
  lossesOf,
  sharesAnObject,
  stepsIn,
  unfinishedIn,
  upgradeOf,
};
