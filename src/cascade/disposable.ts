import { CRD, NAMESPACE } from "../kubernetes/kinds";
import { existedBefore } from "../kubernetes/lifecycle";
import type { Casualty, Damage } from "./casualties";

/** What is left of a loss in a disposable stack: nothing, if all that goes is known to be its own. */
export function beyondOwn(all: readonly Casualty[]): Pick<Damage, "casualties" | "despiteDisposable"> | undefined {
  const holders = new Map(all.map(({ object, within }) => [object, within]));
  const goesWithOwnCluster = ({ within }: Casualty): boolean => {
    let top = within;
    while (top?.ref) top = holders.get(top);
    return top !== undefined;
  };
  const casualties = all.map((casualty): Casualty => {
    const { installed, resource, ref } = casualty.object;
    return ref && !installed && existedBefore(resource) ? { ...casualty, foreign: true, adopted: true } : casualty;
  });
  const doubtful = casualties.filter((casualty) => !goesWithOwnCluster(casualty));
  if (doubtful.some(({ foreign }) => foreign)) return { casualties, despiteDisposable: "others" };
  const isUnseen = ({ object, listed }: Casualty): boolean =>
    !listed && (object.ref?.groupKind === NAMESPACE || object.ref?.groupKind === CRD);
  return doubtful.some(isUnseen) ? { casualties: all, despiteDisposable: "unseen" } : undefined;
}
