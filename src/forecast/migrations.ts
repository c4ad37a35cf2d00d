import { kindOf } from "../kubernetes/objects";
import { ask, type Asking } from "../model/asking";
import { indexBy, memoised } from "../model/collections";
import type { Deployed, Proposed, Resource, Settled } from "../model/resources";
import { ROOT_TYPE } from "../model/urn";
import { isRecord, knownText, valueAt } from "../model/values";
import type { Loss, Step } from "./changes";
import type { World } from "./world";

interface Suspect {
  readonly twin: Deployed;
  /** The outermost resource above both, which may carry the migration. */
  readonly owner: Deployed;
  readonly withheld: Loss[];
}

function nameOf(resource: Resource): string | undefined {
  const [kind, name] = [kindOf(resource), knownText(valueAt(resource.inputs, "metadata", "name"))];
  return kind && name && JSON.stringify([kind.groupKind, valueAt(resource.inputs, "metadata", "namespace"), name]);
}

/**
 * `stateMigrations` give the resources below another one new URNs, and no policy is told. That looks like a rename with
 * no alias. An update has saved the migration by the time of the resource's step. A preview shows it only at its end.
 */
export class Migrations {
  readonly #suspects = new Map<string, Suspect>();

  constructor(
    private readonly world: World,
    private readonly steps: ReadonlyMap<string, Step>,
  ) {}

  /** The deployed resource that an unmatched one is now known to continue. */
  *predecessorOf(proposed: Proposed): Asking<Deployed | undefined> {
    const name = nameOf(proposed);
    const owner = name === undefined ? undefined : this.#ownerOf(proposed);
    const twin = owner && this.#below(owner).get(name)?.[0];
    if (!owner || !twin || this.steps.has(twin.urn)) return undefined;
    if (this.world.start.preview) return void this.#suspects.set(proposed.urn, { twin, owner, withheld: [] });
    const { value: ids } = yield* ask("savedIds", { after: owner.urn });
    return ids && ids[proposed.urn] === twin.id && !(twin.urn in ids) ? twin : undefined;
  }

  /** Holds a seeming rename back until the end. */
  withhold(proposed: Proposed, loss: Loss | undefined): Loss | undefined {
    const suspect = loss?.is === "collision" && loss.how === "renamed" ? this.#suspects.get(proposed.urn) : undefined;
    if (suspect && loss) suspect.withheld.push(loss);
    return suspect ? undefined : loss;
  }

  /** A previewed create has no `status`. A kind that never has one goes with its neighbours, and the update checks it. */
  *finish(settled: ReadonlyMap<string, Settled>): Asking<{ migrated: Set<Deployed>; renames: Loss[] }> {
    const suspects = [...this.#suspects].filter(([, { twin }]) => !settled.has(twin.urn));
    const hasStatus = ([urn]: (typeof suspects)[number]): boolean => isRecord(settled.get(urn)?.outputs?.status);
    // An import has one too, and only the engine's steps tell them apart. `guardedUp` uses a plan, and that allows no migration.
    const { value } = suspects.some(hasStatus) ? yield* ask("children", { exclude: [] }) : {};
    const continued = value && new Set(value === "deferred" ? [] : value.continued);
    const shows = (suspect: (typeof suspects)[number]): boolean => continued?.has(suspect[0]) ?? hasStatus(suspect);
    const owners = new Set(suspects.filter(shows).map(([, { owner }]) => owner));
    const migrated = new Set(
      suspects
        .filter((each) => shows(each) || (owners.has(each[1].owner) && !isRecord(each[1].twin.outputs.status)))
        .map(([, { twin }]) => twin),
    );
    const renames = [...this.#suspects.values()].flatMap(({ twin, withheld }) => (migrated.has(twin) ? [] : withheld));
    return { migrated, renames };
  }

  #ownerOf({ parent }: Proposed): Deployed | undefined {
    let owner: Deployed | undefined;
    for (let step = this.steps.get(parent ?? ""); step; step = this.steps.get(step.proposed.parent ?? "")) {
      if (step.proposed.type !== ROOT_TYPE) owner = step.deployed ?? owner;
    }
    return owner;
  }

  readonly #below = memoised((owner: Deployed) => {
    const family = new Set([owner]);
    for (const member of family) for (const child of this.world.stack.childrenOf(member)) family.add(child);
    return indexBy(family, (member) => [member.custom && !member.external ? nameOf(member) : undefined]);
  });
}
