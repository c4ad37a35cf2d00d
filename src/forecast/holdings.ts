import type { Thing } from "./inventory";
import type { World } from "./world";

/** All that the deployed stack has to lose. */
export function guardedThings({ stack, inventory }: World): Thing[] {
  return stack.all
    .flatMap((resource) => [inventory.thingOf(resource) ?? [], inventory.installedBy(resource)].flat())
    .filter((thing) => inventory.worthOf(thing) !== undefined);
}
