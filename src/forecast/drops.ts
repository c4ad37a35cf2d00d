// What a Helm upgrade deletes: the objects that leave the manifest, and the claims of a StatefulSet that it scales down.
import { chartOrigin, listsItsObjects, RESOURCE_POLICY, reusesValues, survivesUpgrade } from "../kubernetes/helm";
import { LOAD_BALANCER, VOLUME } from "../kubernetes/kinds";
import { accessOf } from "../kubernetes/live-objects";
import { type ObjectName } from "../kubernetes/objects";
import { claimNamed, claimsTakenByScaling, STATEFUL_SET } from "../kubernetes/stateful-sets";
import { diskFate } from "../kubernetes/volumes";
import { ask, together, type Asking } from "../model/asking";
import type { Rendering } from "../model/chart-questions";
import { indexBy } from "../model/collections";
import { differences, same } from "../model/difference";
import { matchesGlob } from "../model/glob";
import type { Path } from "../model/paths";
import type { Answer } from "../model/questions";
import type { Deployed, Proposed } from "../model/resources";
import { isRecord, isTrue, knownText, MASKED, valueAt } from "../model/values";
import { spread } from "./casualties";
import type { Drop } from "./changes";
import type { Thing } from "./inventory";
import {
  deployedManifest,
  describe,
  documentsOf,
  isEdited,
  keyOf,
  mayMatter,
  mayOwn,
  renderDeployed,
  type Documents,
} from "./manifests";
import { transition, type Transition } from "./transitions";
import type { World } from "./world";

/** An object that the upgrade deletes, or may where there is a `doubt`. */
interface Going {
  readonly thing: Thing;
  readonly doubt: string | undefined;
  /** A `minor` one is not guarded, and matters only for what it owns. */
  readonly how?: "kept" | "scaled" | "minor" | undefined;
  /** What the cluster said of it. */
  readonly live?: Answer<"object">;
}

const DOUBTS = {
  reused: "reuseValues keeps the deployed chart's defaults, which a render of another chart cannot",
  differs: "a render of the deployed inputs lacks it too, so the chart renders differently than it deploys",
  edited: "the chart marks it to be kept, but its files are newer than the deployment, so the mark may not be deployed",
  untyped: "a Service may be a LoadBalancer, and the deployed manifest could not be had",
  unsized: "its claims go when it scales down, and the deployed manifest could not be had",
};

/** The inputs that decide what a chart renders. */
const RENDERED_FROM = ["chart", "repositoryOpts", "version", "values", "postrender", "reuseValues", "resetValues"];

/** At most three: what will go, what may, and what matters only if it owns something. */
export function* dropsOf(release: Deployed, next: Proposed, answer: Answer<"chart">, world: World): Asking<Drop[]> {
  const { things: all, revision } = yield* heldBy(release, world);
  const held = all.filter((thing) => mayMatter(thing, world));
  const documents = documentsOf(release, answer.value?.objects ?? [], world);
  const leaving = answer.value
    ? yield* leavingOf(held, { release, next, rendering: answer.value, documents }, world)
    : held.map((thing) => ({ thing, doubt: `the chart could not be rendered: ${answer.unanswered}` }));
  const minor = answer.value ? all.filter((thing) => !documents.has(keyOf(thing)) && !mayMatter(thing, world)) : [];
  const fates = yield* together([
    ...[...leaving, ...minor.map((thing) => ({ thing, doubt: undefined }))].map((going) => fateOf(going, world)),
    ...held.map((thing) => scaledAway(thing, documents, next, world)),
  ]);

  // A waiver holds for these objects of this revision. So does one for more of them, granted with less evidence.
  const waivedBy = (things: readonly Thing[]): Transition =>
    transition("drop", "drop", release, `${revision}`, ...things.map(keyOf).sort());
  const everything = waivedBy(held.filter((thing) => counts(thing, world)));
  const groups = indexBy(fates.flat(), ({ how, doubt }) => [how === "minor" ? how : doubt ? "may" : "will"]);
  return (["will", "may", "minor"] as const).flatMap((group): Drop[] => {
    const members = groups.get(group) ?? [];
    const going = members.filter(({ how }) => how !== "kept");
    if (!going.length) return [];
    const certainty = group === "may" ? group : "will";
    const scalesDown = going.some(({ how }) => how === "scaled");
    const [things, own] = [going.map(({ thing }) => thing), waivedBy(going.map(({ thing }) => thing))];
    const casualties = spread(things, world.inventory);
    return [
      {
        is: "drop",
        certainty,
        cause: release,
        casualties,
        changed: changedInputs(release, next),
        chartVersions: versionsOf(release, next),
        isEdited: answer.value !== undefined && isEdited(release, answer.value),
        doubts: [...new Set(going.flatMap(({ doubt }) => doubt ?? []))],
        leaving: going.filter(({ how }) => how !== "scaled").map(({ thing }) => thing),
        deletingDisks: held.filter(
          (thing) =>
            thing.object?.groupKind === VOLUME && diskFate(documents.get(keyOf(thing))?.document.spec) === "deleted",
        ),
        scalesDown,
        seesLiveObjects: going.some(({ live }) => live?.value),
        unanswered: going.find(({ live }) => live?.unanswered)?.live?.unanswered,
        transition: own,
        partOf: [waivedBy(members.map(({ thing }) => thing)), ...(scalesDown || group === "minor" ? [] : [everything])],
        follows: world.record(casualties, certainty, own),
      },
    ];
  });
}

