// The words for a run on the wrong cluster, on an object of others, or from an old checkout.
import type { Casualty, WholeLoss } from "../cascade/casualties";
import type { Comparison } from "../inventory/cluster-samples";
import type { RunContext } from "../inventory/run-context";
import { RELEASE } from "../kubernetes/kinds";
import type { Removal } from "../losses/loss";
import type { ForeignRelease, ReleaseTakeover, Shared, SharedDeletion, WrongCluster } from "../losses/risk";
import { quoted, shortened } from "../model/escape";
import type { MissingCommit } from "../model/questions";
import { isDefaultProvider } from "../model/urn";
import { count, list } from "../model/words";
import { fromCluster, MOST_ROOTS } from "./casualty-tree";
import type { Violation } from "./finding";
import { outermost } from "./message";
import { SAFE_WAYS } from "./safe-ways";
import { knownObjectLabel, objectLabel, providerLabel, resourceLabel } from "./words";

export const MOST_LISTED = 100;

/** `the context "prod", at https://prod.example.com`. A kubeconfig that is given as text may be a secret. */
function destination({ deployed, configured }: WrongCluster, { clusters }: RunContext): string {
  if (clusters.isPinned(configured)) return "the cluster in its new kubeconfig";
  const context = deployed.conceals(["context"]) ? undefined : clusters.connection(configured)?.context;
  const server = clusters.server(configured)?.replace(/[?#].*/s, "");
  if (!server) return "the cluster that this machine runs in";
  return `${context === undefined ? "its context" : `the context ${quoted(context)}`}, at ${shortened(server)}`;
}

function difference({ object, found }: Comparison): string {
  const label = objectLabel(object.ref);
  if (found === "missing") return `${label} is missing`;
  return `${label} ${object.ref.groupKind === RELEASE ? "is another install" : "has another UID"}`;
}

export function wrongClusterViolation(risk: WrongCluster, run: RunContext): Violation {
  const { deployed, configured, differing, key } = risk;
  const pin = isDefaultProvider(deployed.name)
    ? "kubernetes:context in the stack's configuration"
    : "the provider's context";
  const isChosen = Boolean(configured.inputs.context) || run.clusters.isPinned(configured);
  return {
    urn: deployed.urn,
    key,
    summary: `This is not the cluster that the stack was deployed to: ${providerLabel(deployed)} leads to ${destination(risk, run)}.`,
    advice: [
      `There, ${list(differing.map(difference), 3)}. Pulumi would change and delete whatever has the same names.`,
      isChosen ? SAFE_WAYS.correctContext(pin) : SAFE_WAYS.switchContext(pin),
      SAFE_WAYS.refreshRebuilt(),
    ],
  };
}

export function unsureClusterLine(risk: WrongCluster, run: RunContext): string {
  const why = list(risk.differing.map(difference)) || "Helm's record fits the state only in part";
  return `Holdfast cannot tell whether ${destination(risk, run)}, is this stack's cluster: ${why}, and the state has nothing else to tell by.`;
}

function casualtiesOf(shared: readonly Shared[]): Casualty[] {
  return shared.map((each) => ({ ...each, within: undefined, foreign: true }));
}

const managersOf = (shared: readonly Shared[]): string =>
  list([...new Set(shared.map(({ managedBy }) => shortened(managedBy)))], 3);

export function sharedDeletionViolation(
  { causes, shared, key, follows }: SharedDeletion,
  { start }: RunContext,
): Violation {
  const casualties = casualtiesOf(shared);
  const resources = list(causes.map(resourceLabel));
  return {
    urn: causes[0]?.urn,
    causes: causes.map(({ urn }) => urn),
    key,
    follows,
    casualties,
    summary: `This deletes ${outermost(casualties)}, which ${managersOf(shared)} manages too.`,
    deletes: true,
    lead: `${count(casualties.length, "shared object")} would go${fromCluster(casualties)}:`,
    advice: [
      SAFE_WAYS.leaveToOthers(resources, start.destroys ? "destroy the stack" : "make the change"),
      "An object still shows a former manager, so check that the other one has not given it up.",
    ],
  };
}

export function foreignReleaseViolation({ release, cluster = "the cluster", key, follows }: ForeignRelease): Violation {
  return {
    urn: release.resource.urn,
    key,
    follows,
    summary: `${resourceLabel(release.resource)} would upgrade ${objectLabel({ ...release, namespace: release.ref?.namespace })} on ${cluster}, which this stack did not install.`,
    advice: [
      "Helm's record of it does not fit the state. The upgrade would delete whatever this stack's chart lacks.",
      SAFE_WAYS.forgetRelease(),
    ],
  };
}

export function releaseTakeoverViolation({ newcomer, shared = [], key, follows }: ReleaseTakeover): Violation {
  return {
    urn: newcomer.urn,
    key,
    follows,
    casualties: casualtiesOf(shared),
    onlyAtRisk: true,
    summary: `${resourceLabel(newcomer)} has takeOwnership, and would take over what is managed by ${managersOf(shared)}.`,
    lead: `Removing it later, or destroying this stack, then deletes ${count(shared.length, "object")}:`,
    advice: [SAFE_WAYS.undo()],
  };
}

/** `commit 1a2b3c4 (branch "main", by "Ada")`. */
export function commitLabel({ commit, branch, author }: MissingCommit): string {
  const origin = [branch && `branch ${quoted(branch)}`, author && `by ${quoted(author)}`].filter(Boolean).join(", ");
  return `commit ${commit.slice(0, 7)}${origin && ` (${origin})`}`;
}

export function oldCheckoutViolation(loss: WholeLoss<Removal>, behind: MissingCommit): Violation {
  const { casualties, objects, done } = loss;
  const all = list(casualties.map(({ object }) => knownObjectLabel(object)).sort(), MOST_LISTED);
  return {
    ...loss,
    urn: loss.cause.urn,
    causes: objects.map(({ resource }) => resource.urn),
    summary: `This removes ${count(objects.length, "resource")}, and this checkout does not contain ${commitLabel(behind)}, from which the stack was last deployed.`,
    deletes: true,
    lead: done ? `This update deleted ${count(casualties.length, "object")}${fromCluster(casualties)}:` : undefined,
    advice: [
      ...(casualties.length > MOST_ROOTS ? [`In full: ${all}.`] : []),
      SAFE_WAYS.mergeDeployed(behind.commit.slice(0, 7)),
    ],
  };
}
