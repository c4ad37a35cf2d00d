import type { Provider } from "../model/resources";
import { isTrue } from "../model/values";
import { isAtLeast, versionOf } from "../model/versions";

/** From this release a create fails on an existing object, unless `upsertExistingObjects` is on. */
export const REFUSES_EXISTING_SINCE = "4.29.0";
const SERVER_SIDE_APPLY_BY_DEFAULT = "4.0.0";

/** Whether creating an object that already exists takes it over in silence, rather than failing with "already exists". */
export function adoptsExisting(provider: Provider | undefined, env: NodeJS.ProcessEnv): boolean {
  const version = provider && versionOf(provider);
  const serverSide = provider?.inputs.enableServerSideApply ?? env.PULUMI_K8S_ENABLE_SERVER_SIDE_APPLY ?? isAtLeast(version, SERVER_SIDE_APPLY_BY_DEFAULT);
  const upsert = provider?.inputs.upsertExistingObjects ?? env.PULUMI_K8S_UPSERT_EXISTING_OBJECTS;
  return isTrue(serverSide) && (!isAtLeast(version, REFUSES_EXISTING_SINCE) || isTrue(upsert));
}
