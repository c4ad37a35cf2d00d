import { NAMESPACE } from "../../kubernetes/kinds";
import { KUBERNETES_PROVIDER } from "../../kubernetes/objects";
import { together, type Asking } from "../../model/asking";
import type { Deployed, Provider } from "../../model/resources";
import type { Identities, Loss } from "../changes";
import type { World } from "../world";

const SELECTING_KEYS = ["kubeconfig", "context", "cluster"];
/** It is printed as a value to paste. */
const UID = /^[\w-]{1,64}$/;

/** Says of a provider that is replaced for its address whether the cluster stays the same. */
export function* withIdentities(loss: Loss, world: World): Asking<Loss> {
  const isReaddressed =
    loss.is === "provider-replacement" &&
    loss.to.type === KUBERNETES_PROVIDER &&
    loss.reasons.some(({ key }) => SELECTING_KEYS.includes(key)) &&
    // The deployed address is not known, and the new one stands in for it.
    !loss.reasons.some(({ sealed }) => sealed);
  return isReaddressed ? { ...loss, identities: yield* compare(loss.cause, loss.to, world) } : loss;
}

/** The same for a provider that gets another address, and replaces nothing. */
export function* identitiesOf(from: Deployed, to: Provider, world: World): Asking<Identities | undefined> {
  const { clusters, stack, inventory } = world;
  if (to.type !== KUBERNETES_PROVIDER) return undefined;
  const [before, after] = [clusters.server(from), clusters.server(to)];
  const matters = before && after && before !== after && stack.under(from).some((each) => inventory.isGuarded(each));
  return matters ? yield* compare(from, to, world) : undefined;
}

/** The UID of kube-system is the usual identity of a cluster. */
function* compare(from: Provider, to: Provider, { live }: World): Asking<Identities> {
  const namespaces = yield* together(
    [from, to].map((provider) => live.of(provider).ask("object", { groupKind: NAMESPACE, name: "kube-system" })),
  );
  const [before, after] = namespaces.map((namespace) => UID.exec(namespace?.uid ?? "")?.[0]);
  return { before, after };
}
