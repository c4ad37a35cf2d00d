import { RELEASE } from "../kubernetes/kinds";
import { declared, kindOf } from "../kubernetes/objects";
import type { Provider } from "../model/resources";
import { knownText } from "../model/values";
import type { Step } from "./changes";
import type { Thing } from "./inventory";
import type { World } from "./world";

const RUNS_PODS: readonly (string | undefined)[] = [
  "apps/Deployment",
  "apps/StatefulSet",
  "apps/DaemonSet",
  "batch/CronJob",
  RELEASE,
];

/** The namespaces in which this stack runs nothing, once these workloads are gone. */
export function namespacesEmptied(
  going: readonly Thing[],
  steps: readonly Step[],
  { stack, inventory, clusters }: World,
): string[] {
  if (!going.length) return [];
  const placeOf = (provider: Provider | undefined, namespace: string | undefined): string =>
    `${provider && clusters.server(provider)} ${namespace}`;
  const placeOfThing = ({ resource, object }: Thing): string => placeOf(stack.providerOf(resource), object?.namespace);
  const lost = new Set(going);
  const staying = stack.live
    .flatMap((resource) => inventory.thingOf(resource) ?? [])
    .filter((thing) => RUNS_PODS.includes(thing.object?.groupKind) && !lost.has(thing));
  const arriving = steps.flatMap(({ proposed, deployed }) => {
    const kind = deployed ? undefined : kindOf(proposed);
    if (!kind || !RUNS_PODS.includes(kind.groupKind)) return [];
    const namespace = knownText(declared(proposed, kind, "namespace"));
    return placeOf(proposed.provider, namespace ?? (proposed.provider && clusters.defaultNamespace(proposed.provider)));
  });
  const inUse = new Set([...staying.map(placeOfThing), ...arriving]);
  return [
    ...new Set(going.flatMap((thing) => (inUse.has(placeOfThing(thing)) ? [] : (thing.object?.namespace ?? [])))),
  ];
}
