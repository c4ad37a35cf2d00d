import { RENDERING_COMPONENTS } from "../kubernetes/kinds";
import type { Asking } from "../model/asking";
import { indexBy, memoised } from "../model/collections";
import type { Deployed } from "../model/resources";
import { ROOT_TYPE } from "../model/urn";
import { holds, UNKNOWN } from "../model/values";
import { casualtiesOf, outermost, outlives } from "./casualties";
import type { Removal, Step, Unrendered } from "./changes";
import type { Collisions } from "./collisions";
import { engineStep } from "./decisions";
import { learnManifests } from "./manifests";
import { transition } from "./transitions";
import { lookInside, type Hidden } from "./unrendered";
import type { World } from "./world";

export interface Survivors {
  /** The step that continues a deployed resource. */
  stepOf(resource: Deployed): Step | undefined;
  hasChildren(step: Step): boolean;
  /** Whether an unknown value can have reached this component, which does not show its inputs. */
  mayHaveUnknownInputs(step: Step, missingChild: Deployed): boolean;
  /** The URNs of the resources that such a value comes from. */
  sourcesOfUnknown(step: Step, missingChild: Deployed): readonly string[];
}

export interface Missing {
  readonly removed: readonly Deployed[];
  /** Missing from a component of the program's own that has unknown inputs, yet made other children. */
  readonly doubtful: ReadonlySet<Deployed>;
  readonly unrendered: readonly Unrendered[];
}

/** Tells what the program dropped from what a preview could not list. */
export function* sortMissing(missing: readonly Deployed[], survivors: Survivors, world: World): Asking<Missing> {
  if (!world.start.preview) return { removed: missing, doubtful: new Set(), unrendered: [] };
  const topOf = topmost(new Set(missing), world);
  const [removed, doubtful, hidden] = [[] as Deployed[], new Set<Deployed>(), [] as Hidden[]];
  const showsUnknown = memoised((step: Step) => holds(step.proposed.inputs, UNKNOWN));
  for (const resource of missing) {
    const owner = world.stack.get(topOf(resource).parent);
    const step = owner && !owner.custom && owner.type !== ROOT_TYPE ? survivors.stepOf(owner) : undefined;
    const renders = step !== undefined && RENDERING_COMPONENTS.has(step.proposed.type);
    const childless = step !== undefined && !survivors.hasChildren(step);
    const unknown =
      step !== undefined && (showsUnknown(step) || (childless && survivors.mayHaveUnknownInputs(step, resource)));
    if (owner && unknown && (renders || (childless && showsUnknown(step)))) {
      hidden.push({ child: resource, component: owner, sources: survivors.sourcesOfUnknown(step, resource) });
      continue;
    }
    removed.push(resource);
    if (unknown) doubtful.add(resource);
  }
  const inside = yield* lookInside(hidden, world);
  return { removed: [...removed, ...inside.removed], doubtful, unrendered: inside.unrendered };
}

/** Groups removed resources by cause: a removed parent, or a removed container such as a Namespace. */
export function* removals(
  { removed, doubtful }: Missing,
  takenOver: Collisions["takenOver"],
  world: World,
): Asking<Removal[]> {
  const { stack, inventory } = world;
  const topOf = topmost(new Set(removed), world);
  const targets = new Set(removed.map(({ deletedWith }) => deletedWith));
  const gone = new Set<Deployed>();
  for (const resource of removed.filter(({ urn }) => targets.has(urn))) {
    // A policy is never shown a `.get`. One that is deployed, or that a retained resource has become, only seems to go.
    const seemsSure = !resource.external && !resource.retainOnDelete && !doubtful.has(resource);
    if (seemsSure || (yield* engineStep(resource))?.op === "delete") gone.add(resource);
  }
  const deleted = removed.filter((resource) => !outlives(resource, (other) => gone.has(other), stack));
  yield* learnManifests(deleted, world);
  return outermost(
    [...indexBy(deleted, (resource) => [topOf(resource)])].map(([cause, members]): Removal => {
      const certainty = members.every((member) => doubtful.has(member)) ? "may" : "will";
      const harmful = members.filter((member) => !member.retainOnDelete && inventory.isGuarded(member));
      const takeovers = harmful.flatMap((member) => takenOver.get(inventory.thingOf(member)) ?? []);
      return {
        is: "removal",
        certainty,
        cause,
        deleted: members,
        casualties: casualtiesOf(members, inventory),
        transition: transition("removal", "remove", cause, certainty),
        partOf: [],
        follows: takeovers.length === harmful.length ? takeovers : [],
      };
    }),
  );
}

/** An alias onto a component is stopped as a replacement, before its step. But nothing replaces the object, so it is a removal too. */
export function abandoned(steps: readonly Step[]): Removal[] {
  return steps
    .flatMap(({ losses }) => losses)
    .flatMap((loss): Removal | [] =>
      loss.is === "replacement" && loss.reasons.some(({ source, certain }) => source === "type" && certain)
        ? {
            ...loss,
            is: "removal",
            transition: transition("removal", "remove", loss.cause, "will"),
            partOf: [],
            follows: [loss.transition],
          }
        : [],
    );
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
