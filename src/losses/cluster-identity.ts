// Whether a provider's new address is the cluster that it had.
import { NAMESPACE } from "../kubernetes/kinds";
import { KUBERNETES_PROVIDER } from "../kubernetes/objects";
import { together, type Asking } from "../model/asking";
import type { Provider } from "../model/resources";
import type { DeclaredStep } from "../plan/plan";
import type { Identities, LossContext, ProviderReplacement } from "./loss";
import type { Repointing } from "./risk";

const SELECTING_KEYS = ["kubeconfig", "context", "cluster"];
/** It is printed as a value to paste. */
const UID = /^[\w-]{1,64}$/;

/** For a provider that is replaced over its address. */
export function* identitiesOf(loss: ProviderReplacement, context: LossContext): Asking<Identities | undefined> {
  const isReaddressed =
    loss.to.type === KUBERNETES_PROVIDER &&
    loss.reasons.some(({ key }) => SELECTING_KEYS.includes(key)) &&
    // The deployed address is not known, and the new one stands in for it.
    !loss.reasons.some(({ sealed }) => sealed);
  return isReaddressed ? yield* compare(loss.cause, loss.to, context) : undefined;
}

/** For a provider that changes, and replaces nothing. */
export function* repointing(
  { providerChange: change, leftToUpdate }: DeclaredStep,
  context: LossContext,
): Asking<Repointing[]> {
  const { clusters, stack, inventory } = context;
  if (!change || change.reasons.length || change.to.type !== KUBERNETES_PROVIDER) return [];
  const { from, to } = change;
  const before = clusters.server(from);
  const after = clusters.server(to);
  const hasMoved = !leftToUpdate && before && after && before !== after;
  const matters = hasMoved && stack.under(from).some((resource) => inventory.isGuarded(resource));
  return [{ is: "repointing", from, to, identities: matters ? yield* compare(from, to, context) : undefined }];
}

/** The UID of kube-system is the usual identity of a cluster. */
function* compare(from: Provider, to: Provider, { live }: LossContext): Asking<Identities> {
  const namespaces = yield* together(
    [from, to].map((provider) => live.clusterAt(provider).ask("object", { groupKind: NAMESPACE, name: "kube-system" })),
  );
  const [before, after] = namespaces.map((namespace) => UID.exec(namespace?.uid ?? "")?.[0]);
  return { before, after };
}
