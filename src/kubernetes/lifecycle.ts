import type { Deployed, Provider } from "../model/resources";
import { isTrue, knownText, valueAt } from "../model/values";
import { isAtLeast, versionOf } from "../model/versions";
import { listOf, textAt } from "./live-objects";
import { kindOf } from "./objects";

/** From this release a create fails on an existing object, unless `upsertExistingObjects` is on. */
export const REFUSES_EXISTING_SINCE = "4.29.0";
const SERVER_SIDE_APPLY_BY_DEFAULT = "4.0.0";

export function appliesServerSide(provider: Provider | undefined, env: NodeJS.ProcessEnv): boolean {
  const byDefault = isAtLeast(provider && versionOf(provider), SERVER_SIDE_APPLY_BY_DEFAULT);
  return isTrue(provider?.inputs.enableServerSideApply ?? env.PULUMI_K8S_ENABLE_SERVER_SIDE_APPLY ?? byDefault);
}

/** Whether creating an object that already exists takes it over in silence, rather than failing with "already exists". */
export function adoptsExisting(provider: Provider | undefined, env: NodeJS.ProcessEnv): boolean {
  const version = provider && versionOf(provider);
  const upsert = provider?.inputs.upsertExistingObjects ?? env.PULUMI_K8S_UPSERT_EXISTING_OBJECTS;
  return appliesServerSide(provider, env) && (!isAtLeast(version, REFUSES_EXISTING_SINCE) || isTrue(upsert));
}

const PROPAGATION_ANNOTATION = "pulumi.com/deletionPropagationPolicy";
const PROPAGATION_SINCE = "4.12.0";
/** Their pods keep running without them. A Namespace's contents and a CRD's instances are not spared this way. */
const POD_OWNERS: readonly (string | undefined)[] = ["apps/StatefulSet", "apps/Deployment", "apps/DaemonSet"];

/** Whether deleting this object leaves what it owns in place. The provider reads that from the deployed inputs. */
export function orphansDependents(resource: Deployed, provider: Provider | undefined): boolean {
  const policy = knownText(valueAt(resource.inputs, "metadata", "annotations", PROPAGATION_ANNOTATION));
  return policy?.toLowerCase() === "orphan" && isAtLeast(provider && versionOf(provider), PROPAGATION_SINCE);
}

/** Whether deleting this workload leaves its pods and claims in place. */
export function orphansItsPods(resource: Deployed, provider: Provider | undefined): boolean {
  return POD_OWNERS.includes(kindOf(resource)?.groupKind) && orphansDependents(resource, provider);
}

/** The field managers of tools that create objects, as against controllers that fill them in. */
const CREATORS = /^(kubectl|helm|argocd|kustomize-controller|pulumi-kubernetes|terraform)/i;
/** The state notes a resource once its object is ready, which the provider awaits for ten minutes. */
const LONGEST_CREATE_MS = 30 * 60_000;

/** Whether the state shows that the object was there before its resource, which imported it or took it over. */
export function existedBefore({ outputs, rawOutputs, created = "" }: Deployed): boolean {
  const born = textAt(outputs, "metadata", "creationTimestamp");
  if (Date.parse(created) - Date.parse(born) > LONGEST_CREATE_MS) return true;
  const own = textAt(outputs, "__fieldManager");
  const first = listOf(valueAt(rawOutputs, "metadata", "managedFields"))
    .filter((entry) => textAt(entry, "time") === born)
    .map((entry) => textAt(entry, "manager"));
  return own !== "" && !first.includes(own) && first.some((manager) => CREATORS.test(manager));
}
