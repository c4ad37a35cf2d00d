import { CLAIM, CRD, NAMESPACE } from "../../kubernetes/kinds";
import { adoptsExisting } from "../../kubernetes/lifecycle";
import { objectKey } from "../../kubernetes/objects";
import { ask, type Asking } from "../../model/asking";
import type { Deployed, Settled } from "../../model/resources";
import { isRecord } from "../../model/values";
import type { Loss, Step, Takeover } from "../changes";
import type { World } from "../world";
import type { Sightings } from "./sightings";

const WATCHED = [NAMESPACE, CRD, CLAIM];
/** The API server refuses to delete these. */
const LASTING_NAMESPACES = ["default", "kube-system", "kube-public"];

/** Whether a resource is created onto a Namespace, CRD or claim that exists. Its contents are still to be added. */
export function* takeover(
  { proposed, deployed, object }: Pick<Step, "proposed" | "deployed" | "object">,
  { inventory, clusters, stack, live }: World,
  seen: Sightings,
): Asking<{ exists?: boolean; loss?: Takeover }> {
  if (!object || !WATCHED.includes(object.groupKind) || inventory.ignores(object)) return {};
  const before = deployed && inventory.thingOf(deployed)?.object;
  if (before && objectKey(before) === objectKey(object)) return {};
  const isHeld = inventory
    .named(object, proposed.provider)
    .some(({ resource }) => clusters.compare(stack.providerOf(resource), proposed.provider) !== "different");
  if (isHeld || deployed?.pendingReplacement || !adoptsExisting(proposed.provider, clusters.host.env)) return {};
  const cluster = live.of(proposed.provider);
  const found = cluster.lacks.has(object.namespace) ? null : yield* cluster.get(object);
  if (found === null && object.groupKind === NAMESPACE) cluster.lacks.add(object.name);
  if (!found) return found === null ? { exists: false } : {};
  const thing = seen.declaredBy(proposed, found);
  const worth = seen.worthOf(thing);
  if (!worth || (object.groupKind === NAMESPACE && LASTING_NAMESPACES.includes(object.name))) return { exists: true };
  return {
    exists: true,
    loss: {
      is: "takeover",
      certainty: "will",
      newcomer: proposed,
      object,
      casualties: [{ thing, worth, within: undefined }],
      transition: { is: "collision", verb: "adopt", subject: proposed.name, facts: [proposed.urn, objectKey(object)] },
      partOf: [],
      follows: [],
    },
  };
}

/** A Namespace or a CRD counts by what it holds, and a claim by itself. */
export function holdsOthers({ casualties }: Loss): boolean {
  return casualties.some(({ foreign, within, worth }) => foreign && (within !== undefined || worth === "data"));
}

/** Tells takeovers from imports, since a policy is not shown the `import` option. */
export class Takeovers {
  readonly #withheld: Takeover[] = [];

  constructor(private readonly world: World) {}

  /** An update saves an import before it shows the resource to a policy. A preview tells only at its end. */
  *observe(loss: Takeover, deployed: Deployed | undefined): Asking<Takeover[]> {
    if (this.world.start.preview) {
      this.#withheld.push(loss);
      return [];
    }
    const { urn } = loss.newcomer;
    const saved = (yield* ask("savedIds", { after: urn })).value?.[urn];
    return saved !== undefined && (deployed?.external || saved !== deployed?.id) ? [] : [loss];
  }

  /** An import reads the object with its `status`, which a previewed create lacks. */
  finish(settled: ReadonlyMap<string, Settled>): Takeover[] {
    return this.#withheld.filter(({ newcomer }) => !isRecord(settled.get(newcomer.urn)?.outputs?.status));
  }
}
