// What is wrong with the state itself. A run that changes nothing passes over both, so only an audit reports them.
import { casualtiesInState } from "../../cascade/cascade";
import type { KnownObject } from "../../inventory/inventory";
import type { RunContext } from "../../inventory/run-context";
import type { Rulebook } from "../../judge/rulebook";
import { plain, quoted } from "../../model/escape";
import { count, list } from "../../model/words";
import { casualtyTree, inOrderOfWorth } from "../../report/casualty-tree";
import { casualtyReports } from "../../report/message";
import type { SecretNames } from "../../report/secret-names";
import { knownObjectLabel, resourceLabel } from "../../report/words";
import type { Risk } from "./report";
import { levelOf } from "./standing";

type Fault = Pick<Risk, "urn" | "summary" | "policy" | "fix"> & Partial<Pick<Risk, "casualties" | "tree">>;

export function stateFaults(run: RunContext, rulebook: Rulebook, secrets: SecretNames): Risk[] {
  const printable = (text: string): string => plain(secrets.inText(text));
  return [...notMadeAgain(run), ...managedTwice(run, secrets)].map(
    ({ urn, summary, policy, fix, casualties = [], tree = [] }) => ({
      edit: null,
      urn,
      summary: printable(summary),
      policy,
      level: levelOf(policy, rulebook),
      casualties,
      tree: tree.map(printable),
      protectedBy: [],
      fix: fix.map(printable),
    }),
  );
}

function notMadeAgain({ stack }: RunContext): Fault[] {
  return stack.live
    .filter(({ pendingReplacement }) => pendingReplacement)
    .map((resource) => ({
      urn: resource.urn,
      summary: `${resourceLabel(resource)} was deleted for a replacement, and not made again (pendingReplacement).`,
      policy: "no-guarded-replacement",
      fix: ["It is gone now. The next update that succeeds makes a new, empty one, so restore any data from a backup."],
    }));
}

function managedTwice(run: RunContext, secrets: SecretNames): Fault[] {
  const { inventory, stack, clusters } = run;
  const seen = new Set<KnownObject>();
  return inventory.all().flatMap((object): Fault[] => {
    const { ref, resource } = object;
    if (!ref || resource.pendingDeletion || seen.has(object) || inventory.ignores(ref)) return [];
    const provider = stack.providerOf(resource);
    const isTwin = (other: KnownObject): boolean => {
      const theirs = stack.providerOf(other.resource);
      return !other.resource.pendingDeletion && (theirs === provider || clusters.compare(theirs, provider) === "same");
    };
    const twins = inventory.namedOn(ref, provider).filter(isTwin);
    for (const twin of twins) seen.add(twin);
    const holders = [...new Set(twins.map((twin) => twin.resource))];
    // One that is retained can leave without harm.
    if (holders.filter(({ retainOnDelete }) => !retainOnDelete).length < 2) return [];

    const casualties = inOrderOfWorth(casualtiesInState([object], run));
    const label = knownObjectLabel({ ...object, installed: true });
    const names = list(holders.map(({ name }) => quoted(name)));
    return [
      {
        urn: resource.urn,
        summary: `${label} is managed by ${count(holders.length, "resource")}, ${names}. Removing any of them deletes it.`,
        policy: "one-resource-per-object",
        casualties: casualtyReports(casualties, secrets),
        tree: casualtyTree(casualties, true),
        fix: ["Set retainOnDelete on all but one, and deploy. Then remove those."],
      },
    ];
  });
}
