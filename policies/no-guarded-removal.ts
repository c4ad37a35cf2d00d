import type { Damage, WholeLoss } from "../src/cascade/casualties";
import type * as Losses from "../src/losses/loss";
import { namespacesEmptied } from "../src/losses/emptied-namespaces";
import { removedObjects } from "../src/losses/old-checkout";
import { defineRule, type Context } from "../src/judge/rule";
import { quoted } from "../src/model/escape";
import { count, list } from "../src/model/words";
import { sideEffectViolation } from "../src/report/cluster-findings";
import type { Violation } from "../src/report/finding";
import {
  commitLabel,
  MOST_LISTED,
  oldCheckoutViolation,
  sharedDeletionViolation,
} from "../src/report/identity-findings";
import { asOne, removalViolation } from "../src/report/removals";
import { dropViolation, unseenUpgradeLine } from "../src/report/upgrades";
import { resourceLabel, knownObjectLabel } from "../src/report/words";

type Removal = WholeLoss<Losses.Removal>;
type Drop = WholeLoss<Losses.Drop>;

const DEFAULT_MAX_STATELESS = 3;
/** Past this many separate removals, they are reported and waived as one. */
const MOST_SEPARATE = 10;

/** A group has one waiver, so only the state may decide who is in it. What the cluster alone shows is reported apart. */
function sorted(removals: readonly Removal[]): Record<"stateless" | "others" | "revealed" | "collected", Removal[]> {
  const stateless: Removal[] = [];
  const others: Removal[] = [];
  const revealed: Removal[] = [];
  const collected: Removal[] = [];
  for (const removal of removals) {
    const stated = removal.casualties.filter((casualty) => !casualty.revealed);
    const found = removal.casualties.filter((casualty) => casualty.revealed);
    if (!isStateless({ casualties: stated })) others.push(removal);
    else {
      if (stated.length) stateless.push({ ...removal, casualties: stated });
      if (!isStateless({ casualties: found }) || removal.despiteDisposable) revealed.push(removal);
      else if (found.length) collected.push({ ...removal, casualties: found });
    }
  }
  return { stateless, others, revealed, collected };
}

const isStateless = ({ casualties }: Pick<Damage, "casualties">): boolean =>
  casualties.every(({ worth }) => worth === "stateless");
const tooMany = (amount: number, most: number): string =>
  `: that is ${count(amount, "stateless workload")}, and ${most} are allowed`;

const allowance = (most: number): string => `Up to ${most} stateless workloads are allowed (maxStatelessRemovals).`;

/** The Helm upgrades so far that drop only stateless workloads. */
const statelessDrops = (context: Context): Drop[] => context.remember((): Drop[] => []);
const droppedWorkloads = (context: Context): number =>
  statelessDrops(context).flatMap((drop) => drop.casualties).length;

/** An upgrade is judged as soon as it is known, since an update can still stop it. */
function judgeDrop(drop: Drop, context: Context, most: number): Violation[] {
  if (drop.behind)
    return [dropViolation(drop, `, and this checkout lacks the last deployment's ${commitLabel(drop.behind)}`)];
  if (!isStateless(drop)) return [dropViolation(drop)];
  statelessDrops(context).push(drop);
  if (droppedWorkloads(context) <= most) {
    context.notices.say(`${dropViolation(drop).summary} ${allowance(most)}`);
    return [];
  }
  // A preview names them all, since the update may meet them in another order.
  const blocked = context.run.start.preview ? statelessDrops(context) : [drop];
  return blocked.map((each) => dropViolation(each, tooMany(droppedWorkloads(context), most)));
}

export const noGuardedRemoval = defineRule({
  name: "no-guarded-removal",
  title: "No removal of guarded objects",
  description: "A namespace, volume or stateful workload must not drop out of the program.",
  level: "mandatory",
  severity: "critical",
  remediation: "Put the resource back. To stop managing it and keep it, deploy retainOnDelete first.",
  link: "https://www.pulumi.com/docs/iac/concepts/resources/options/retainondelete/",
  compares: true,
  options: {
    maxStatelessRemovals: {
      type: "integer",
      minimum: 0,
      description:
        "How many Deployments, DaemonSets and CronJobs one update may remove with only a notice. Unless it is set, 3, and never the last of a namespace.",
    },
  },

  onRisk(risk, { notices, run }) {
    if (risk.is === "shared-deletion") return sharedDeletionViolation(risk, run);
    if (risk.is === "unseen-upgrade") notices.notSeen(unseenUpgradeLine(risk));
    if (risk.is === "hidden-children") {
      notices.say(
        `${resourceLabel(risk.component)} lists no children while a value is unknown. The update sees whether it drops any, so run it under the pack.`,
      );
    }
    return undefined;
  },

  onLoss(loss, context) {
    if (loss.is === "side-effect") return sideEffectViolation(loss);
    if (loss.is === "removal" && loss.behind) return oldCheckoutViolation(loss, loss.behind);
    return loss.is === "drop"
      ? judgeDrop(loss, context, context.options.maxStatelessRemovals ?? DEFAULT_MAX_STATELESS)
      : [];
  },

  onRemovals(all, { declared: steps, deleted }, context) {
    const { notices, run, options } = context;
    const most = options.maxStatelessRemovals ?? DEFAULT_MAX_STATELESS;
    const removals = all.filter((loss) => !loss.behind && !context.isAccountedFor(loss));
    const { stateless, others, revealed, collected } = sorted(removals);
    const groups = [
      ...(others.length > MOST_SEPARATE ? [others] : others.map((one) => [one])),
      ...revealed.map((one) => [one]),
    ];
    const violations = groups.map((group) => removalViolation(group, run));
    const going = asOne(stateless).casualties.map(({ object }) => object);
    const workloads = [...going, ...asOne(collected).casualties.map(({ object }) => object)].map(knownObjectLabel);
    const amount = workloads.length + droppedWorkloads(context);
    if (workloads.length && amount > most) {
      const excess = [stateless, ...collected.map((one) => [one])].filter((group) => group.length);
      return [...violations, ...excess.map((group) => removalViolation(group, run, tooMany(amount, most)))];
    }
    // That is what a program leaves when it is cut short, however small the stack.
    const emptied = options.maxStatelessRemovals === undefined ? namespacesEmptied(going, steps, run) : [];
    const places = list(emptied.map((name) => `namespace ${quoted(name)}`));
    if (places) return [...violations, removalViolation(stateless, run, `, which leaves no workload in ${places}`)];
    if (!workloads.length) return violations;
    const unguarded = removedObjects(deleted, run).filter((object) => !run.inventory.isGuarded(object.resource));
    const rest = unguarded.length
      ? ` It also removes ${list(unguarded.map(knownObjectLabel).sort(), MOST_LISTED)}.`
      : "";
    notices.say(`This removes ${list(workloads, MOST_LISTED)}. ${allowance(most)}${rest}`);
    return violations;
  },
});
