import { defineRule, type Context } from "../src/judge/rule";
import { NAMESPACE } from "../src/kubernetes/kinds";
import { append } from "../src/model/collections";
import { quoted } from "../src/model/escape";
import type { Proposed } from "../src/model/resources";
import { withinOneEdit } from "../src/model/words";
import type { Violation } from "../src/report/finding";
import { SAFE_WAYS } from "../src/report/safe-ways";
import { resourceLabel } from "../src/report/words";

const SHORTEST_TYPO = 5;
const LONGEST_NAMESPACE = 63;
const BUILT_IN = ["default", "kube-system", "kube-public", "kube-node-lease"];

const squash = (name: string): string => name.toLowerCase().replace(/[-_.]/g, "");

/** `team-a` beside `team-b`, or `app1` beside `app2`, is a scheme and not a slip. */
function isNear(a: string, b: string): boolean {
  const stem = (name: string): string => name.replace(/\d+/g, "").replace(/(^|-)[a-z]{0,2}(?=-|$)/g, "");
  return (
    squash(a) === squash(b) ||
    (Math.min(a.length, b.length) >= SHORTEST_TYPO && withinOneEdit(a, b) && stem(a) !== stem(b))
  );
}

/** Names, filed so that the near misses of another are found without a look at the rest. */
class Names {
  readonly #all = new Set<string>();
  readonly #unfiled: string[] = [];
  readonly #byVariant = new Map<string, string[]>();

  has(name: string): boolean {
    return this.#all.has(name);
  }

  add(name: string): void {
    if (this.#all.size < this.#all.add(name).size) this.#unfiled.push(name);
  }

  near(name: string): string[] {
    for (const each of this.#unfiled.splice(0)) for (const key of variants(each)) append(this.#byVariant, key, each);
    const candidates = new Set(variants(name).flatMap((key) => this.#byVariant.get(key) ?? []));
    return [...candidates].filter((other) => isNear(name, other));
  }
}

/** Two names that are one edit apart become the same when each drops at most one letter. */
function variants(name: string): string[] {
  const length = name.length > LONGEST_NAMESPACE + 1 ? 0 : name.length;
  return [squash(name), name, ...Array.from({ length }, (_, at) => name.slice(0, at) + name.slice(at + 1))];
}

interface Seen {
  readonly declared: Names;
  /** Namespaces that exist, since something is deployed in them. */
  readonly inUse: Set<string | undefined>;
  /** The first user of each other namespace. */
  readonly strangers: Map<string, Proposed>;
  readonly strange: Names;
}

function start({ run: { stack, inventory } }: Context): Seen {
  const objects = stack.live.flatMap((resource) => inventory.objectOf(resource)?.ref ?? []);
  const declared = new Names();
  for (const { groupKind, name } of objects) if (groupKind === NAMESPACE) declared.add(name);
  return {
    declared,
    inUse: new Set([...BUILT_IN, ...objects.map(({ namespace }) => namespace)]),
    strangers: new Map(),
    strange: new Names(),
  };
}

export const knownNamespace = defineRule({
  name: "known-namespace",
  title: "Known namespace",
  description: "A resource's namespace should not be a near miss of one that the stack declares.",
  level: "advisory",
  severity: "low",
  remediation: "Take the namespace from the Namespace resource's metadata.name.",
  link: "https://www.pulumi.com/docs/iac/concepts/resources/options/dependson/",
  compares: false,

  onStep({ proposed, deployed, ref: object }, context) {
    if (
      !object ||
      (deployed &&
        object.namespace === context.run.inventory.objectOf(deployed)?.ref?.namespace &&
        object.groupKind !== NAMESPACE)
    )
      return undefined;
    const { declared, inUse, strangers, strange } = context.remember(() => start(context));
    const violation = (user: Proposed, used: string, meant: string): Violation => ({
      urn: user.urn,
      summary: `${resourceLabel(user)} goes into the namespace ${quoted(used)}, but the stack declares ${quoted(meant)}.`,
      advice: [SAFE_WAYS.namespaceFromOutput()],
      key: { verb: "namespace", subject: used, facts: [used, meant] },
    });
    if (object.groupKind === NAMESPACE) {
      strangers.delete(object.name);
      if (declared.has(object.name)) return undefined;
      declared.add(object.name);
      return strange.near(object.name).flatMap((used) => {
        const user = strangers.get(used);
        return user ? violation(user, used, object.name) : [];
      });
    }
    const used = object.namespace;
    if (
      used === undefined ||
      declared.has(used) ||
      inUse.has(used) ||
      strangers.has(used) ||
      context.run.inventory.ignores(object)
    )
      return undefined;
    strangers.set(used, proposed);
    strange.add(used);
    const [meant] = declared.near(used);
    return meant === undefined ? undefined : violation(proposed, used, meant);
  },
});
