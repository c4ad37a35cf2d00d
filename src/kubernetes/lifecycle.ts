import type { Deployed, Provider } from "../model/resources";
import { isTrue, knownText, valueAt } from "../model/values";
import { isAtLeast, versionOf } from "../model/versions";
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

export const PROPAGATION_ANNOTATION = "pulumi.com/deletionPropagationPolicy";
const PROPAGATION_SINCE = "4.12.0";
/** Their pods keep running without them. A Namespace's contents and a CRD's instances are not spared this way. */
const POD_OWNERS: readonly (string | undefined)[] = ["apps/StatefulSet", "apps/Deployment", "apps/DaemonSet"];

/** Whether deleting this workload leaves its pods and claims in place. The provider reads that from the deployed inputs. */
export function orphansItsPods(resource: Deployed, provider: Provider | undefined): boolean {
  const policy = knownText(valueAt(resource.inputs, "metadata", "annotations", PROPAGATION_ANNOTATION));
  return (
    policy?.toLowerCase() === "orphan" &&
    POD_OWNERS.includes(kindOf(resource)?.groupKind) &&
    isAtLeast(provider && versionOf(provider), PROPAGATION_SINCE)
  );
}
