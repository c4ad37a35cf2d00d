import { previewedAsCreate } from "../kubernetes/dry-run";
import type { Asking } from "../model/asking";
import type { Settled } from "../model/resources";
import { isRecord } from "../model/values";
import type { Replacement, Step } from "./changes";
import { engineStep, FORCED } from "./decisions";
import { replacement } from "./replacements";
import { hasUnknown } from "./step";
import type { World } from "./world";

/**
 * Replacements that no input shows, such as by `replacementTrigger`, told from their outputs in a preview.
 * An unknown value takes `status` away too, from its own resource and from those that are only seemingly replaced with it.
 */
export function* unforeseenReplacements(
  steps: readonly Step[],
  settled: ReadonlyMap<string, Settled>,
  world: World,
): Asking<Replacement[]> {
  const { preview, host, refreshes = false } = world.start;
  const [clouded, found] = [new Set<string>(), [] as Replacement[]];
  for (const step of preview ? steps : []) {
    const { proposed, deployed } = step;
    const outputs = settled.get(proposed.urn)?.outputs;
    if (!deployed?.custom || isRecord(outputs?.status)) continue;
    const sources = [...Object.values(deployed.propertyDependencies).flat(), ...deployed.replacedWith];
    const isClouded = hasUnknown(step) || sources.some((urn) => clouded.has(urn));
    if (isClouded) clouded.add(deployed.urn);
    // A policy is never shown the new trigger, so the update cannot settle a clouded one either.
    const isSuspect = isClouded
      ? deployed.replacementTrigger !== null
      : outputs &&
        world.inventory.thingOf(deployed)?.object &&
        previewedAsCreate(deployed, proposed, outputs, { env: host.env, refreshes });
    if (!isSuspect || world.replaced.covers(deployed, "may") || (yield* engineStep(deployed)) !== undefined) continue;
    const decision = { reasons: [{ ...FORCED, certain: !isClouded }], deleteFirst: proposed.deleteBeforeReplace };
    found.push(yield* replacement(deployed, proposed, decision, world));
  }
  return found;
}
