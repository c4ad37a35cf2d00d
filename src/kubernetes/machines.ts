// Which of the resources that a kubeconfig derives from can be the cluster itself.
import { append, memoised } from "../model/collections";
import type { DeployedStack } from "../model/deployed-stack";
import type { Deployed } from "../model/resources";
import { isProviderType } from "../model/urn";
import { managedCluster } from "./managed-clusters";
import { KUBERNETES_PROVIDER } from "./objects";

/** No cluster runs on these. They are looked through, to what they derive from in turn. */
const CARRIERS: readonly RegExp[] = [
  // Scripts, generated values, and the cluster's own objects.
  /^(command|external|kubernetes|local|null|pulumi|pulumi-nodejs|pulumi-python|random|std|talos|time|tls):/,
  // Credentials, and their stores.
  /^(azuread|onepassword|vault):/,
  /:(iam|keyvault|kms|managedidentity|secretmanager|secretsmanager|serviceaccount|ssm)[/:]/i,
  /(Certificate|Credentials?|Key|KeyPair|Kubeconfig|Password|Secret|Token)$/i,
  // The nodes of a managed cluster.
  /(AgentPool|NodeGroup|NodePool)$/,
  // Addresses.
  /(Record|RecordSet|Eip|(Floating|Primary|Public|Reserved)Ip(Address)?|:(Global)?Address)$/i,
  /:(dns|route53)[/:]|^cloudflare:/,
];

/** A script or a dynamic resource that can delete something may be all there is of a cluster, as with `kind create cluster`. */
const mayMakeCluster = ({ type, inputs }: Deployed): boolean =>
  /^pulumi-(nodejs|python):dynamic/.test(type) || (type.startsWith("command:") && Boolean(inputs.delete));

const isCarrier = memoised((type: string) => CARRIERS.some((pattern) => pattern.test(type)));

/**
 * For each resource that a cluster runs on, by URN, the Kubernetes providers of that cluster. Where a kubeconfig derives
 * from a managed cluster, that is the one, and its other sources are mere settings.
 */
export function clusterHosts(stack: DeployedStack): Map<string, Deployed[]> {
  const hosts = new Map<string, Deployed[]>();
  for (const provider of stack.providers) {
    const found = provider.type === KUBERNETES_PROVIDER ? behindKubeconfig(provider, stack) : [];
    const managed = found.filter(({ type }) => managedCluster(type));
    for (const { urn } of managed.length ? managed : found) append(hosts, urn, provider);
  }
  return hosts;
}

function behindKubeconfig(provider: Deployed, stack: DeployedStack): Deployed[] {
  const urns = new Set(provider.propertyDependencies.kubeconfig);
  const found: Deployed[] = [];
  for (const urn of urns) {
    const source = stack.get(urn);
    if (!source || isProviderType(source.type)) continue;
    if (source.custom && (managedCluster(source.type) || !isCarrier(source.type))) found.push(source);
    else if (source.custom) for (const next of Object.values(source.propertyDependencies).flat()) urns.add(next);
    else for (const child of stack.childrenOf(source)) urns.add(child.urn);
  }
  return found.length ? found : [...urns].flatMap((urn) => stack.get(urn) ?? []).filter(mayMakeCluster);
}
