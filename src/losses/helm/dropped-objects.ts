// What a Helm upgrade deletes: the objects that leave the manifest, the hooks that it runs again, and the claims of a StatefulSet that it scales down.
import {
  chartOrigin,
  listsItsObjects,
  RESOURCE_POLICY,
  reusesValues,
  revisionOf,
  runsHooks,
  survivesUpgrade,
} from "../../kubernetes/helm";
import { LOAD_BALANCER } from "../../kubernetes/kinds";
import { STATEFUL_SET, templatesOf } from "../../kubernetes/stateful-sets";
import { claimsScaledAway } from "../scale-down";
import { together, type Asking } from "../../model/asking";
import type { Rendering } from "../../model/chart-questions";
import { indexBy } from "../../model/collections";
import { differences, same } from "../../model/difference";
import type { Path } from "../../model/paths";
import type { Answer } from "../../model/questions";
import type { Deployed, Proposed } from "../../model/resources";
import { isRecord, isTrue, knownText, MASKED, valueAt } from "../../model/values";
import type { Drop, LossContext } from "../loss";
import type { KnownObject } from "../../inventory/inventory";
import { remadeHooks } from "./hooks";
import {
  deployedManifest,
  describe,
  documentsOf,
  isEdited,
  keyOf,
  mayMatter,
  mayOwn,
  noteSeen,
  objectsIn,
  recordedManifest,
  renderDeployed,
  type Documents,
} from "./manifests";
import { keyFor, type WaiverKey } from "../waiver-keys";

/** An object that the upgrade deletes, or may where there is a `doubt`. */
interface Going {
  readonly object: KnownObject;
  readonly doubt: string | undefined;
  /** A `minor` one is not guarded, and matters only for what it owns. */
  readonly how?: "kept" | "scaled" | "minor" | "hook" | "rollback" | undefined;
  /** Whether the cluster has shown it. */
  readonly isSeen?: boolean;
}

export const DOUBTS = {
  reused: "reuseValues keeps the deployed chart's defaults, which a render of another chart cannot",
  differs: "a render of the deployed inputs lacks it too, so the chart renders differently than it deploys",
  lookup: "a template decides by lookup, which only Helm itself can evaluate",
  edited: "the chart marks it to be kept, but its files are newer than the deployment, so the mark may not be deployed",
  untyped: "a Service may be a LoadBalancer, and the deployed manifest could not be had",
  atomic: "it happens only if the upgrade fails, and atomic then rolls back",
  unsized: "its claims go when it scales down, and the deployed manifest could not be had",
};

const HOOKS_OF: Readonly<Record<string, Drop["hooksOf"]>> = { hook: "upgrade", rollback: "rollback" };

/** What a StatefulSet's `spec` defaults to. */
const UNSCALED = { replicas: 1, persistentVolumeClaimRetentionPolicy: { whenScaled: "Retain" } };

/** The inputs that decide what a chart renders. */
const RENDERED_FROM = ["chart", "repositoryOpts", "version", "values", "postrender", "reuseValues", "resetValues"];

