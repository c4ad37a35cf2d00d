import { defineRule, type Context } from "../src/judge/rule";
import { NAMESPACE } from "../src/kubernetes/kinds";
import { quoted } from "../src/model/escape";
import type { Proposed } from "../src/model/resources";
import { withinOneEdit } from "../src/model/words";
import type { Violation } from "../src/report/finding";
import { resourceLabel } from "../src/report/words";

const SHORTEST_TYPO = 5;
const BUILT_IN = ["default", "kube-system", "kube-public", "kube-node-lease"];

/** `team-a` beside `team-b`, or `app1` beside `app2`, is a scheme and not a slip. */
function isNear(a: string, b: string): boolean {
  const squash = (name: string): string => name.toLowerCase().replace(/[-_.]/g, "");
  const stem = (name: string): string => name.replace(/\d+/g, "").replace(/(^|-)[a-z]{0,2}(?=-|$)/g, "");
  return (
    squash(a) === squash(b) ||
    (Math.min(a.length, b.length) >= SHORTEST_TYPO && withinOneEdit(a, b) && stem(a) !== stem(b))
  );
}

interface Seen {
  readonly declared: Set<string>;
  /** Namespaces that exist, since something is deployed in them. */
  readonly inUse: Set<string | undefined>;
  /** The first user of each other namespace. */
  readonly strangers: Map<string, Proposed>;
}

function start({ world: { stack, inventory } }: Context): Seen {
  const objects = stack.live.flatMap((resource) => inventory.thingOf(resource)?.object ?? []);
  const declared = new Set(objects.flatMap(({ groupKind, name }) => (groupKind === NAMESPACE ? [name] : [])));
  return {
    declared,
    inUse: new Set([...BUILT_IN, ...objects.map(({ namespace }) => namespace)]),
    strangers: new Map(),
  };
}

export const knownNamespace = defineRule({
  name: "known-namespace",
  title: "Known namespace",
  description: "A resource's namespace should not be a near miss of one that the stack declares.",
  level: "advisory",
  severity: "low",
  remediation: "Take the namespace from the Namespace resource's metadata.name.",
  link: "https://www.pulumi.com/docs/iac/concepts/options/",
  compares: false,

  onStep({ proposed, deployed, object }, context) {
    if (
      !object ||
      (deployed &&
        object.namespace === context.world.inventory.thingOf(deployed)?.object?.namespace &&
        object.groupKind !== NAMESPACE)
    )
      return undefined;
    const { declared, inUse, strangers } = context.remember(() => start(context));
    const violation = (user: Proposed, used: string, meant: string): Violation => ({
      urn: user.urn,
      summary: `${resourceLabel(user)} goes into the namespace ${quoted(used)}, but the stack declares ${quoted(meant)}.`,
      advice: [
        "If it is meant for that one, take the name from the Namespace resource's metadata.name. That also makes Pulumi create the two in order.",
      ],
      transition: { verb: "namespace", subject: used, facts: [used, meant] },
    });
    if (object.groupKind === NAMESPACE) {
      strangers.delete(object.name);
      if (declared.has(object.name)) return undefined;
      declared.add(object.name);
      return [...strangers]
        .filter(([used]) => isNear(used, object.name))
        .map(([used, user]) => violation(user, used, object.name));
    }
    const used = object.namespace;
    if (
      used === undefined ||
      declared.has(used) ||
      inUse.has(used) ||
      strangers.has(used) ||
      context.world.inventory.ignores(object)
    )
      return undefined;
    strangers.set(used, proposed);
    const meant = [...declared].find((name) => isNear(used, name));
    return meant === undefined ? undefined : violation(proposed, used, meant);
  },
});
