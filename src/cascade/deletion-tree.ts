// The one walk for what goes with a deletion, over the state and the cluster alike.
import type { KnownObject } from "../inventory/inventory";
import { survivesUninstall } from "../kubernetes/helm";
import { NAMESPACE, RELEASE, type Worth } from "../kubernetes/kinds";
import type { Casualty } from "./casualties";

/** How an object comes to go. */
export interface Branch extends Pick<Casualty, "takenBy" | "listed" | "revealed"> {
  /** What takes it along. Nothing for one that is deleted in the first place. */
  readonly holder: KnownObject | undefined;
}

/** Where a tree learns what an object is, and what the state has inside it. */
export interface StateView {
  contentsOf(container: KnownObject): readonly KnownObject[];
  documentOf(object: KnownObject): Parameters<typeof survivesUninstall>[0];
  worthOf(object: KnownObject): Worth | undefined;
}

/** All that one change deletes, guarded or not. Whatever is added to it brings along what the state has inside that. */
export class DeletionTree {
  readonly #branches = new Map<KnownObject, Branch>();

  constructor(
    roots: readonly KnownObject[],
    private readonly view: StateView,
    /** Objects that count though they are not guarded. */
    private readonly countAnyway: readonly KnownObject[] = [],
  ) {
    this.add(roots, { holder: undefined });
  }

  get objects(): KnownObject[] {
    return [...this.#branches.keys()];
  }

  /** Returns the objects that are new to the tree. */
  add(objects: readonly KnownObject[], branch: Branch): KnownObject[] {
    const added = [...new Set(objects)].filter((object) => !this.#branches.has(object));
    for (const object of added) this.#branches.set(object, branch);
    // An array's iterator visits what is pushed during the walk, so this runs until nothing more is found.
    for (const holder of added) {
      for (const content of this.#statedContents(holder)) {
        const known = this.#branches.get(content);
        if (!known) {
          this.#branches.set(content, { holder, revealed: branch.revealed });
          added.push(content);
        } else if (!branch.revealed && this.#isCloser(holder, content, known)) {
          this.#branches.set(content, { ...known, holder });
        }
      }
    }
    return added;
  }

  /** Notes whether the cluster gave all that is in a container. */
  setListed(container: KnownObject, listed: boolean): void {
    this.#branches.set(container, { holder: undefined, ...this.#branches.get(container), listed });
  }

  /** Whether an object is a Namespace, or goes with the one that it is in. */
  goesWithNamespace(object: KnownObject): boolean {
    return this.#lineOf(object).some(
      (each) => each.ref?.groupKind === NAMESPACE && (each === object || each.name === object.ref?.namespace),
    );
  }

  /** The objects that count, each under the nearest such one that takes it along. */
  casualties(): Casualty[] {
    const countAnyway = new Set(this.countAnyway);
    const worths = new Map(
      this.objects.map((object) => [
        object,
        this.view.worthOf(object) ?? (countAnyway.has(object) ? "other" : undefined),
      ]),
    );
    return [...this.#branches].flatMap(([object, { holder, takenBy, listed, revealed }]): Casualty[] => {
      const worth = worths.get(object);
      if (!worth) return [];
      const within = this.#lineOf(holder).find((each) => worths.get(each));
      return [{ object, worth, within, takenBy, listed, revealed, ownedBy: takenBy === "owner" ? holder : undefined }];
    });
  }

  #statedContents(container: KnownObject): readonly KnownObject[] {
    const contents = this.view.contentsOf(container);
    if (container.ref?.groupKind !== RELEASE) return contents;
    return contents.filter((object) => !survivesUninstall(this.view.documentOf(object)));
  }

  /** An object stands under the innermost container that holds it, and under its Release before any other. */
  #isCloser(container: KnownObject, content: KnownObject, { holder }: Branch): boolean {
    const line = this.#lineOf(container);
    // A chart can install the very Namespace that its Release lives in.
    if (line.includes(content)) return false;
    return !holder || line.includes(holder) || (content.installed && content.resource === container.resource);
  }

  /** An object, and those that take it along. */
  #lineOf(object: KnownObject | undefined): KnownObject[] {
    const line: KnownObject[] = [];
    for (let each = object; each; each = this.#branches.get(each)?.holder) line.push(each);
    return line;
  }
}
