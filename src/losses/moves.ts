// Resources that go to another parent with no alias, or from a Chart to a Release. That is one edit, however many they are.
import { chartName, RELEASE_TYPE } from "../kubernetes/helm";
import type { Deployed, Proposed } from "../model/resources";
import { nameOf, parseUrn, ROOT_TYPE } from "../model/urn";
import { valueAt } from "../model/values";
import { identityOf, type WaiverKey } from "./waiver-keys";
import type { LossContext } from "./loss";

const CHART_TYPE = /^kubernetes:helm\.sh\/v\d:Chart$/;

/** The key that all resources share which go between these two parents. Nothing, for one that keeps its parent. */
export function moveOf(holder: Deployed, newcomer: Proposed, { stack, steps }: LossContext): WaiverKey | undefined {
  const from = stack.get(holder.parent);
  const isKept = holder.parent === newcomer.parent || (from && steps.ofUrn(newcomer.parent)?.deployed === from);
  if (isKept) return undefined;
  const { parent = "" } = newcomer;
  const named = parseUrn(parent)?.type === ROOT_TYPE ? (holder.parent ?? "") : parent;
  return {
    is: "shared-object",
    verb: "delete",
    subject: `children-of-${nameOf(named)}`,
    facts: ["moved", ...(from && from.type !== ROOT_TYPE ? identityOf(from) : []), parent],
  };
}

/** The new Release that a removed Chart becomes: one that has its name, or that its objects are labelled with. */
export function releaseInPlaceOf(
  chart: Deployed,
  children: readonly Deployed[],
  { steps }: LossContext,
): Proposed | undefined {
  if (!CHART_TYPE.test(chart.type)) return undefined;
  const releases = steps.all.flatMap(({ op, proposed }) =>
    op === "create" && proposed.type === RELEASE_TYPE ? proposed : [],
  );
  const label = ({ inputs }: Deployed): unknown => valueAt(inputs, "metadata", "labels", "app.kubernetes.io/instance");
  const names = new Set<unknown>([chart.name, ...children.flatMap((child) => label(child) ?? [])]);
  return releases.find(({ name, inputs }) => [name, inputs.name, chartName(inputs)].some((each) => names.has(each)));
}
