import { CRD, NAMESPACE } from "../kubernetes/kinds";
import { existedBefore } from "../kubernetes/lifecycle";
import type { Casualty, WholeLoss } from "./casualties";

/** What is left of a loss in a disposable stack: nothing, if all that goes is known to be its own. */
export function beyondOwn(loss: WholeLoss): WholeLoss | undefined {
  if (loss.is === "takeover" || (loss.is === "shared-object" && loss.how === "declared-twice")) return loss;
  const holders = new Map(loss.casualties.map(({ object, within }) => [object, within]));
  const goesWithOwnCluster = ({ within }: Casualty): boolean => {
    let top = within;
    while (top?.ref) top = holders.get(top);
    return top !== undefined;
  };
  const casualties = loss.casualties.map((casualty): Casualty => {
    const { installed, resource, ref } = casualty.object;
    return ref && !installed && existedBefore(resource) ? { ...casualty, foreign: true, adopted: true } : casualty;
  });
  const doubtful = casualties.filter((casualty) => !goesWithOwnCluster(casualty));
  if (doubtful.some(({ foreign }) => foreign)) return { ...loss, casualties, despiteDisposable: "others" };
  const isUnseen = ({ object, listed }: Casualty): boolean =>
    !listed && (object.ref?.groupKind === NAMESPACE || object.ref?.groupKind === CRD);
  return doubtful.some(isUnseen) ? { ...loss, despiteDisposable: "unseen" } : undefined;
}