/** The objects that Helm compares with. */
function* heldBy(release: Deployed, world: World): Asking<{ things: Thing[]; revision: number }> {
  const listed = new Map(world.inventory.installedBy(release).map((thing) => [keyOf(thing), thing]));
  const manifest = listsItsObjects(release) ? undefined : yield* deployedManifest(release, world);
  const found = [...(manifest?.documents ?? [])].map(
    ([key, { object }]) => listed.get(key) ?? installed(object, release),
  );
  const things = manifest?.revision === undefined ? new Set([...listed.values(), ...found]) : found;
  return {
    things: [...things],
    revision: manifest?.revision ?? Number(valueAt(release.outputs, "status", "revision") ?? 0),
  };
}

function* leavingOf(
  held: readonly Thing[],
  {
    release,
    next,
    rendering,
    documents,
  }: { release: Deployed; next: Proposed; rendering: Rendering; documents: Documents },
  world: World,
): Asking<Going[]> {
  const isOtherChart =
    chartOrigin(release.inputs) !== chartOrigin(next.inputs) || !same(release.inputs.version, next.inputs.version);
  if (reusesValues(next.inputs) && isOtherChart) return held.map((thing) => ({ thing, doubt: DOUBTS.reused }));

  const isAbsent = (thing: Thing): boolean => !documents.has(keyOf(thing));
  // Where the templates do not tell whether a render misleads, a render of what is deployed does.
  const isOpaque = !rendering.unsteady || Boolean(next.inputs.postrender);
  const before = isOpaque && held.some(isAbsent) ? yield* renderDeployed(release, world) : undefined;
  return held.flatMap((thing): Going[] => {
    const { on } =
      rendering.unsteady?.find(
        ({ kind, name, mayVanish }) =>
          (mayVanish || isAbsent(thing)) && matchesGlob(kind, thing.kind) && matchesGlob(name, thing.name),
      ) ?? {};
    if (on) return [{ thing, doubt: `a template decides by ${on}, which only the real upgrade can evaluate` }];
    const differs = before && !before.documents.has(keyOf(thing));
    return isAbsent(thing) ? [{ thing, doubt: differs ? DOUBTS.differs : undefined }] : [];
  });
}

/** Whether an object that leaves the manifest counts, and whether Helm deletes it. */
function* fateOf({ thing, doubt }: Going, world: World): Asking<Going[]> {
  const { inventory } = world;
  const live = yield* liveCopy(thing, world);
  if (live.value !== undefined) {
    if (live.value)
      inventory.installedAs.set(thing, { spec: live.value.spec, metadata: { finalizers: [...live.value.finalizers] } });
    const how = !live.value || live.value.marks[RESOURCE_POLICY] === "keep" ? "kept" : undefined;
    if (counts(thing, world)) return [{ thing, doubt, how, live }];
    return how || doubt ? [] : [{ thing, doubt, how: "minor", live }];
  }
  if (!mayMatter(thing, world)) return [];

  const manifest = yield* deployedManifest(thing.resource, world);
  describe([thing], manifest, world);
  const document = inventory.installedAs.get(thing);
  if (!counts(thing, world)) {
    // A Service of no known type is worth blocking for only if it is sure to go.
    if (document || doubt) return [];
    inventory.installedAs.set(thing, LOAD_BALANCER);
    return [{ thing, doubt: DOUBTS.untyped, live }];
  }
  if (!survivesUpgrade(document)) return [{ thing, doubt, live }];
  return [manifest?.isCurrent ? { thing, doubt, how: "kept" } : { thing, doubt: doubt ?? DOUBTS.edited, live }];
}

function counts(thing: Thing, { inventory }: World): boolean {
  return inventory.worthOf(thing) !== undefined || mayOwn(thing);
}

function* liveCopy({ object, resource }: Thing, { stack, inventory }: World): Asking<Answer<"object">> {
  const access = accessOf(inventory.reachedBy(stack.providerOf(resource)));
  if (!access || !object) return {};
  const { groupKind, namespace, name } = object;
  return yield* ask("object", { access, groupKind, namespace, name, whole: true });
}

/** The claims that go with the pods that a StatefulSet loses. */
function* scaledAway(thing: Thing, documents: Documents, next: Proposed, world: World): Asking<Going[]> {
  const after = documents.get(keyOf(thing))?.document.spec;
  if (thing.object?.groupKind !== STATEFUL_SET || !isRecord(after)) return [];
  const oneMore = { ...after, replicas: Number(after.replicas ?? 1) + 1 };
  if (!claimsTakenByScaling(thing.name, oneMore, after).names.length) return [];

  const { namespace, name } = thing.object;
  // Helm sets the live count to the chart's. Where the chart gives none, an autoscaler's stands, unless Helm overwrites the object.
  const live =
    "replicas" in after || isTrue(next.inputs.forceUpdate) ? (yield* liveCopy(thing, world)).value : undefined;
  const manifest = live ? undefined : yield* deployedManifest(thing.resource, world);
  const before = live
    ? live.spec
    : manifest?.isCurrent
      ? manifest.documents.get(keyOf(thing))?.document.spec
      : undefined;
  return claimsTakenByScaling(name, before ?? oneMore, after)
    .names.map((claim) => installed(claimNamed(claim, namespace), thing.resource))
    .filter((claim) => world.inventory.worthOf(claim))
    .map((claim) => ({ thing: claim, how: "scaled", doubt: before ? undefined : DOUBTS.unsized }));
}

function installed(object: ObjectName, release: Deployed): Thing {
  return { kind: object.kind, name: object.name, object, resource: release, installed: true };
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