/** One each for what will go, what may, what matters only if it owns something, and the hooks. */
export function* dropsOf(release: Deployed, next: Proposed, answer: Answer<"chart">, run: LossContext): Asking<Drop[]> {
  const { objects: all, revision } = yield* heldBy(release, run);
  const held = all.filter((object) => mayMatter(object, run));
  const documents = documentsOf(release, answer.value?.objects ?? [], run);
  const leaving = answer.value
    ? yield* leavingOf(held, { release, next, rendering: answer.value, documents }, run)
    : held.map((object) => ({ object, doubt: `the chart could not be rendered: ${answer.unanswered}` }));
  const minor = answer.value ? all.filter((object) => !documents.has(keyOf(object)) && !mayMatter(object, run)) : [];
  const hooks = yield* hooksGoing(release, next, answer, run);
  const rolledBack = yield* hooksOfRollback(release, next, run);
  const isHook = (going: Going): boolean => hooks.some(({ object }) => object === going.object);
  const untracked = [...leaving, ...minor.map((object) => ({ object, doubt: undefined }))];
  const fates = yield* together([
    ...untracked.filter((going) => !isHook(going)).map((going) => fateOf(going, release, run)),
    ...held.map((object) => scaledAway(object, { release, next, documents }, run)),
  ]);

  // A waiver holds for these objects of this revision. So does one for more of them, granted with less evidence.
  const waivedBy = (objects: readonly KnownObject[]): WaiverKey =>
    keyFor("drop", "drop", release, `${revision}`, ...objects.map(keyOf).sort());
  const everything = waivedBy(held.filter((object) => counts(object, run)));
  const onFailure = rolledBack.filter((going) => !isHook(going));
  const groups = indexBy([...fates.flat(), ...hooks, ...onFailure], ({ how, doubt }) => [
    how === "minor" || how === "hook" || how === "rollback" ? how : doubt ? "may" : "will",
  ]);
  return (["will", "may", "minor", "hook", "rollback"] as const).flatMap((group): Drop[] => {
    const members = groups.get(group) ?? [];
    const going = members.filter(({ how }) => how !== "kept");
    if (!going.length) return [];
    const certainty = going.every(({ doubt }) => doubt) ? "may" : "will";
    const scalesDown = going.some(({ how }) => how === "scaled");
    const [objects, own] = [going.map(({ object }) => object), waivedBy(going.map(({ object }) => object))];
    return [
      {
        is: "drop",
        certainty,
        cause: release,
        deleted: [],
        objects: objects,
        changed: changedInputs(release, next),
        chartVersions: versionsOf(release, next),
        isEdited: answer.value !== undefined && isEdited(release, answer.value),
        doubts: [...new Set(going.flatMap(({ doubt }) => doubt ?? []))],
        leaving: going.filter(({ how }) => how !== "scaled").map(({ object }) => object),
        scalesDown,
        hooksOf: HOOKS_OF[group],
        seesLiveObjects: going.some(({ isSeen }) => isSeen),
        key: own,
        partOf: [
          waivedBy(members.map(({ object }) => object)),
          ...(scalesDown || group === "minor" || HOOKS_OF[group] ? [] : [everything]),
        ],
      },
    ];
  });
}

/** Where the chart cannot be rendered, it is taken to have the hooks that it had. */
function* hooksGoing(release: Deployed, next: Proposed, answer: Answer<"chart">, run: LossContext): Asking<Going[]> {
  const rendering = answer.value;
  const deployed = rendering ? undefined : yield* deployedManifest(release, run);
  const hooks = rendering?.hooks ?? [...(deployed?.hooks.values() ?? [])].map(({ document }) => document);
  const remade = yield* remadeHooks({ action: "upgrade", release, inputs: next.inputs, hooks, earlier: release }, run);
  return remade.map((object) => {
    if (!rendering) return { object, how: "hook", doubt: `the chart could not be rendered: ${answer.unanswered}` };
    return { object, how: "hook", doubt: rendering.restOnLookup.includes(keyOf(object)) ? DOUBTS.lookup : undefined };
  });
}

/** A rollback runs the hooks of the revision that it goes back to. */
function* hooksOfRollback(release: Deployed, { inputs }: Proposed, run: LossContext): Asking<Going[]> {
  const manifest = runsHooks("rollback", inputs) ? yield* recordedManifest(release, run) : undefined;
  const hooks = [...(manifest?.hooks.values() ?? [])].map(({ document }) => document);
  const remade = yield* remadeHooks({ action: "rollback", release, inputs, hooks, earlier: release }, run);
  return remade.map((object) => ({ object, how: "rollback", doubt: DOUBTS.atomic }));
}

/** The objects that Helm compares with. */
export function* heldBy(release: Deployed, run: LossContext): Asking<{ objects: KnownObject[]; revision: number }> {
  const listed = run.inventory.installedBy(release);
  // A render is needed only where the state lists no objects.
  const manifest = listsItsObjects(release)
    ? yield* recordedManifest(release, run)
    : yield* deployedManifest(release, run);
  const found = manifest ? objectsIn(manifest, release, run) : [];
  const objects = manifest?.revision === undefined ? new Set([...listed, ...found]) : found;
  return {
    objects: [...objects],
    revision: manifest?.revision ?? revisionOf(release),
  };
}

