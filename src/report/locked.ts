import type { Lock } from "../cascade/locks";
import { unlockCommand } from "../kubernetes/cluster-lock";
import { list } from "../model/words";
import type { Violation } from "./finding";
import { objectLabel } from "./words";

const MOST_COMMANDS = 10;

/** For a deletion that is waived, and that the cluster's lock would refuse. No waiver opens the lock, so it has no key. */
export function lockedViolation({ urn, casualties = [] }: Violation, locks: readonly Lock[]): Violation {
  const objects = list(locks.map(({ ref }) => objectLabel(ref)));
  const cluster = casualties.find(({ object }) => object === locks[0]?.object)?.cluster ?? "the cluster";
  const isCertain = locks.every(({ isEnforced }) => isEnforced);
  const left = locks.length - MOST_COMMANDS;
  return {
    urn,
    summary: `This deletion is waived, but the lock in ${cluster} ${isCertain ? "will" : "may"} refuse to delete ${objects}.`,
    advice: [
      ...(isCertain
        ? []
        : ["The label holdfast/lock=true is set, and Holdfast could not read whether the lock is installed."]),
      "Pulumi would fail midway, with other objects already deleted.",
      ...locks.slice(0, MOST_COMMANDS).map(({ ref }) => `To unlock it: ${unlockCommand(ref)}`),
      ...(left > 0 ? [`The commands for the other ${left} show once these are unlocked.`] : []),
    ],
  };
}
