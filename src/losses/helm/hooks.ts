// The objects that Helm deletes in order to make them anew as hooks.
import type { KnownObject } from "../../inventory/inventory";
import { isRemadeBy, outlivesItsRun, runsHooks, type HookAction } from "../../kubernetes/helm";
import { together, type Asking } from "../../model/asking";
import type { Deployed } from "../../model/resources";
import type { Properties } from "../../model/values";
import type { LossContext } from "../loss";
import { byName, deployedManifest, keyOf, mayMatter, noteSeen } from "./manifests";

interface HookRun {
  readonly action: HookAction;
  readonly release: Deployed;
  /** The inputs that Helm is run with. */
  readonly inputs: Properties;
  readonly hooks: readonly Properties[];
  /** The deployed Release that may have left such objects. A first install has none. */
  readonly earlier: Deployed | undefined;
}

/** Those of `hooks` that stand now, and that the action makes anew. */
export function* remadeHooks(
  { action, release, inputs, hooks, earlier }: HookRun,
  run: LossContext,
): Asking<KnownObject[]> {
  const { inventory, live } = run;
  const own = inventory.objectOf(release);
  if (!own || !runsHooks(action, inputs)) return [];
  const running = hooks.filter((hook) => isRemadeBy(action, hook));
  const matter = [...byName(release, running, run).values()]
    .map(({ ref, document }) => ({ object: live.object(ref, own), document }))
    .filter(({ object }) => mayMatter(object, run));
  // Helm puts no mark of its own on a hook.
  const maker = earlier && inventory.objectOf(earlier);
  for (const { object } of matter) if (maker && object.undeclared) live.deployedBy.set(object, maker);
  const standing = yield* together(
    matter.map(({ object, document }) => stands(object, document, { action, earlier }, run)),
  );
  return matter.filter((_, index) => standing[index]).map(({ object }) => object);
}

function* stands(
  object: KnownObject,
  hook: Properties,
  { action, earlier }: Pick<HookRun, "action" | "earlier">,
  run: LossContext,
): Asking<boolean> {
  const { live } = run;
  const seen = object.ref && (yield* live.clusterOf(object).get({ ...object.ref, whole: true }));
  if (seen) noteSeen(object, seen, run);
  if (seen !== undefined) return seen !== null;

  const manifest = earlier && (yield* deployedManifest(earlier, run));
  const last = manifest?.hooks.get(keyOf(object))?.document;
  live.manifests.set(object, manifest?.documents.get(keyOf(object))?.document ?? last ?? hook);
  if (!object.undeclared) return true;
  // Any earlier revision may have left an upgrade's hook, unless it is deleted after each run.
  if (action === "upgrade") return outlivesItsRun(last ?? hook);
  return action === "install" && last !== undefined && outlivesItsRun(last);
}
