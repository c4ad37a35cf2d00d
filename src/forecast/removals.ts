import { RENDERING_COMPONENTS } from "../kubernetes/kinds";
import { indexBy, memoised } from "../model/collections";
import type { Deployed } from "../model/resources";
import { ROOT_TYPE } from "../model/urn";
import { holds, UNKNOWN } from "../model/values";
import { casualtiesOf, outlives, type Casualty } from "./casualties";
import type { Certainty, Ending, Removal, Step } from "./changes";
import { identityOf, transition } from "./transitions";
import type { World } from "./world";

const POLICY = "no-guarded-removal";
/** Past this many separate removals, they are reported and waived as one. */
const MOST_SEPARATE = 10;

export interface Survivors {
  /** The step that continues a deployed resource. */
  stepOf(resource: Deployed): Step | undefined;
  hasChildren(step: Step): boolean;
  /** Whether an unknown value can have reached this component, which does not show its inputs. */
  mayHaveUnknownInputs(step: Step, missingChild: Deployed): boolean;
}

export interface Missing {
  readonly removed: readonly Deployed[];
  /** Missing from a component of the program's own that has unknown inputs, yet made other children. */
  readonly doubtful: ReadonlySet<Deployed>;
  readonly unrendered: readonly Deployed[];
}

/** Tells what the program dropped from what a preview could not list. */
export function sortMissing(missing: readonly Deployed[], survivors: Survivors, world: World): Missing {
  if (!world.setting.preview) return { removed: missing, doubtful: new Set(), unrendered: [] };
  const topOf = topmost(new Set(missing), world);
  const [removed, doubtful, unrendered] = [[] as Deployed[], new Set<Deployed>(), new Set<Deployed>()];
  const showsUnknown = memoised((step: Step) => holds(step.proposed.inputs, UNKNOWN));
  for (const resource of missing) {
    const owner = world.stack.get(topOf(resource).parent);
    const step = owner && !owner.custom && owner.type !== ROOT_TYPE ? survivors.stepOf(owner) : undefined;
    const renders = step !== undefined && RENDERING_COMPONENTS.has(step.proposed.type);
    const childless = step !== undefined && !survivors.hasChildren(step);
    const unknown =
      step !== undefined && (showsUnknown(step) || (childless && survivors.mayHaveUnknownInputs(step, resource)));
    if (owner && unknown && (renders || (childless && showsUnknown(step)))) unrendered.add(owner);
    else removed.push(resource);
    if (unknown) doubtful.add(resource);
  }
  return { removed, doubtful, unrendered: [...unrendered] };
}

/** Groups removed resources by cause: a removed parent, or a removed container such as a Namespace. */
export function removals({ removed, doubtful }: Missing, world: World): Pick<Ending, "removals" | "statelessRemovals"> {
  const going = new Set(removed);
  const topOf = topmost(going, world);
  const deleted = removed.filter(
    (resource) => !world.isLost(resource, "will") && !outlives(resource, (other) => going.has(other), world.stack),
  );
  const groups = [...indexBy(deleted, (resource) => [topOf(resource)])]
    .map(([cause, members]): Removal => {
      const certainty = members.every((member) => doubtful.has(member)) ? "may" : "will";
      const casualties = casualtiesOf(members, world.inventory);
      return {
        certainty,
        cause,
        causes: [cause],
        casualties,
        transition: transition(POLICY, "remove", cause, certainty),
        partOf: [],
      };
    })
    .sort((a, b) => b.casualties.length - a.casualties.length || (a.cause.urn < b.cause.urn ? -1 : 1))
    .filter(({ casualties, certainty }) => world.claim(casualties, certainty));
  const isStateless = ({ casualties }: Removal): boolean => casualties.every(({ worth }) => worth === "stateless");
  const separate = groups.filter((group) => !isStateless(group));
  return {
    removals: separate.length > MOST_SEPARATE ? [fold(separate)].flat() : separate,
    statelessRemovals: fold(groups.filter(isStateless))[0],
  };
}

function fold(groups: readonly Removal[]): Removal[] {
  const [first, second] = groups;
  if (!first || !second) return [...groups];
  const causes = groups.map(({ cause }) => cause);
  const certainty: Certainty = groups.some((group) => group.certainty === "will") ? "will" : "may";
  const casualties = new Map<unknown, Casualty>(
    groups.flatMap((group) => group.casualties).map((casualty) => [casualty.thing, casualty]),
  );
  const facts = [certainty, ...causes.map((cause) => identityOf(cause).join(" ")).sort()];
  const own = { policy: POLICY, verb: "remove", subject: `${causes.length}-resources`, facts };
  return [{ certainty, cause: first.cause, causes, casualties: [...casualties.values()], transition: own, partOf: [] }];
}

/** For each member of a set, its outermost ancestor that is in the set too. A saved preview lists removed children before their parents. */
function topmost(members: ReadonlySet<Deployed>, world: World): (resource: Deployed) => Deployed {
  const tops = new Map<Deployed, Deployed>();
  return (resource) => {
    const line = new Set<Deployed>();
    let top = resource;
    for (
      let next: Deployed | undefined = resource;
      next && members.has(next) && next.type !== ROOT_TYPE && !line.has(next);
      next = world.stack.get(top.parent)
    ) {
      top = tops.get(next) ?? next;
      line.add(next);
    }
    for (const member of line) tops.set(member, top);
    return top;
  };
}
