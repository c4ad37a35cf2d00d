// When a prediction is not enough, so that the engine is asked. A policy is not shown the options that replace a
// resource, nor a `.get`, an import or a state migration.
import type { RunContext } from "../inventory/run-context";
import { RELEASE_TYPE } from "../kubernetes/helm";
import { kindOf } from "../kubernetes/objects";
import type { Deployed } from "../model/resources";
import { isProviderType, ROOT_TYPE } from "../model/urn";
import type { DeclaredStep } from "./plan";
import type { Planning } from "./planning";
import { showsItStands } from "./predict/dry-run";
import { isCloud, isWorthAsking } from "./predict/worth-asking";

type Standing = DeclaredStep & { readonly deployed: Deployed };

/** Whether the engine's steps could change the verdict on a whole preview. `missing` is what the program did not declare. */
export function isPreviewInDoubt(missing: readonly Deployed[], planning: Planning): boolean {
  const steps = planning.earlier.all;
  const unproven = steps.filter(isUnproven);
  const context = {
    changes: steps.some(({ op }) => op !== "same") || missing.length > 0,
    // A new `replaceWith` can tie anything to such a resource.
    replaces: steps.some(({ op }) => op === "replace") || unproven.some(mayBeReplacedUnseen),
  };
  return (
    steps.some((step) => isStepInDoubt(step, planning)) ||
    unproven.some((step) => needsProof(step, context, planning)) ||
    missing.some((resource) => isRemovalInDoubt(resource, planning))
  );
}

/** Whether a block at this step would rest on something that the change may have taken away. */
export function isStepInDoubt(step: DeclaredStep, planning: Planning): boolean {
  return restsOnOptions(step, planning) || restsOnDefaults(step, planning) || mayBeMigrated(step, planning);
}

/** A bridged provider deletes first if the program has named the resource, and a policy is not shown whether it has. */
function restsOnDefaults({ deployed, proposed, reasons }: DeclaredStep, run: RunContext): boolean {
  const isBridged = Array.isArray(deployed?.rawInputs?.__defaults);
  if (!deployed || !isBridged || !reasons.length || proposed.deleteBeforeReplace !== undefined) return false;
  return !run.inventory.isGuarded(deployed) && isWorthAsking(deployed, run);
}

function restsOnOptions(step: DeclaredStep, run: RunContext): boolean {
  const { deployed, reasons, deleteFirst, replaces, deletes, ref } = step;
  if (!deployed || !reasons.length || !(ref || isWorthAsking(deployed, run))) return false;
  // What is deleted first takes its followers along by their deployed options.
  const hasFollowers = !deleteFirst && (replaces.length > 1 || deletes.length < replaces.length);
  return hasFollowers || deployed.replaceOnChanges.length > 0 || reasons.some(({ source }) => source === "replaceWith");
}

/** `stateMigrations` give the resources below a component new URNs. That looks like a rename with no alias. */
function mayBeMigrated({ deployed, proposed, ref }: DeclaredStep, { earlier, inventory, stack }: Planning): boolean {
  if (deployed || !ref) return false;
  let owner: Deployed | undefined;
  for (let step = earlier.ofUrn(proposed.parent); step; step = earlier.ofUrn(step.proposed.parent)) {
    if (step.proposed.type !== ROOT_TYPE) owner = step.deployed ?? owner;
  }
  if (!owner) return false;
  const twins = inventory.named(ref, proposed.provider).map(({ resource }) => resource);
  return twins.some((twin) => !earlier.of(twin) && stack.ancestorsOf(twin).includes(owner));
}

/** A deployed resource that is not sure to be replaced, and whose previewed outputs do not show that it stands. */
function isUnproven(step: DeclaredStep): step is Standing {
  const { deployed, op, certainty, reasons, settled } = step;
  if (!deployed?.custom || deployed.external || deployed.pendingReplacement || isProviderType(deployed.type))
    return false;
  const isSure = op === "replace" && certainty === "will" && !reasons.some(({ source }) => source === "forced");
  return !isSure && !showsItStands(deployed, settled?.outputs);
}

function mayBeReplacedUnseen({ op, deployed, proposed }: Standing): boolean {
  return deployed.replacementTrigger !== null || (op !== "same" && isCloud(proposed));
}

function needsProof(step: Standing, run: { changes: boolean; replaces: boolean }, planning: Planning): boolean {
  const { deployed, op, ref, hasUnknownOutputs } = step;
  // The update of this command will not ask, so its preview settles every doubt.
  const isLastChance = planning.start.confirms === "at once";
  const lostItsProof = showsItStands(deployed, deployed.outputs);
  const mayBeTold = deployed.replacementTrigger !== null || run.replaces || op === "replace";

  if (deployed.type === RELEASE_TYPE && op === "update") return isLastChance || mayBeTold;
  if (planning.inventory.isGuarded(deployed))
    return op !== "same" || lostItsProof || mayBeTold || (isLastChance && run.changes && !kindOf(deployed));
  // An unguarded object with a fixed name is lost if it is created onto itself.
  if (!ref) return false;
  return isLastChance ? op !== "same" || lostItsProof || mayBeTold : lostItsProof && !hasUnknownOutputs;
}

/** A `deletedWith` may name a `.get`, and a component's child may have been migrated. */
export function isRemovalInDoubt(resource: Deployed, { inventory, stack, earlier }: Planning): boolean {
  if (!inventory.isGuarded(resource)) return false;
  if (resource.deletedWith !== undefined) return true;
  const hasNewChild = (ancestor: Deployed): boolean => {
    const step = ancestor.type === ROOT_TYPE ? undefined : earlier.of(ancestor);
    return step !== undefined && earlier.createsBelow(step);
  };
  return stack.ancestorsOf(resource).some(hasNewChild);
}
