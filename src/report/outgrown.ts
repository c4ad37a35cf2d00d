import { list } from "../model/words";
import type { Excess } from "../settings/consent";
import { casualtyLine, inOrderOfWorth } from "./casualty-tree";

/** Says what a finding has that its waiver was not granted for. */
export function outgrownRemark(waiver: string, excess: Excess): string {
  if (excess.is === "certain") return `The ${waiver} was granted while this was only possible. Now it is certain.`;
  if (excess.is === "another-set") return `The ${waiver} was granted for another set of objects with data.`;
  const holders = list(
    inOrderOfWorth(excess.holders.map((each) => ({ ...each, within: undefined }))).map(casualtyLine),
  );
  return excess.is === "new"
    ? `The ${waiver} does not cover what is new since it was granted: ${holders}.`
    : `The ${waiver} records no data, so it does not cover what is not this stack's: ${holders}.`;
}
