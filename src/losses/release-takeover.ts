// Helm upgrades whichever release has the name, and with takeOwnership it adopts whichever objects have its chart's names.
import { installedObject, type KnownObject } from "../inventory/inventory";
import { RELEASE_TYPE } from "../kubernetes/helm";
import { objectKey } from "../kubernetes/objects";
import { ask, type Asking } from "../model/asking";
import { sentInputs } from "../model/plugin-values";
import { holds, isTrue, UNKNOWN } from "../model/values";
import type { DeclaredStep } from "../plan/plan";
import { chartQuestion, documentsOf, keyOf } from "./helm/manifests";
import type { LossContext } from "./loss";
import type { ForeignRelease, ReleaseTakeover } from "./risk";
import { isAnotherRelease } from "./shared-deletion";
import { keyFor } from "./waiver-keys";

export function* releaseTakeovers(
  step: DeclaredStep,
  context: LossContext,
): Asking<(ForeignRelease | ReleaseTakeover)[]> {
  const { op, deployed, proposed, ref } = step;
  const { inventory } = context;
  if (proposed.type !== RELEASE_TYPE || op === "same" || step.imports || (ref && inventory.ignores(ref))) return [];
  const release = deployed && op === "update" ? inventory.objectOf(deployed) : undefined;
  if (release && (yield* isAnotherRelease(release, context))) {
    const key = keyFor("shared-object", "upgrade", release.resource, "another release");
    return [{ is: "foreign-release", release, cluster: context.live.clusterNameOf(release), key }];
  }
  return isTrue(proposed.inputs.takeOwnership) ? yield* adoptedObjects(step, context) : [];
}

function* adoptedObjects({ deployed, proposed, ref }: DeclaredStep, context: LossContext): Asking<ReleaseTakeover[]> {
  const { inventory, live } = context;
  const { provider } = proposed;
  const key = { is: "shared-object", verb: "adopt", subject: proposed.name } as const;
  const unseen = { is: "release-takeover", newcomer: proposed, key: { ...key, facts: [proposed.urn] } } as const;
  if (!provider || holds(proposed.inputs, UNKNOWN) || holds(provider.inputs, UNKNOWN)) return [unseen];
  const planned = live.planned(proposed);
  const question = chartQuestion(planned, { revision: "proposed", provider, inputs: sentInputs(proposed) }, context);
  const { value: rendering } = yield* ask("chart", question);
  if (!rendering) return [unseen];

  const own = new Set((deployed ? inventory.installedBy(deployed) : []).map(keyOf));
  const arriving = [...documentsOf(planned, rendering.objects, context).values()]
    .filter((each) => !own.has(objectKey(each.ref)) && !inventory.ignores(each.ref))
    .map((each) => installedObject(each.ref, planned));
  const taken: { object: KnownObject; managedBy: string }[] = [];
  for (const [object, seen] of yield* live.lookUp(arriving)) {
    const isDeclared = inventory.named(seen, provider).some(({ resource }) => !resource.retainOnDelete);
    const managedBy = isDeclared ? "another resource of this stack" : live.otherManagers.of(seen, provider);
    if (managedBy) taken.push({ object, managedBy });
  }
  if (!taken.length) return [];
  const shared = taken.map((each) => ({ ...each, worth: live.worthOf(each.object) ?? "other" }));
  const facts = [proposed.urn, ref ? objectKey(ref) : "", ...taken.map(({ object }) => keyOf(object)).sort()];
  return [{ ...unseen, shared, key: { ...key, facts } }];
}
