import { indexBy, memoised, once } from "../model/collections";
import type { ObjectKind } from "./objects";

/** Tells which of the kinds in use a CRD defines, from nothing but its name: `plural.group`. */
export class Plurals {
  constructor(
    private readonly kinds: readonly ObjectKind[],
    private readonly crdNames: readonly string[],
  ) {}

  /** As `group/Kind`. */
  readonly kindsOf = memoised((crdName: string): string[] => {
    const { plural, group } = split(crdName);
    const regular = this.#regular(crdName);
    const kinds = regular.length
      ? regular
      : (this.#unclaimed().get(group) ?? []).filter(({ kind }) => resembles(plural, kind.toLowerCase()));
    return kinds.map(({ groupKind }) => groupKind);
  });

  #regular(crdName: string): ObjectKind[] {
    const { plural, group } = split(crdName);
    return group ? singulars(plural).flatMap((word) => this.#byName().get(`${group}/${word}`) ?? []) : [];
  }

  readonly #byName = once(() => indexBy(this.kinds, ({ groupKind }) => [groupKind.toLowerCase()]));

  /** By group, the custom kinds that no CRD's plural spells. */
  readonly #unclaimed = once(() => {
    const claimed = new Set(this.crdNames.flatMap((name) => this.#regular(name)));
    return indexBy(this.kinds, (kind) => (claimed.has(kind) || !kind.group ? [] : [kind.group]));
  });
}

function split(crdName: string): { plural: string; group: string } {
  const [plural = "", ...group] = crdName.split(".");
  return { plural, group: group.join(".") };
}

/** Some plurals are the kind itself, as `redis` is. */
function singulars(plural: string): string[] {
  const word = plural.replaceAll("-", "");
  return [...new Set([word, word.replace(/s$/, ""), word.replace(/es$/, ""), word.replace(/ies$/, "y")])];
}

/** A CRD's author may choose any plural, but chooses one like the kind: `opsmanagers`, `indices`. */
function resembles(plural: string, kind: string): boolean {
  const stem = kind.slice(0, Math.max(3, kind.length - 2));
  return singulars(plural).some(
    (word) => kind.endsWith(word) || (word.startsWith(stem) && word.length <= kind.length + 1),
  );
}
