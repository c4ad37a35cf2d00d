import type { Casualty } from "../cascade/casualties";
import type { KnownObject } from "../inventory/inventory";
import { GITOPS_KINDS } from "../kubernetes/gitops";
import { CRD, NAMESPACE, RELEASE } from "../kubernetes/kinds";
import { managedCluster } from "../kubernetes/managed-clusters";
import { indexBy, memoised } from "../model/collections";
import { shortened } from "../model/escape";
import { count, list } from "../model/words";
import type { Certainty } from "../plan/plan";
import { objectLabel, knownObjectLabel } from "./words";

export const MOST_ROOTS = 8;
const MOST_BRANCHES = 8;
const MOST_LINES = 24;

const ALSO_TAKES: ReadonlyMap<string | undefined, string> = new Map([
  [NAMESPACE, ", with all in it, even what this stack does not manage"],
  [CRD, ", with every object of that kind on the cluster"],
  [RELEASE, ", with all that it installed"],
  ...[...GITOPS_KINDS.keys()].map((kind) => [kind, ", with all that it deployed"] as const),
]);

/** Each container before its contents. Data comes first and stateless workloads last, and equals go by name, so that the order of registration does not show. */
export function inOrderOfWorth(casualties: readonly Casualty[]): Casualty[] {
  const inside = indexBy(casualties, ({ within }) => [within]);
  const holdsData: (casualty: Casualty) => boolean = memoised(
    (casualty) => casualty.worth === "data" || (inside.get(casualty.object) ?? []).some(holdsData),
  );
  const rank = (casualty: Casualty): number => (holdsData(casualty) ? 0 : casualty.worth === "stateless" ? 2 : 1);
  const walk = (container: KnownObject | undefined): Casualty[] =>
    (inside.get(container) ?? [])
      .map((casualty) => ({ casualty, order: `${rank(casualty)} ${knownObjectLabel(casualty.object)}` }))
      .sort((a, b) => (a.order < b.order ? -1 : a.order > b.order ? 1 : 0))
      .flatMap(({ casualty }) => [casualty, ...walk(casualty.object)]);
  return walk(undefined);
}

/** Draws ordered casualties under what takes them along. `deleted` adds what goes with a container. */
export function casualtyTree(casualties: readonly Casualty[], deleted: boolean): string[] {
  const inside = indexBy(casualties, ({ within }) => [within]);
  const size = (group: readonly Casualty[]): number =>
    group.reduce((sum, { object }) => sum + 1 + size(inside.get(object) ?? []), 0);
  const lines: string[] = [];
  const draw = (container: KnownObject | undefined, indent: string): void => {
    const group = inside.get(container) ?? [];
    for (const [index, casualty] of group.entries()) {
      const { object, listed } = casualty;
      const cut =
        index > 0 &&
        index < group.length - 1 &&
        (index >= (container ? MOST_BRANCHES : MOST_ROOTS) || lines.length >= MOST_LINES);
      const last = cut || index === group.length - 1;
      const branch = indent + (container ? (last ? "└─ " : "├─ ") : "");
      if (cut) return void lines.push(`${branch}and ${size(group.slice(index))} more`);
      const alsoTakes =
        ALSO_TAKES.get(object.ref?.groupKind) ??
        (!object.ref && (managedCluster(object.resource.type) || inside.has(object)) ? ", with everything on it" : "");
      lines.push(`${branch}${casualtyLine(casualty)}${deleted && !listed ? alsoTakes : ""}`);
      draw(object, indent + (container ? (last ? "   " : "│  ") : ""));
    }
  };
  draw(undefined, "  ");
  return lines;
}

export function casualtyLine(casualty: Casualty): string {
  return knownObjectLabel(casualty.object) + details(casualty);
}

const DISKS = { deleted: "disk deleted with it", retained: "disk retained" } as const;

/** What it is worth, and whose it is: ` (200Gi, disk retained; Helm release billing)`. */
function details({ worth, size, disk, foreign, adopted, managedBy, ownedBy, within }: Casualty): string {
  const value = [worth === "data" && !disk && "data", size, disk && DISKS[disk]];
  const whose = adopted ? "was there before this stack" : foreign && shortened(managedBy ?? "not this stack's");
  const owner = ownedBy && ownedBy !== within && `owned by ${objectLabel({ ...ownedBy, namespace: undefined })}`;
  const text = [value.filter(Boolean).join(", "), whose, owner].filter(Boolean).join("; ");
  return text && ` (${text})`;
}

/** ` from cluster "prod"`. Empty where none of them is in a cluster. */
export function fromCluster(casualties: readonly Casualty[]): string {
  const names = [...new Set(casualties.flatMap(({ cluster }) => cluster ?? []))].sort();
  return names.length ? ` from ${list(names, 3)}` : "";
}

/** "4 objects go from cluster prod, 2 of them not this stack's". */
export function casualtiesGoing(casualties: readonly Casualty[], certainty: Certainty): string {
  const verb = certainty === "may" ? "would go" : casualties.length === 1 ? "goes" : "go";
  return casualtyCount(casualties, ` ${verb}${fromCluster(casualties)}`);
}

/** "4 objects, 2 of them not this stack's". */
export function casualtyCount(casualties: readonly Casualty[], place = ""): string {
  const foreign = casualties.filter((casualty) => casualty.foreign).length;
  const share = foreign === casualties.length ? "" : `${foreign} of them `;
  return count(casualties.length, "object") + place + (foreign ? `, ${share}not this stack's` : "");
}
