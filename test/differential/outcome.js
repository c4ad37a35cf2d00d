// Sets what Holdfast said beside what happened.
const oracle = require("./oracle");
const { isOthers } = require("./others");

/** The first row that applies is the outcome. A `fault` is a disagreement. */
const OUTCOMES = [
  { name: "caught", means: "blocked, and a guarded object was at stake", applies: (it) => it.blocked && it.atStake },
  { name: "passed", means: "not blocked, and none was", applies: (it) => !it.blocked && !it.atStake },
  {
    name: "chart not rendered",
    means: "lost in a Helm upgrade that `check` lists as not seen",
    applies: (it) => !it.blocked && it.onlyUnjudgedUpgrades,
  },
  {
    name: "left to the update",
    means: "the preview met an unknown value or failed by itself, and the update was blocked with nothing lost",
    applies: (it) => !it.blocked && (it.unknown || it.previewFails) && it.stoppedInUpdate,
  },
  {
    name: "cluster not asked",
    means: "another's claim lost with its owner, or a count set by hand, which `check` cannot see",
    applies: (it) => (!it.blocked && it.onlyOthersUnasked) || it.scaledUnasked,
  },
  {
    name: "skipped delete",
    means: "not blocked; the update fails with nothing lost, and planned only deletes that `deletedWith` skips",
    applies: (it) => !it.blocked && it.onlySkipped,
  },
  { name: "miss", means: "not blocked, and one was at stake", fault: true, applies: (it) => !it.blocked },
  { name: "update fails", means: "blocked, and the update fails with nothing lost", applies: (it) => it.updateFails },
  {
    name: "deliberate",
    means: "blocked for two resources on one unguarded or surviving object, or an unguarded one lost onto itself",
    applies: (it) => it.collides || it.losesUnguarded,
  },
  {
    name: "may",
    means:
      "blocked over an unknown value that proved harmless, but came from a replaced resource or decided a delete-first chain",
    applies: (it) => it.unknown && it.hedged && !it.couldWait,
  },
  {
    name: "false block",
    means: "blocked, and the update succeeds with nothing lost",
    fault: true,
    applies: () => true,
  },
];

const isUnknown = ({ change, planned }) =>
  JSON.stringify(change.after).includes("$late") || oracle.hasUnknowns(planned);

/** What the update deleted, or would have had it not failed first. With unknown values, a preview's steps are only a guess. */
function stakes(cell) {
  const lost = cell.lost.filter(({ guarded }) => guarded);
  const spared = cell.updateError && !isUnknown(cell) ? oracle.guardedDeletes(cell.planned) : [];
  return { lost, spared };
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
function isUnjudged({ applied, checkNotices }, { release }) {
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

/** The lost objects that the update claims to have made anew. */
const ontoItself = ({ lost, applied }) =>
  lost.filter(({ uid }) =>
    applied.some((step) => step.op === "create-replacement" && step.new?.outputs?.metadata?.uid === uid),
  );

const isOfStatefulSet = ({ kind, name }) => kind === "PersistentVolumeClaim" && /^data-.*-\d+$/.test(name);

function outcomeOf(cell, findings) {
  const { lost, spared } = stakes(cell);
  const facts = {
    blocked: findings.length > 0,
    atStake: lost.length + spared.length > 0,
    onlyUnjudgedUpgrades: findings === cell.check && !spared.length && lost.every((object) => isUnjudged(cell, object)),
    onlyOthersUnasked: findings === cell.check && !spared.length && lost.every(isOthers),
    scaledUnasked:
      findings === cell.check &&
      Boolean(cell.change.before?.db?.byHand) &&
      !spared.length &&
      lost.every(isOfStatefulSet),
    onlySkipped: !lost.length && spared.every((step) => isSkipped(cell, step)),
    previewFails: Boolean(cell.previewError),
    updateFails: Boolean(cell.updateError),
    collides:
      findings.every(({ policy }) => policy === "one-resource-per-object") &&
      (cell.lost.length > 0 || oracle.sharesAnObject(cell.applied)),
    losesUnguarded: findings.every(({ message }) => ontoItself(cell).some(({ name }) => message.includes(name))),
    unknown: isUnknown(cell),
    hedged: findings.every(({ message }) => /\bmay (be|drop|run)\b/.test(message)),
    stoppedInUpdate: cell.stoppedInUpdate,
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
  const pack = outcomeOf(cell, cell.pack);
  const check = cell.check && outcomeOf(cell, cell.check);
  const waivers = (findings) =>
    findings
      .map(({ waiver }) => waiver)
      .sort()
      .join();
  const sameWaivers = cell.pack.length && cell.check?.length ? waivers(cell.pack) === waivers(cell.check) : undefined;
  const faults = [
    pack.fault && `pack: ${pack.name}`,
    check?.fault && `check: ${check.name}`,
    cell.losesUnwarned && "pack: a loss is not named",
  ].filter(Boolean);
  return { ...cell, unknown: isUnknown(cell), outcome: { pack: pack.name, check: check?.name }, sameWaivers, faults };
}

module.exports = { OUTCOMES, assess, unnamed };
