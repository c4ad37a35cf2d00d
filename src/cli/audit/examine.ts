import type { Casualty, WholeLoss } from "../../cascade/casualties";
import { locksOn, type Lock } from "../../cascade/locks";
import type { KnownObject } from "../../inventory/inventory";
import { LiveObjects } from "../../inventory/live-objects";
import { runContext, type RunContext } from "../../inventory/run-context";
import type { Rulebook } from "../../judge/rulebook";
import { objectKey } from "../../kubernetes/objects";
import { together, type Asking } from "../../model/asking";
import { plain } from "../../model/escape";
import type { Deployed } from "../../model/resources";
import { fullName } from "../../model/stack-name";
import { count } from "../../model/words";
import { casualtyCount, casualtyLine, casualtyTree, inOrderOfWorth } from "../../report/casualty-tree";
import type { Finding } from "../../report/finding";
import { casualtyReports } from "../../report/message";
import { SecretNames } from "../../report/secret-names";
import { resourceLabel } from "../../report/words";
import { EDITS, scaledToZero, standInForSecrets, type Edit } from "./edits";
import type { Audit, Holding, Protection, Risk } from "./report";
import { asItStands, levelOf, strictRulebook } from "./standing";
import { stateFaults } from "./state-faults";
import type { Subject } from "./subject";
import { Trials, type Outcome } from "./trials";

/** Trials whose questions are asked side by side. */
const AT_ONCE = 16;
/** With this, a scale-down names every claim of a StatefulSet. */
const DROPPING_CLAIMS = { persistentVolumeClaimRetentionPolicy: { whenScaled: "Delete" } };

/** What a deployed stack stands to lose, and to which edits. */
export function* examine(subject: Subject): Asking<Audit> {
  const { start, rulebook } = subject;
  standInForSecrets(start.deployed);

  // A waiver or a level changes what the pack lets through, not what an edit deletes.
  const strict = strictRulebook(rulebook, { waivers: [], allowLocalOverrides: true }, true);
  const run = runContext({ ...start, stackConfig: {}, env: {} }, strict.settings());
  const standing = yield* asItStands(subject, run);
  const managed = run.stack.live.filter((each) => each.custom && !each.external && !each.pendingReplacement);
  const secrets = new SecretNames(run.stack.all);
  const trials = new Trials(run, strict);
  const risks: Risk[] = [];
  const lost = new Set<Deployed>();
  const holdings = new Holdings(run);
  for (const edit of EDITS) {
    const all = edit.trials(managed, run);
    for (let first = 0; first < all.length; first += AT_ONCE) {
      const outcomes = (yield* together(all.slice(first, first + AT_ONCE).map((each) => trials.run(each)))).flat();
      holdings.add(outcomes);
      for (const outcome of outcomes) risks.push(...risksOf(edit, outcome, rulebook, secrets));
      for (const { loss } of outcomes.filter((each) => !protectorsOf(each.loss).length))
        for (const { object } of loss.casualties) if (!object.installed) lost.add(object.resource);
    }
  }
  holdings.add(yield* trials.run(scaledToZero(managed, run, DROPPING_CLAIMS)));

  const locks = yield* locksOn(holdings.objects(), new LiveObjects(run, (provider) => provider));
  const readdressed = new Set(risks.flatMap(({ edit, urn }) => (edit === "address" ? urn : [])));
  const isNews = ({ policy, urn }: Finding): boolean => policy !== "stable-cluster-identity" || !readdressed.has(urn);
  return {
    stack: fullName(start.stack),
    resources: start.deployed.length,
    data: holdings.list(locks),
    protections: managed
      .filter((each) => each.protect || each.retainOnDelete)
      .map((each) => ({
        ...named(each),
        protect: each.protect,
        retainOnDelete: each.retainOnDelete,
        bypassed: lost.has(each),
      })),
    risks: worstFirst([
      ...stateFaults(run, rulebook, secrets),
      ...standing.findings.filter(isNews).map((each) => standingRisk(each, rulebook)),
      ...risks,
    ]),
    notices: [...subject.notices, ...standing.notices, ...lockNotices(locks)].map(plain),
    unseen: [...subject.unseen, ...trials.notAsked].map(secrets.inText).map(plain),
  };
}

