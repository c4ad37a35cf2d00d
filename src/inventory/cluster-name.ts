import { quoted } from "../model/escape";
import type { Deployed, Provider } from "../model/resources";
import { isDefaultProvider } from "../model/urn";
import { knownText } from "../model/values";
import type { RunContext } from "./run-context";

/**
 * What to call the cluster that a deployed provider, as it is now `configured`, leads to. Nothing comes out of a secret.
 * Where a file decides, its context comes first: a clusterIdentifier says only which cluster was meant.
 */
export function clusterName(deployed: Deployed, configured: Provider, { clusters }: RunContext): string {
  const isPinned = clusters.isPinned(configured);
  const isSecret = deployed.conceals(["context"]) || (isPinned && deployed.conceals(["kubeconfig"]));
  const context = isSecret ? undefined : clusters.connection(configured)?.context;
  const identifier = deployed.conceals(["clusterIdentifier"])
    ? undefined
    : knownText(deployed.inputs.clusterIdentifier);
  const name = isPinned ? (identifier ?? context) : (context ?? identifier);
  if (name) return `cluster ${quoted(name)}`;
  return isDefaultProvider(deployed.name)
    ? "the default provider's cluster"
    : `the cluster of provider ${quoted(deployed.name)}`;
}
