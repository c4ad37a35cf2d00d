// What a Helm Release has deployed. The state gives only its objects' names.
import { chartName, chartOrigin, manifestObjects, nameInRelease, revisionOf } from "../../kubernetes/helm";
import { LOAD_BALANCER } from "../../kubernetes/kinds";
import { documentOfLive } from "../../kubernetes/live-objects";
import type { LossContext } from "../loss";
import { isBuiltIn, objectKey, type ObjectName } from "../../kubernetes/objects";
import { STATEFUL_SET } from "../../kubernetes/stateful-sets";
import { ask, together, type Asking } from "../../model/asking";
import type { ChartQuestion, Rendering } from "../../model/chart-questions";
import type { LiveObject } from "../../model/cluster-questions";
import { providerConfig, sentInputs, sentOutputs } from "../../model/plugin-values";
import type { Deployed, Provider } from "../../model/resources";
import type { Properties, Value } from "../../model/values";
import type { KnownObject } from "../../inventory/inventory";
import type { RunContext } from "../../inventory/run-context";

/** A manifest's objects, by `objectKey`. */
export type Documents = ReadonlyMap<string, { readonly ref: ObjectName; readonly document: Properties }>;

export interface Manifest {
  readonly documents: Documents;
  readonly hooks: Documents;
  /** Helm's number for it, if it is Helm's own record rather than a render. */
  readonly revision?: number | undefined;
  /** False for the render of a local chart that may have been edited since. */
  readonly isCurrent: boolean;
}

/** Helm's own record, or else a render of the deployed inputs. */
export function* deployedManifest(release: Deployed, run: LossContext): Asking<Manifest | undefined> {
  return (yield* recordedManifest(release, run)) ?? (yield* renderDeployed(release, run));
}

/** Unlike the state, it has what a `helm upgrade` outside Pulumi has done. */
export function* recordedManifest(release: Deployed, run: LossContext): Asking<Manifest | undefined> {
  const object = run.inventory.objectOf(release);
  const { name = "", namespace = "" } = object?.ref ?? {};
  const record = object && (yield* run.live.clusterOf(object).ask("releaseRecord", { namespace, name }));
  if (!record) return undefined;
  const { objects, hooks, revision } = record;
  return {
    documents: documentsOf(release, objects, run),
    hooks: byName(release, hooks, run),
    revision,
    isCurrent: true,
  };
}

/** One that the state does not list is the Release's own all the same. */
export function objectsIn({ documents }: Manifest, release: Deployed, { inventory, live }: LossContext): KnownObject[] {
  const own = inventory.objectOf(release);
  if (!own) return [];
  const listed = new Map(inventory.installedBy(release).map((object) => [keyOf(object), object]));
  return [...documents].map(([key, { ref }]) => {
    const object = listed.get(key) ?? live.object(ref, own);
    if (object.undeclared) live.deployedBy.set(object, own);
    return object;
  });
}

export function* renderDeployed(release: Deployed, run: RunContext): Asking<Manifest | undefined> {
  const provider = run.stack.providerOf(release);
  if (!provider) return undefined;
  const inputs = { ...sentInputs(release), values: deployedValues(release) };
  const { value } = yield* ask("chart", chartQuestion(release, { revision: "deployed", provider, inputs }, run));
  return (
    value && {
      documents: documentsOf(release, value.objects, run),
      hooks: byName(release, value.hooks, run),
      isCurrent: !isEdited(release, value),
    }
  );
}

/** The outputs hold the values that Helm used, reused ones too. */
export function deployedValues(release: Deployed): Value | undefined {
  return sentOutputs(release).values ?? sentInputs(release).values;
}

/** Learns what these Releases hold, so that an uninstall spares what Helm keeps. */
export function* learnManifests(releases: readonly Deployed[], context: LossContext): Asking<void> {
  const { inventory } = context;
  const wanted = releases.filter((each) => inventory.installedBy(each).some((object) => mayMatter(object, context)));
  const manifests = yield* together(wanted.map((release) => deployedManifest(release, context)));
  for (const [index, release] of wanted.entries()) {
    if (manifests[index]?.isCurrent) describe(inventory.installedBy(release), manifests[index], context);
  }
}

export function describe(objects: readonly KnownObject[], manifest: Manifest | undefined, { live }: LossContext): void {
  for (const object of objects) {
    const found = manifest?.documents.get(keyOf(object));
    if (found) live.manifests.set(object, found.document);
  }
}

export function noteSeen(object: KnownObject, seen: LiveObject, { live }: LossContext): void {
  live.manifests.set(object, documentOfLive(seen));
}

/** Only a manifest tells whether a Service is a LoadBalancer. */
export function mayMatter(object: KnownObject, { inventory }: RunContext): boolean {
  return inventory.worthOf(object, LOAD_BALANCER) !== undefined || mayOwn(object);
}

/** An operator's resource can own guarded objects, or deploy them. A StatefulSet does, guarded or not. */
export function mayOwn({ ref }: KnownObject): boolean {
  return ref !== undefined && (!isBuiltIn(ref) || ref.groupKind === STATEFUL_SET);
}

export function keyOf({ ref }: KnownObject): string {
  return ref ? objectKey(ref) : "";
}

export function chartQuestion(
  release: Deployed,
  { revision, provider, inputs }: Pick<ChartQuestion, "revision" | "inputs"> & { readonly provider: Provider },
  { inventory, stack }: RunContext,
): ChartQuestion {
  const isNamesake = ([origin, releases]: [string, Deployed[]]): boolean =>
    origin !== chartOrigin(inputs) && releases.some((other) => other !== release);
  return {
    urn: release.urn,
    revision,
    number: (revisionOf(release) || 1) + (revision === "proposed" ? 1 : 0),
    provider: providerConfig(provider, stack.providerOf(release)),
    inputs,
    hasNamesake: inventory.originsOf(chartName(inputs)).some(isNamesake),
  };
}

export function documentsOf(release: Deployed, objects: readonly Properties[], run: RunContext): Documents {
  return byName(release, manifestObjects(objects), run);
}

export function byName(release: Deployed, documents: readonly Properties[], { inventory }: RunContext): Documents {
  const namespace = inventory.objectOf(release)?.ref?.namespace;
  const named = documents.map((document) => ({ ref: nameInRelease(document, namespace), document }));
  return new Map(named.map((each) => [objectKey(each.ref), each]));
}

/** Whether a local chart's files are newer than the Release's last deployment. */
export function isEdited({ modified, created }: Deployed, { edited }: Rendering): boolean {
  return edited !== undefined && !(Date.parse(edited) <= Date.parse(modified ?? created ?? ""));
}