/** A label locks nothing by itself. */
function lockNotices(locks: readonly Lock[]): string[] {
  const labelled = (isEnforced: false | undefined): number =>
    locks.filter((lock) => lock.isEnforced === isEnforced).length;
  const lead = (amount: number): string => `The label holdfast/lock=true covers ${count(amount, "object")} with data`;
  return [
    ...(labelled(false)
      ? [
          `${lead(labelled(false))}, but the cluster has no lock to enforce it. Apply Holdfast's examples/cluster-lock.yaml.`,
        ]
      : []),
    ...(labelled(undefined)
      ? [`${lead(labelled(undefined))}. Holdfast could not read whether the lock is installed.`]
      : []),
  ];
}

function risksOf(edit: Edit, { loss, findings }: Outcome, rulebook: Rulebook, secrets: SecretNames): Risk[] {
  if (loss.is === "shared-object" || loss.is === "takeover") return [];
  // That a removal deletes the thing itself is no news.
  if (edit.name === "removal" && !loss.casualties.some(({ within }) => within)) return [];
  return findings().map(({ policy, casualties, advice }) => ({
    edit: edit.name,
    urn: loss.cause.urn,
    summary: plain(secrets.inText(`If ${edit.describe(loss.cause)}, that deletes ${casualtyCount(loss.casualties)}.`)),
    policy,
    level: levelOf(policy, rulebook),
    casualties,
    tree: casualtyTree(inOrderOfWorth(loss.casualties), true).map((line) => plain(secrets.inText(line.slice(2)))),
    protectedBy: protectorsOf(loss).map(named),
    fix: advice,
  }));
}

function standingRisk(
  { policy, urn, summary, casualties, advice, waiver, message }: Finding,
  rulebook: Rulebook,
): Risk {
  const tree = message.split("\n").slice(1, -(advice.length + (waiver ? 1 : 0)) || undefined);
  const level = levelOf(policy, rulebook);
  return { edit: null, urn, summary, policy, level, casualties, tree, protectedBy: [], fix: advice };
}

/** The engine refuses to delete these. It does not see what goes with a container. */
function protectorsOf(loss: WholeLoss): Deployed[] {
  return ("deleted" in loss ? loss.deleted : []).filter(({ protect }) => protect);
}

function named(resource: Deployed): Pick<Protection, "urn" | "label"> {
  return { urn: resource.urn, label: plain(resourceLabel(resource)) };
}

/** What the next update deletes with no edit, then what `protect` does not stop, then by the data lost. */
function worstFirst(risks: readonly Risk[]): Risk[] {
  const weigh = ({ edit, casualties, protectedBy }: Risk): number[] => [
    Number(edit === null && casualties.length > 0),
    Number(casualties.length > 0 && !protectedBy.length),
    casualties.filter(({ data, disk }) => data && disk !== "retained").length,
    // Someone who removes a container expects to lose something.
    Number(edit !== "removal"),
    casualties.length,
  ];
  return risks
    .map((risk) => ({ risk, weights: weigh(risk) }))
    .sort((a, b) => b.weights.map((weight, at) => weight - (a.weights[at] ?? 0)).find(Boolean) ?? 0)
    .map(({ risk }) => risk);
}

/** The holders of data: those in the state, and those that the trials bring to light. */
class Holdings {
  readonly #found = new Map<string, Casualty>();

  constructor(private readonly run: RunContext) {
    const { stack, inventory } = run;
    for (const resource of stack.live) {
      for (const object of inventory.objectsOf(resource))
        if (inventory.worthOf(object) === "data") this.#note({ object, worth: "data", within: undefined });
    }
  }

  add(outcomes: readonly Outcome[]): void {
    for (const { loss } of outcomes) for (const each of loss.casualties) if (each.worth === "data") this.#note(each);
  }

  objects(): KnownObject[] {
    return [...this.#found.values()].map(({ object }) => object);
  }

  list(locks: readonly Lock[]): Holding[] {
    const casualties = inOrderOfWorth([...this.#found.values()]);
    const locked = new Set(locks.flatMap(({ object, isEnforced }) => (isEnforced ? object : [])));
    const secrets = new SecretNames(this.run.stack.all);
    return casualtyReports(casualties, secrets).map((report, index) => ({
      ...report,
      label: plain(secrets.inText(casualtyLine({ ...(casualties[index] as Casualty), worth: "other" }))),
      ...(locked.has((casualties[index] as Casualty).object) && { locked: true }),
    }));
  }

  #note(casualty: Casualty): void {
    const { stack, clusters } = this.run;
    const { ref, resource } = casualty.object;
    const provider = stack.providerOf(resource);
    const key = ref ? `${provider && (clusters.server(provider) ?? provider.urn)} ${objectKey(ref)}` : resource.urn;
    if (!this.#found.get(key)?.size) this.#found.set(key, { ...casualty, within: undefined, ownedBy: undefined });
  }
}
