import { ask, type Asking } from "../model/asking";
import { indexBy } from "../model/collections";
import type { Deployed } from "../model/resources";
import type { Unrendered } from "./changes";
import type { World } from "./world";

/** A deployed resource below such a component, and those whose unknown outputs hide it. */
export interface Hidden {
  readonly child: Deployed;
  readonly component: Deployed;
  readonly sources: readonly string[];
}

/** Tells which hidden children are removed, by one more preview in which their sources do not change. */
export function* lookInside(
  hidden: readonly Hidden[],
  world: World,
): Asking<{ removed: Deployed[]; unrendered: Unrendered[] }> {
  const atStake = [...indexBy(hidden, ({ component }) => [component])].filter(([, members]) =>
    members.some(({ child }) => world.inventory.isGuarded(child)),
  );
  const sources = new Set(atStake.flatMap(([, members]) => members.flatMap((member) => member.sources)));
  const exclude = [...sources].filter((urn) => world.stack.get(urn)?.custom).sort();
  const { value, unanswered } = exclude.length ? yield* ask("children", { exclude }) : {};
  if (value === "deferred") return { removed: [], unrendered: [] };

  const [continued, parents] = [new Set(value?.continued), new Set(value?.parents)];
  const [removed, unrendered] = [[] as Deployed[], [] as Unrendered[]];
  for (const [component, members] of atStake) {
    const missing = members.flatMap(({ child }) => (continued.has(child.urn) ? [] : [child]));
    if (parents.has(component.urn) || missing.length < members.length) removed.push(...missing);
    else unrendered.push({ component, unanswered });
  }
  return { removed, unrendered };
}
