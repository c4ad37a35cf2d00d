import { CRD, NAMESPACE } from "../../kubernetes/kinds";
import { existedBefore } from "../../kubernetes/lifecycle";
import type { Casualty } from "../casualties";
import type { Loss } from "../changes";

/** What is left of a loss in a disposable stack: nothing, if all that goes is known to be its own. */
export function beyondOwn(loss: Loss): Loss | undefined {
  if (loss.is === "collision" && loss.how === "declared-twice") return loss;
  const holders = new Map(loss.casualties.map(({ thing, within }) => [thing, within]));
  const goesWithOwnCluster = ({ within }: Casualty): boolean => {
    let top = within;
    while (top?.object) top = holders.get(top);
    return top !== undefined;
  };
  const casualties = loss.casualties.map((casualty): Casualty => {
    const { installed, resource, object } = casualty.thing;
    return object && !installed && existedBefore(resource) ? { ...casualty, foreign: true, adopted: true } : casualty;
  });
  const doubtful = casualties.filter((casualty) => !goesWithOwnCluster(casualty));
  if (doubtful.some(({ foreign }) => foreign)) return { ...loss, casualties, despiteDisposable: "others" };
  const isUnseen = ({ thing, listed }: Casualty): boolean =>
    !listed && (thing.object?.groupKind === NAMESPACE || thing.object?.groupKind === CRD);
  return doubtful.some(isUnseen) ? { ...loss, despiteDisposable: "unseen" } : undefined;
}
