import { RELEASE } from "../kubernetes/kinds";
import { declared, kindOf } from "../kubernetes/objects";
import type { Provider } from "../model/resources";
import { knownText } from "../model/values";
import type { DeclaredStep } from "../plan/plan";
import type { KnownObject } from "../inventory/inventory";
import type { RunContext } from "../inventory/run-context";

const RUNS_PODS: readonly (string | undefined)[] = [
  "apps/Deployment",
  "apps/StatefulSet",
  "apps/DaemonSet",
  "batch/CronJob",
  RELEASE,
];

/** The namespaces in which this stack runs nothing, once these workloads are gone. */
export function namespacesEmptied(
  going: readonly KnownObject[],
  steps: readonly DeclaredStep[],
  { stack, inventory, clusters }: RunContext,
): string[] {
  if (!going.length) return [];
  const placeOf = (provider: Provider | undefined, namespace: string | undefined): string =>
    `${provider && clusters.server(provider)} ${namespace}`;
  const placeOfThing = ({ resource, ref }: KnownObject): string => placeOf(stack.providerOf(resource), ref?.namespace);
  const lost = new Set(going);
  const staying = stack.live
    .flatMap((resource) => inventory.objectOf(resource) ?? [])
    .filter((object) => RUNS_PODS.includes(object.ref?.groupKind) && !lost.has(object));
  const arriving = steps.flatMap(({ proposed, deployed }) => {
    const kind = deployed ? undefined : kindOf(proposed);
    if (!kind || !RUNS_PODS.includes(kind.groupKind)) return [];
    const namespace = knownText(declared(proposed, kind, "namespace"));
    return placeOf(proposed.provider, namespace ?? (proposed.provider && clusters.defaultNamespace(proposed.provider)));
  });
  const inUse = new Set([...staying.map(placeOfThing), ...arriving]);
  return [
    ...new Set(going.flatMap((object) => (inUse.has(placeOfThing(object)) ? [] : (object.ref?.namespace ?? [])))),
  ];
}
