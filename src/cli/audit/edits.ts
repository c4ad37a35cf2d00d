// The single edits that an audit tries on a deployed stack. What each would delete is for the plan and its losses to say.
import type { RunContext } from "../../inventory/run-context";
import { NAMESPACE } from "../../kubernetes/kinds";
import { kindOf, KUBERNETES_PROVIDER } from "../../kubernetes/objects";
import { STATEFUL_SET } from "../../kubernetes/stateful-sets";
import { indexBy } from "../../model/collections";
import { DeployedStack } from "../../model/deployed-stack";
import { redeclared, type Deployed, type Proposed } from "../../model/resources";
import { isRecord, knownText, type Properties, type Value } from "../../model/values";
import { providerLabel, resourceLabel } from "../../report/words";

/** No question that holds this address is put to anyone. */
export const MADE_UP_SERVER = "https://holdfast-audit.invalid";

/** Edits that do not bear on one another, and so can be planned together. */
export type Trial = { readonly proposed: readonly Proposed[] } | { readonly removed: readonly Deployed[] };

export interface Edit {
  readonly name: "address" | "data" | "scale-down" | "removal";
  /** Ends "If …". */
  readonly describe: (resource: Deployed) => string;
  readonly trials: (managed: readonly Deployed[], run: RunContext) => Trial[];
}

const fieldsOf = (value: Value | undefined): Properties => (isRecord(value) ? value : {});
const isKind = (resource: Deployed, ...kinds: string[]): boolean => kinds.includes(kindOf(resource)?.groupKind ?? "");

export function declaredWith(resource: Deployed, changes: Properties, { stack }: RunContext): Proposed {
  return {
    ...redeclared(resource, stack.providerOf(resource), { ...resource.inputs, ...changes }),
    rawInputs: { ...resource.rawInputs, ...changes },
  };
}

function kubeconfigFor(provider: Deployed, entry: object): string {
  const [context = "audit", cluster = "audit"] = [provider.inputs.context, provider.inputs.cluster].map(knownText);
  return JSON.stringify({
    clusters: [{ name: cluster, cluster: entry }],
    contexts: [{ name: context, context: { cluster } }],
    "current-context": context,
  });
}

function elsewhere(provider: Deployed, { clusters }: RunContext): string {
  return kubeconfigFor(provider, { ...clusters.connection(provider)?.cluster, server: MADE_UP_SERVER });
}

/**
 * Gives encrypted values stand-ins where that is safe. An output that alone is secret is taken to match its input.
 * Providers that declare a Namespace of one name are on different clusters, whatever their kubeconfigs say.
 */
export function standInForSecrets(deployed: readonly Deployed[]): void {
  const stack = new DeployedStack(deployed);
  const namespaces = indexBy(stack.live, (each) => (isKind(each, NAMESPACE) && !each.external ? [each.id] : []));
  const apart = [...namespaces.values()].flatMap((namesakes) => (namesakes.length > 1 ? namesakes : []));
  for (const [index, provider] of apart.map((each) => stack.providerOf(each)).entries())
    provider?.presume?.({ kubeconfig: kubeconfigFor(provider, { server: `${MADE_UP_SERVER}/${index}` }) });
  for (const resource of deployed) resource.presume?.({});
}

export function scaledToZero(managed: readonly Deployed[], run: RunContext, also: Properties = {}): Trial {
  const scaled = (set: Deployed): Proposed =>
    declaredWith(set, { spec: { ...fieldsOf(set.inputs.spec), replicas: 0, ...also } }, run);
  return { proposed: managed.filter((each) => isKind(each, STATEFUL_SET) && isRecord(each.inputs.spec)).map(scaled) };
}

export const EDITS: readonly Edit[] = [
  {
    name: "address",
    describe: (provider) => `${providerLabel(provider)} gets a kubeconfig with another address or certificate`,
    trials: (managed, run) => [
      {
        proposed: managed
          .filter(({ type, inputs }) => type === KUBERNETES_PROVIDER && inputs.kubeconfig)
          .map((provider) => declaredWith(provider, { kubeconfig: elsewhere(provider, run) }, run)),
      },
    ],
  },
  {
    name: "data",
    describe: (holder) => `the data of ${resourceLabel(holder)} changes`,
    trials(managed, run) {
      const holders = managed.filter((each) => isKind(each, "/ConfigMap", "/Secret"));
      const edited = (holder: Deployed): Proposed => {
        // What a secret holds is of no account here, only that it changes.
        holder.presume?.({ data: {}, stringData: {} });
        return declaredWith(holder, { data: { ...fieldsOf(holder.inputs.data), "holdfast-audit": "bmV3" } }, run);
      };
      // Two of them can take the same workload along, and one run would blame only the first.
      const groups = indexBy(holders, (holder) => [run.stack.dependentsOf(holder).length ? holder : "unused"]);
      return [...groups.values()].map((group) => ({ proposed: group.map(edited) }));
    },
  },
  {
    name: "scale-down",
    describe: (set) => `${resourceLabel(set)} is scaled down`,
    trials: (managed, run) => [scaledToZero(managed, run)],
  },
  {
    name: "removal",
    describe: (container) => `${resourceLabel(container)} leaves the program`,
    trials(managed, { inventory }) {
      // Things of one kind do not lie in one another.
      const kinds = indexBy(managed, (resource) => {
        const object = inventory.objectOf(resource);
        return object && (inventory.worthOf(object) ?? "stateless") !== "stateless" ? [object.kind] : [];
      });
      return [...kinds.values()].map((removed) => ({ removed }));
    },
  },
];
