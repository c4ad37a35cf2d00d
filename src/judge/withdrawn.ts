import type { Withdrawal } from "../kubernetes/withdrawn";
import type { Context } from "./rule";

/** The releases that the user has listed as withdrawn. No policy may advise one. */
export function withdrawnIn({ optionsOf }: Context): readonly Withdrawal[] | undefined {
  return (optionsOf("no-withdrawn-provider") as { withdrawn?: Withdrawal[] }).withdrawn;
}