function* leavingOf(
  held: readonly KnownObject[],
  {
    release,
    next,
    rendering,
    documents,
  }: { release: Deployed; next: Proposed; rendering: Rendering; documents: Documents },
  run: LossContext,
): Asking<Going[]> {
  const isOtherChart =
    chartOrigin(release.inputs) !== chartOrigin(next.inputs) || !same(release.inputs.version, next.inputs.version);
  if (reusesValues(next.inputs) && isOtherChart) return held.map((object) => ({ object, doubt: DOUBTS.reused }));

  const isAbsent = (object: KnownObject): boolean => !documents.has(keyOf(object));
  // A postrender command gets other text from Holdfast than from Helm. A render of what is deployed tells whether that matters.
  const before = next.inputs.postrender && held.some(isAbsent) ? yield* renderDeployed(release, run) : undefined;
  const restOnLookup = new Set(rendering.restOnLookup);
  return held.flatMap((object): Going[] => {
    if (restOnLookup.has(keyOf(object))) return [{ object, doubt: DOUBTS.lookup }];
    const differs = before && !before.documents.has(keyOf(object));
    return isAbsent(object) ? [{ object, doubt: differs ? DOUBTS.differs : undefined }] : [];
  });
}

/** Whether an object that leaves the manifest counts, and whether Helm deletes it. */
function* fateOf({ object, doubt }: Going, release: Deployed, run: LossContext): Asking<Going[]> {
  const { live } = run;
  const seen = object.ref && (yield* live.clusterOf(object).get({ ...object.ref, whole: true }));
  if (seen !== undefined) {
    if (seen) noteSeen(object, seen, run);
    const how = !seen || seen.marks[RESOURCE_POLICY] === "keep" ? "kept" : undefined;
    if (counts(object, run)) return [{ object, doubt, how, isSeen: seen !== null }];
    return how || doubt ? [] : [{ object, doubt, how: "minor", isSeen: true }];
  }
  if (!mayMatter(object, run)) return [];

  const manifest = yield* deployedManifest(release, run);
  describe([object], manifest, run);
  const document = live.manifests.get(object);
  if (!counts(object, run)) {
    // A Service of no known type is worth blocking for only if it is sure to go.
    if (document || doubt) return [];
    live.manifests.set(object, LOAD_BALANCER);
    return [{ object, doubt: DOUBTS.untyped }];
  }
  if (!survivesUpgrade(document)) return [{ object, doubt }];
  return [manifest?.isCurrent ? { object, doubt, how: "kept" } : { object, doubt: doubt ?? DOUBTS.edited }];
}

function counts(object: KnownObject, { live }: LossContext): boolean {
  return live.worthOf(object) !== undefined || mayOwn(object);
}

/** The claims that go with the pods that a StatefulSet loses. */
function* scaledAway(
  set: KnownObject,
  { release, next, documents }: { release: Deployed; next: Proposed; documents: Documents },
  run: LossContext,
): Asking<Going[]> {
  const { ref } = set;
  const spec = documents.get(keyOf(set))?.document.spec;
  if (ref?.groupKind !== STATEFUL_SET || !isRecord(spec) || !templatesOf(spec).length) return [];
  // With `forceUpdate` Helm overwrites the whole object, an autoscaler's count too.
  const after = isTrue(next.inputs.forceUpdate) ? { ...UNSCALED, ...spec } : spec;
  const manifest = yield* deployedManifest(release, run);
  const before = manifest?.isCurrent ? manifest.documents.get(keyOf(set))?.document.spec : undefined;
  const believed = before ?? { ...after, replicas: Number(after.replicas ?? 1) + 1 };

  // Helm's patch takes out a count that leaves the chart, whoever has set it since.
  const sent =
    valueAt(before, "replicas") === undefined ? after : { ...after, replicas: after.replicas ?? UNSCALED.replicas };
  const scaling = { set, ref, before: believed, after: sent, believed: [believed], isApplied: true };
  const { claims, isLive } = yield* claimsScaledAway(scaling, run);
  const doubt = before || isLive ? undefined : DOUBTS.unsized;
  return claims.filter((claim) => run.live.worthOf(claim)).map((claim) => ({ object: claim, how: "scaled", doubt }));
}

/** A path stops where a secret begins, since its keys are secret too. */
function changedInputs(release: Deployed, next: Proposed): Path[] {
  const isInSecret = (path: Path): boolean => release.conceals([...path, "\0"]);
  return differences(release.inputs, next.inputs).flatMap(({ path, before }) => {
    if (before === MASKED) return [];
    const secretAt = path.findIndex((_, depth) => isInSecret(path.slice(0, depth + 1)));
    return RENDERED_FROM.includes(`${path[0]}`) ? [secretAt < 0 ? path : path.slice(0, secretAt + 1)] : [];
  });
}

function versionsOf(release: Deployed, next: Proposed): Drop["chartVersions"] {
  const [from, to] = [knownText(release.inputs.version), knownText(next.inputs.version)];
  return from && to && from !== to && !release.conceals(["version"]) ? { from, to } : undefined;
}
