import { differences, isCertain, same } from "../model/difference";
import { parsePath } from "../model/paths";
import { valueAt } from "../model/values";
import type { Step } from "./changes";
import { isUnchecked } from "./input-reasons";

/** Whether an unknown value shapes the step's outputs. Check hides an unknown namespace, so the inputs alone do not tell. */
export const hasUnknown = (step: Step): boolean => step.leftToUpdate === true || isUnchecked(step.proposed);

/** Gives a step its `kind` and `changed`. Both compare inputs only when they are asked. */
export function toStep(facts: Omit<Step, "kind" | "changed">, isReplaced: boolean): Step {
  const { proposed, deployed } = facts;
  return {
    ...facts,
    get kind() {
      return !deployed ? "create" : isReplaced ? "replace" : same(deployed.inputs, proposed.inputs) ? "same" : "update";
    },
    changed(text) {
      const path = parsePath(text);
      if (!path) throw new TypeError("malformed property path");
      const found = deployed ? differences(valueAt(deployed.inputs, ...path), valueAt(proposed.inputs, ...path)) : [];
      return found.some(isCertain) ? "will" : found.length ? "may" : undefined;
    },
  };
}
