// What a Helm Release has deployed. The state gives only its objects' names.
import { chartName, chartOrigin, manifestObjects, nameInRelease } from "../kubernetes/helm";
import { LOAD_BALANCER } from "../kubernetes/kinds";
import { accessOf } from "../kubernetes/live-objects";
import { isBuiltIn, objectKey, type ObjectName } from "../kubernetes/objects";
import { STATEFUL_SET } from "../kubernetes/stateful-sets";
import { ask, together, type Asking } from "../model/asking";
import type { ChartQuestion, Rendering } from "../model/chart-questions";
import { providerConfig, sentInputs, sentOutputs } from "../model/plugin-values";
import type { Deployed, Provider } from "../model/resources";
import type { Properties, Value } from "../model/values";
import type { Thing } from "./inventory";
import type { World } from "./world";

/** A manifest's objects, by `objectKey`. */
export type Documents = ReadonlyMap<string, { readonly object: ObjectName; readonly document: Properties }>;

export interface Manifest {
  readonly documents: Documents;
  /** Helm's number for it, if it is Helm's own record rather than a render. */
  readonly revision?: number | undefined;
  /** False for the render of a local chart that may have been edited since. */
  readonly isCurrent: boolean;
}

/** Helm's own record, or else a render of the deployed inputs. */
export function* deployedManifest(release: Deployed, world: World): Asking<Manifest | undefined> {
  const { name = "", namespace = "" } = world.inventory.thingOf(release)?.object ?? {};
  const access = accessOf(world.inventory.reachedBy(world.stack.providerOf(release)));
  const record = access && (yield* ask("releaseRecord", { access, namespace, name })).value;
  if (!record) return yield* renderDeployed(release, world);
  return { documents: documentsOf(release, record.objects, world), revision: record.revision, isCurrent: true };
}

export function* renderDeployed(release: Deployed, world: World): Asking<Manifest | undefined> {
  const provider = world.stack.providerOf(release);
  if (!provider) return undefined;
  const inputs = { ...sentInputs(release), values: deployedValues(release) };
  const { value } = yield* ask("chart", chartQuestion(release, { revision: "deployed", provider, inputs }, world));
  return value && { documents: documentsOf(release, value.objects, world), isCurrent: !isEdited(release, value) };
}

/** The outputs hold the values that Helm used, reused ones too. */
export function deployedValues(release: Deployed): Value | undefined {
  return sentOutputs(release).values ?? sentInputs(release).values;
}

/** Tells the inventory what the Releases among these resources hold, so that an uninstall spares what Helm keeps. */
export function* learnManifests(deleted: readonly Deployed[], world: World): Asking<void> {
  const { inventory } = world;
  const releases = deleted.filter(
    (each) => !each.retainOnDelete && inventory.installedBy(each).some((thing) => mayMatter(thing, world)),
  );
  const manifests = yield* together(releases.map((release) => deployedManifest(release, world)));
  for (const [index, release] of releases.entries()) {
    if (manifests[index]?.isCurrent) describe(inventory.installedBy(release), manifests[index], world);
  }
}

export function describe(things: readonly Thing[], manifest: Manifest | undefined, { inventory }: World): void {
  for (const thing of things) {
    const found = manifest?.documents.get(keyOf(thing));
    if (found) inventory.installedAs.set(thing, found.document);
  }
}

/** Only a manifest tells whether a Service is a LoadBalancer. */
export function mayMatter(thing: Thing, { inventory }: World): boolean {
  return inventory.worthOf(thing, LOAD_BALANCER) !== undefined || mayOwn(thing);
}

/** An operator's resource can own guarded objects, or deploy them. A StatefulSet does, guarded or not. */
export function mayOwn({ object }: Thing): boolean {
  return object !== undefined && (!isBuiltIn(object) || object.groupKind === STATEFUL_SET);
}

export function keyOf({ object }: Thing): string {
  return object ? objectKey(object) : "";
}

export function chartQuestion(
  release: Deployed,
  { revision, provider, inputs }: Pick<ChartQuestion, "revision" | "inputs"> & { readonly provider: Provider },
  { inventory, stack }: World,
): ChartQuestion {
  const isNamesake = ([origin, releases]: [string, Deployed[]]): boolean =>
    origin !== chartOrigin(inputs) && releases.some((other) => other !== release);
  return {
    urn: release.urn,
    revision,
    provider: providerConfig(provider, stack.providerOf(release)),
    inputs,
    hasNamesake: inventory.originsOf(chartName(inputs)).some(isNamesake),
  };
}

export function documentsOf(release: Deployed, objects: readonly Properties[], { inventory }: World): Documents {
  const namespace = inventory.thingOf(release)?.object?.namespace;
  const named = manifestObjects(objects).map((document) => ({ object: nameInRelease(document, namespace), document }));
  return new Map(named.map((each) => [objectKey(each.object), each]));
}

/** Whether a local chart's files are newer than the Release's last deployment. */
export function isEdited({ modified, created }: Deployed, { edited }: Rendering): boolean {
  return edited !== undefined && !(Date.parse(edited) <= Date.parse(modified ?? created ?? ""));
}
