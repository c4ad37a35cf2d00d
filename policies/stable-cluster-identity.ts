import type { DeclaredStep } from "../src/plan/plan";
import { keyFor } from "../src/losses/waiver-keys";
import { defineRule } from "../src/judge/rule";
import { isRendering } from "../src/kubernetes/clusters";
import { GUARDED_KINDS } from "../src/kubernetes/kinds";
import { managedCluster } from "../src/kubernetes/managed-clusters";
import { kindOf, KUBERNETES_PROVIDER } from "../src/kubernetes/objects";
import { CLUSTER_IDENTIFIER_SINCE } from "../src/kubernetes/provider-config";
import { indexBy } from "../src/model/collections";
import type { Provider } from "../src/model/resources";
import { isAtLeast, versionOf } from "../src/model/versions";
import { capitalised, list } from "../src/model/words";
import { clusterBehind, identifierSetting } from "../src/report/advice";
import { whichCluster } from "../src/report/cluster-findings";
import { SAFE_WAYS } from "../src/report/safe-ways";
import { providerLabel, resourceLabel } from "../src/report/words";

function isExposed(provider: Provider): boolean {
  const { kubeconfig, clusterIdentifier } = provider.inputs;
  const takesOne =
    provider.type === KUBERNETES_PROVIDER &&
    isAtLeast(versionOf(provider), CLUSTER_IDENTIFIER_SINCE) &&
    !isRendering(provider);
  return takesOne && Boolean(kubeconfig) && clusterIdentifier === undefined;
}

export const stableClusterIdentity = defineRule({
  name: "stable-cluster-identity",
  title: "Stable cluster identity",
  description: "A Kubernetes provider should say which cluster it means, and keep to it.",
  level: "advisory",
  severity: "medium",
  remediation: "Set the provider's clusterIdentifier to the cluster's own unique ID.",
  link: "https://www.pulumi.com/registry/packages/kubernetes/api-docs/provider/",
  compares: true,

  onRisk(risk, { run: { stack, clusters, inventory } }) {
    if (risk.is !== "repointing") return undefined;
    const { from, to, identities } = risk;
    const before = clusters.server(from);
    const after = clusters.server(to);
    const vouchedFor =
      from.inputs.clusterIdentifier !== undefined && from.inputs.clusterIdentifier === to.inputs.clusterIdentifier;
    // An identifier vouches for a new address, but not for another context of the same file.
    const sameChoice = from.inputs.context === to.inputs.context && from.inputs.cluster === to.inputs.cluster;
    const seemsSame = vouchedFor ? sameChoice : clusters.compare(from, to) !== "different";
    const which = whichCluster(identities);
    if (!before || !after || before === after || (which ? identities?.before === identities?.after : seemsSame))
      return undefined;
    if (!stack.under(from).some((resource) => inventory.isGuarded(resource))) return undefined;
    return {
      urn: from.urn,
      summary: `The resources of ${providerLabel(from)} now point at another server, yet nothing is replaced.`,
      advice: [
        ...(which ? [which] : []),
        "If that is another cluster, Pulumi will update and delete objects there, and lose sight of those here.",
        SAFE_WAYS.putBack(),
      ],
      key: keyFor(undefined, "repoint", from, from.modified ?? "", to.urn),
    };
  },

  atEnd({ declared: steps }, { run }) {
    const { stack, inventory } = run;
    const guarded = steps.filter(({ proposed, deployed }) =>
      deployed ? inventory.isGuarded(deployed) : GUARDED_KINDS.has(kindOf(proposed)?.groupKind ?? ""),
    );
    const under = indexBy(guarded, ({ proposed }) => [proposed.provider?.urn]);
    const exposed = steps
      .map(({ proposed }) => proposed)
      .filter((provider) => under.has(provider.urn) && isExposed(provider) && !stack.broughtBy(provider))
      .sort((a, b) => (a.urn < b.urn ? -1 : 1));
    // The cause is new where a provider gets its first guarded object, or those objects their first kubeconfig.
    const wasThere = ({ deployed }: DeclaredStep): boolean =>
      Boolean(deployed && stack.providerOf(deployed)?.inputs.kubeconfig);
    const [first] = exposed;
    // A new provider's dependencies are not in the state, so a stack's only cluster is taken to be its own.
    const [only, another] = steps.map(({ proposed }) => proposed).filter(({ type }) => managedCluster(type));
    const old = first && stack.match(first);
    const cluster = old ? clusterBehind(old, run) : another ? undefined : only;
    return (
      first && {
        urn: first.urn,
        summary: `${capitalised(list(exposed.map(providerLabel)))} ${exposed.length > 1 ? "are" : "is"} one edit from replacement: a new address or certificate in the kubeconfig would delete what runs there.`,
        advice: [
          cluster
            ? SAFE_WAYS.setIdentifierOutput(resourceLabel(cluster))
            : SAFE_WAYS.setIdentifier(identifierSetting(first)),
        ],
        key: { verb: "unidentified", subject: first.name, facts: exposed.map(({ urn }) => urn) },
        standing: exposed.every(({ urn }) => under.get(urn)?.some(wasThere)),
      }
    );
  },
});
