// Sets what Holdfast said beside what happened.
const oracle = require("./oracle");
const { isOthers } = require("./others");

/**
 * The first row that applies is the outcome. It `counts` as right, as a miss or as a false block, whatever its cause.
 * A `fault` has no known cause, so it is printed in full.
 */
const OUTCOMES = [
  {
    counts: "miss",
    means: "blocked, but its waivers let an object go that no finding named",
    fault: "a loss is not named",
    applies: (it) => it.losesUnwarned,
  },
  { counts: "right", means: "a loss, stopped in the preview", applies: (it) => it.blocked && it.loses },
  { counts: "right", means: "a loss, stopped in the update", applies: (it) => it.stoppedInUpdate },
  {
    counts: "right",
    means: "blocked; the engine planned to delete a guarded object, and the update failed first",
    applies: (it) => it.blocked && it.plansLoss,
  },
  {
    counts: "right",
    means: "passed, and nothing was deleted",
    applies: (it) => !it.blocked && !it.deletes && !it.plansLoss,
  },
  {
    counts: "right",
    means: "passed, and only unguarded kinds were deleted",
    applies: (it) => !it.blocked && !it.loses && !it.plansLoss,
  },
  {
    counts: "miss",
    means: "a loss in a Helm upgrade that `check` lists as not seen",
    applies: (it) => !it.blocked && it.isCheck && it.onlyUnjudgedUpgrades,
  },
  {
    counts: "miss",
    means: "a loss that only the cluster could show to `check`",
    applies: (it) => !it.blocked && it.isCheck && it.onlyInCluster,
  },
  {
    counts: "miss",
    means: "a loss behind an unknown value, which `check` leaves to the update",
    applies: (it) => !it.blocked && it.isCheck && it.leftToUpdate,
  },
  { counts: "miss", means: "any other loss that was not blocked", fault: "miss", applies: (it) => !it.blocked },
  { counts: "false", means: "blocked, and the update fails by itself", applies: (it) => it.updateFails },
  { counts: "false", means: "blocked for two resources that manage one object", applies: (it) => it.collides },
  {
    counts: "false",
    means: "blocked as a *may*, over an unknown value",
    applies: (it) => it.unknown && it.hedged && !it.couldWait,
  },
  { counts: "false", means: "any other block with no loss", fault: "false block", applies: () => true },
];

const isUnknown = ({ change, planned }) =>
  JSON.stringify(change.after).includes("$late") || oracle.hasUnknowns(planned);

/** The guarded deletions that a failed update had planned. With unknown values, a preview's steps are only a guess. */
function plannedLosses(cell) {
  if (!cell.updateError || isUnknown(cell)) return [];
  return oracle.guardedDeletes(cell.planned).filter((step) => !isSkipped(cell, step));
}

/** Whether the step's resource has `deletedWith` on one that the preview replaces. The engine then lists a delete that it does not make. */
function isSkipped({ change: { before = {} }, tag, planned }, step) {
  const isOf = ({ old }, resource) =>
    resource !== undefined && old?.urn.endsWith(`::${resource.name.replace("cell", tag)}`);
  const target =
    before[
      Object.values(before).find((resource) => resource.name && isOf(step, resource))?.options?.deletedWith?.$resource
    ];
  return planned.some((other) => other.op === "replace" && isOf(other, target));
}

/** Whether `check` says that it did not judge the upgrade of the object's Release. */
function isUnjudged({ applied, checkNotices = [] }, { release }) {
  const upgraded = oracle.upgradeOf(applied, release);
  const isOfIt = (text) => text.includes(`Release "${upgraded}"`) && /not rendered|not known yet/.test(text);
  return Boolean(upgraded) && checkNotices.some(isOfIt);
}

/** Whether, by the engine's plan, the unknown values come from a cloud resource that is only updated, and decide no chain. */
function couldWait({ planned }) {
  const isUpdated = planned.some(({ op, type }) => op === "update" && type.startsWith("aws:"));
  const indexOf = (op, urn) => planned.findIndex((step) => step.op === op && step.urn === urn);
  const deletedFirst = planned.filter(
    ({ op, urn }) => op === "delete-replaced" && indexOf(op, urn) < indexOf("create-replacement", urn),
  );
  return isUpdated && deletedFirst.length < 2;
}

const isOfStatefulSet = ({ kind, name }) => kind === "PersistentVolumeClaim" && /^data-.*-\d+$/.test(name);

function outcomeOf(cell, judge) {
  const findings = cell[judge];
  const losses = oracle.lossesOf(cell);
  const plansLoss = plannedLosses(cell).length > 0;
  const isOnly = (test) => !plansLoss && losses.every(test);
  const isScaledByHand = Boolean(cell.change.before?.db?.byHand);
  const facts = {
    isCheck: judge === "check",
    blocked: findings.length > 0,
    deletes: cell.lost.length > 0,
    loses: losses.length > 0,
    plansLoss,
    losesUnwarned: judge === "pack" && cell.losesUnwarned,
    stoppedInUpdate: judge === "pack" && !findings.length && cell.stoppedInUpdate,
    leftToUpdate: isUnknown(cell) && cell.stoppedInUpdate,
    onlyUnjudgedUpgrades: isOnly((object) => isUnjudged(cell, object)),
    onlyInCluster: isOnly((object) => isOthers(object) || (isScaledByHand && isOfStatefulSet(object))),
    updateFails: Boolean(cell.updateError),
    collides:
      findings.every(({ policy }) => policy === "one-resource-per-object") && oracle.sharesAnObject(cell.applied),
    unknown: isUnknown(cell),
    hedged: findings.every(({ message }) => /\bmay (be|drop|run)\b/.test(message)),
    couldWait: couldWait(cell),
  };
  return OUTCOMES.find(({ applies }) => applies(facts));
}

/** Lost objects that no finding covers, by themselves or by their Namespace. */
function unnamed(findings, lost) {
  const said = findings.map(({ message }) => message).join("\n");
  const names = ({ kind, name, namespace }) =>
    new RegExp(`${kind} ${namespace ? `${namespace}/` : ""}${name}(?![\\w-])`).test(said);
  return lost.filter(
    (object) => object.guarded && !names(object) && !names({ kind: "Namespace", name: object.namespace }),
  );
}

/** `faults` lists the ways in which Holdfast and the engine disagree. */
function assess(cell) {
  if (cell.undeployed) return { ...cell, faults: [] };
  const pack = outcomeOf(cell, "pack");
  const check = cell.check && outcomeOf(cell, "check");
  const waivers = (findings) =>
    findings
      .map(({ waiver }) => waiver)
      .sort()
      .join();
  const sameWaivers = cell.pack.length && cell.check?.length ? waivers(cell.pack) === waivers(cell.check) : undefined;
  const faults = [pack.fault && `pack: ${pack.fault}`, check?.fault && `check: ${check.fault}`].filter(Boolean);
  return { ...cell, unknown: isUnknown(cell), outcome: { pack, check }, sameWaivers, faults };
}

module.exports = { OUTCOMES, assess, unnamed };
