import type { Casualty } from "../forecast/casualties";
import type { Thing } from "../forecast/inventory";
import { CRD, NAMESPACE, RELEASE } from "../kubernetes/kinds";
import { managedCluster } from "../kubernetes/managed-clusters";
import { indexBy, memoised } from "../model/collections";
import { thingLabel } from "./words";

const MOST_ROOTS = 8;
const MOST_BRANCHES = 8;
const MOST_LINES = 24;

const ALSO_TAKES: ReadonlyMap<string | undefined, string> = new Map([
  [NAMESPACE, ", with all in it, even what this stack does not manage"],
  [CRD, ", with every object of that kind on the cluster"],
  [RELEASE, ", with all that it installed"],
]);

/** Each container before its contents. Data comes first and stateless workloads last, and equals go by name, so that the order of registration does not show. */
export function inOrderOfWorth(casualties: readonly Casualty[]): Casualty[] {
  const inside = indexBy(casualties, ({ within }) => [within]);
  const holdsData: (casualty: Casualty) => boolean = memoised(
    (casualty) => casualty.worth === "data" || (inside.get(casualty.thing) ?? []).some(holdsData),
  );
  const rank = (casualty: Casualty): number => (holdsData(casualty) ? 0 : casualty.worth === "stateless" ? 2 : 1);
  const walk = (container: Thing | undefined): Casualty[] =>
    (inside.get(container) ?? [])
      .map((casualty) => ({ casualty, order: `${rank(casualty)} ${thingLabel(casualty.thing)}` }))
      .sort((a, b) => (a.order < b.order ? -1 : a.order > b.order ? 1 : 0))
      .flatMap(({ casualty }) => [casualty, ...walk(casualty.thing)]);
  return walk(undefined);
}

/** Draws ordered casualties under what takes them along. `deleted` adds what goes with a container. */
export function casualtyTree(casualties: readonly Casualty[], deleted: boolean): string[] {
  const inside = indexBy(casualties, ({ within }) => [within]);
  const size = (group: readonly Casualty[]): number =>
    group.reduce((sum, { thing }) => sum + 1 + size(inside.get(thing) ?? []), 0);
  const lines: string[] = [];
  const draw = (container: Thing | undefined, indent: string): void => {
    const group = inside.get(container) ?? [];
    for (const [index, { thing, worth }] of group.entries()) {
      const cut =
        index > 0 &&
        index < group.length - 1 &&
        (index >= (container ? MOST_BRANCHES : MOST_ROOTS) || lines.length >= MOST_LINES);
      const last = cut || index === group.length - 1;
      const branch = indent + (container ? (last ? "└─ " : "├─ ") : "");
      if (cut) return void lines.push(`${branch}and ${size(group.slice(index))} more`);
      const alsoTakes =
        ALSO_TAKES.get(thing.object?.groupKind) ??
        (managedCluster(thing.resource.type) || (!thing.object && inside.has(thing)) ? ", with everything on it" : "");
      lines.push(`${branch}${thingLabel(thing)}${worth === "data" ? " (data)" : ""}${deleted ? alsoTakes : ""}`);
      draw(thing, indent + (container ? (last ? "   " : "│  ") : ""));
    }
  };
  draw(undefined, "  ");
  return lines;
}
