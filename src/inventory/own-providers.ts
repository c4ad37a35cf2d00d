import type { DeployedStack } from "../model/deployed-stack";
import type { Proposed, Provider } from "../model/resources";
import { isDefaultProvider, isProviderType } from "../model/urn";

/**
 * The provider whose version the program's author chose, by declaring this resource. A default provider counts at
 * its resources, since only they show whether a packaged component asked for it.
 */
export function usersOwnProvider(resource: Proposed, stack: DeployedStack): Provider | undefined {
  const provider = isProviderType(resource.type) ? resource : resource.provider;
  if (!provider || isDefaultProvider(provider.name) === (provider === resource)) return undefined;
  return stack.broughtBy(resource) ? undefined : provider;
}
