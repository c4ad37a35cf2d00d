// Who manages a live object, apart from this stack.
import { declaresWhole, isClientSide, isSurelyPatch } from "../kubernetes/field-managers";
import { RELEASE } from "../kubernetes/kinds";
import { existedBefore } from "../kubernetes/lifecycle";
import { ANOTHER_STACK, listOf, managerOf, MARKS, marksOf, textAt } from "../kubernetes/live-objects";
import { objectKind } from "../kubernetes/objects";
import type { LiveObject } from "../model/cluster-questions";
import { once } from "../model/collections";
import type { Deployed, Provider } from "../model/resources";
import { valueAt } from "../model/values";
import { statedDocument, type KnownObject } from "./inventory";
import type { RunContext } from "./run-context";

export class OtherManagers {
  constructor(private readonly run: RunContext) {}

  /** Who manages an object that this stack does not have: `Helm release billing`. Nothing, if nobody else does. */
  of(live: LiveObject, provider: Provider | undefined): string | undefined {
    const isStacks = live.managers.some((each) => !this.#own().has(each.name) && !isSurelyPatch(each, live.groupKind));
    const tool = this.#isOwnRelease(live, provider) ? undefined : toolOf(live.marks);
    return tool ?? (isStacks ? ANOTHER_STACK : undefined);
  }

  /** Who else manages an object that this stack has. */
  besides(object: KnownObject, live: LiveObject, document = statedDocument(object)): string | undefined {
    // A server-side update takes over the client-side manager's fields, so one that is left beside it is not this stack's past.
    const ownName = textAt(object.resource.outputs, "__fieldManager");
    const hasApplied = live.managers.some((each) => each.name === ownName && !isClientSide(each));
    const isShared = live.managers.some(
      (each) =>
        (hasApplied || !isClientSide(each)) &&
        !this.#own().has(each.name) &&
        declaresWhole(each, live.groupKind, document),
    );
    return isShared ? ANOTHER_STACK : toolOf(this.#newMarks(object, live));
  }

  /** The marks that this stack neither wrote, nor found there when it imported the object. */
  #newMarks({ resource, installed }: KnownObject, { marks }: LiveObject): LiveObject["marks"] {
    if (installed) {
      const release = marks[MARKS.helmRelease];
      const isAnother = release !== undefined && release !== this.run.inventory.objectOf(resource)?.name;
      return isAnother ? { [MARKS.helmRelease]: release } : {};
    }
    const known = marksOf((existedBefore(resource) ? resource.outputs : resource.inputs).metadata);
    return Object.fromEntries(Object.entries(marks).filter(([key, mark]) => known[key] !== mark));
  }

  /** Its chart has let the object go, or Holdfast would know it from the state. */
  #isOwnRelease({ marks }: LiveObject, provider: Provider | undefined): boolean {
    const name = marks[MARKS.helmRelease];
    if (name === undefined) return false;
    const [group = "", kind = ""] = RELEASE.split("/");
    const ref = { ...objectKind(group, "", kind), name, namespace: marks[MARKS.helmNamespace] };
    return this.run.inventory.named(ref, provider).length > 0;
  }

  /** The field managers of this stack's resources, its Patches among them. */
  readonly #own = once(() => new Set(this.run.stack.all.flatMap(managersOf)));
}

function toolOf(marks: LiveObject["marks"]): string | undefined {
  return managerOf({ marks, managers: [] });
}

/** A state that does not name a resource's manager is given the benefit of all that it shows. */
function managersOf({ outputs, external }: Deployed): string[] {
  if (external) return [];
  const own = textAt(outputs, "__fieldManager");
  return own ? [own] : listOf(valueAt(outputs, "metadata", "managedFields")).map((entry) => textAt(entry, "manager"));
}
