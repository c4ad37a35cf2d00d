// What Helm and the provider's Release do: Helm 3.18's action and kube packages, and the provider's helm_release.go.
import { differences, same } from "../model/difference";
import type { Deployed, Provider } from "../model/resources";
import { isRecord, isTrue, knownText, MASKED, valueAt, type Properties, type Value } from "../model/values";
import { parseYaml } from "../model/yaml";
import { CLUSTER_SCOPED } from "./kinds";
import { objectKind, type ObjectName } from "./objects";

export const RELEASE_TYPE = "kubernetes:helm.sh/v3:Release";
export const RESOURCE_POLICY = "helm.sh/resource-policy";

const annotation = (object: Value | undefined, key: string): Value | undefined =>
  valueAt(object, "metadata", "annotations", key);

/** An upgrade goes by the live object, and takes only this exact word. */
export function survivesUpgrade(live: Value | undefined): boolean {
  return annotation(live, RESOURCE_POLICY) === "keep";
}

/** An uninstall goes by the stored manifest, and deletes only the objects that have no policy at all. */
export function survivesUninstall(stored: Value | undefined): boolean {
  return annotation(stored, RESOURCE_POLICY) !== undefined;
}

/** Helm tracks no hook, and takes a list for its items. */
export function manifestObjects(documents: readonly Value[]): Properties[] {
  return documents
    .filter(isRecord)
    .filter((document) => !isHook(document))
    .flatMap((document) => (Array.isArray(document.items) ? document.items.filter(isRecord) : [document]));
}

export function isHook(document: Value): boolean {
  return annotation(document, "helm.sh/hook") !== undefined;
}

/** The words of one of a hook's annotations, as Helm reads them. */
function hookWords(hook: Value, key: string): string[] | undefined {
  const text = annotation(hook, key);
  return typeof text === "string" ? text.split(",").map((word) => word.trim().toLowerCase()) : undefined;
}

function deletePolicies(hook: Value): string[] {
  return hookWords(hook, "helm.sh/hook-delete-policy") ?? ["before-hook-creation"];
}

/** What Helm runs hooks for. A hook is for `pre-` or `post-` one of these. */
export type HookAction = "install" | "upgrade" | "rollback" | "delete";

/** Before it runs such a hook, Helm deletes the object of that name, `keep` or not. Under any other policy it fails instead. */
export function isRemadeBy(action: HookAction, hook: Properties): boolean {
  const runs = hookWords(hook, "helm.sh/hook")?.some(
    (event) => event === `pre-${action}` || event === `post-${action}`,
  );
  return (
    runs === true && hook.kind !== "CustomResourceDefinition" && deletePolicies(hook).includes("before-hook-creation")
  );
}

export function outlivesItsRun(hook: Properties): boolean {
  return !deletePolicies(hook).includes("hook-succeeded");
}

/** Whatever their names say, the provider turns an upgrade's hooks off by this input, and an install's by `disableWebhooks`. */
export function runsHooks(action: HookAction, inputs: Properties): boolean {
  if (action === "delete") return true;
  if (action === "install") return !isTrue(inputs.disableWebhooks);
  // Only an atomic upgrade is rolled back.
  return !isTrue(inputs.disableCRDHooks) && (action === "upgrade" || isTrue(inputs.atomic));
}

export function revisionOf(release: Deployed): number {
  return Number(valueAt(release.outputs, "status", "revision") ?? 0);
}

/** Named as `installedObjects` names it. */
export function nameInRelease(object: Properties, releaseNamespace: string | undefined): ObjectName {
  const [version = "", group = ""] = (knownText(object.apiVersion) ?? "").split("/").reverse();
  const kind = objectKind(group, version, knownText(object.kind) ?? "");
  const namespace = knownText(valueAt(object, "metadata", "namespace")) ?? releaseNamespace;
  const name = knownText(valueAt(object, "metadata", "name")) ?? "";
  return { ...kind, name, namespace: CLUSTER_SCOPED.has(kind.groupKind) ? undefined : namespace };
}

/** After a failed upgrade `resourceNames` lists the failed revision, while Helm compares with the last good one. */
export function hasFailed(release: Deployed): boolean {
  return (valueAt(release.outputs, "status", "status") ?? "deployed") !== "deployed";
}

/** Whether `resourceNames` lists all that Helm tracks. It does not look inside a `List`. */
export function listsItsObjects(release: Deployed): boolean {
  const { resourceNames } = release.outputs;
  return !hasFailed(release) && isRecord(resourceNames) && !("List/v1" in resourceNames);
}

/** The provider upgrades for any changed input, after a failure, and where a refresh has found other values or another version. */
export function isUpgraded(deployed: Deployed, inputs: Properties): boolean {
  const hasDrifted = (key: string): boolean =>
    key in deployed.outputs && differences(deployed.outputs[key], inputs[key]).some(({ after }) => after !== undefined);
  return !same(deployed.inputs, inputs) || hasFailed(deployed) || hasDrifted("version") || hasDrifted("values");
}

export function reusesValues(inputs: Properties): boolean {
  return isTrue(inputs.reuseValues) && !isTrue(inputs.resetValues);
}

/** The values that an upgrade renders with. Given none at all, Helm takes the last revision's. */
export function upgradeValues(last: Value | undefined, inputs: Properties): Value {
  const values = inputs.values ?? {};
  if (reusesValues(inputs)) return merged(last, values);
  return same(values, {}) && !isTrue(inputs.resetValues) ? (last ?? {}) : values;
}

function merged(base: Value | undefined, overrides: Value): Value {
  if (base === MASKED && isRecord(overrides)) return MASKED;
  if (!isRecord(base) || !isRecord(overrides)) return overrides;
  const entries = Object.entries(overrides).map(([key, value = null]) => [key, merged(valueAt(base, key), value)]);
  return { ...base, ...(Object.fromEntries(entries) as Properties) };
}

/** `redis`, for `bitnami/redis` as for `oci://registry/charts/redis:1.2.3`. */
export function chartName(inputs: Properties): string {
  return (knownText(inputs.chart)?.trim().split("/").at(-1) ?? "").replace(/[:@].*/, "");
}

/** Where the chart comes from, less its version. */
export function chartOrigin(inputs: Properties): string {
  return JSON.stringify([inputs.chart, valueAt(inputs, "repositoryOpts", "repo")]);
}

/** Most SDKs send these as JSON text. */
export function helmSettings({ inputs }: Pick<Provider, "inputs">): Properties {
  const given = inputs.helmReleaseSettings;
  const settings = typeof given === "string" ? parseYaml(given)?.document : given;
  return isRecord(settings) ? settings : {};
}
