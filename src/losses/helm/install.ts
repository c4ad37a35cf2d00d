// What the install of a Release deletes: the objects that stand under the names of its hooks.
import { RELEASE_TYPE, runsHooks } from "../../kubernetes/helm";
import { ask, askAhead, type Asking } from "../../model/asking";
import type { ChartQuestion } from "../../model/chart-questions";
import { sentInputs } from "../../model/plugin-values";
import { asDeployed } from "../../model/resources";
import { holds, UNKNOWN } from "../../model/values";
import type { DeclaredStep } from "../../plan/plan";
import type { Drop, LossContext } from "../loss";
import type { UnseenUpgrade } from "../risk";
import { keyFor } from "../waiver-keys";
import { DOUBTS } from "./dropped-objects";
import { remadeHooks } from "./hooks";
import { chartQuestion, keyOf } from "./manifests";

export function* installLosses(step: DeclaredStep, context: LossContext): Asking<(Drop | UnseenUpgrade)[]> {
  const question = questionFor(step, context);
  if (!question) return [];
  const { deployed, proposed } = step;
  const release = context.live.planned(proposed);
  const { value: rendering, unanswered } = yield* ask("chart", question);
  if (!rendering) return unanswered ? [{ is: "unseen-upgrade", release, why: "install", held: [] }] : [];

  const objects = yield* remadeHooks(
    { action: "install", release, inputs: proposed.inputs, hooks: rendering.hooks, earlier: deployed },
    context,
  );
  if (!objects.length) return [];
  const isInDoubt = objects.every((object) => rendering.restOnLookup.includes(keyOf(object)));
  const cause = deployed ?? release;
  return [
    {
      is: "drop",
      certainty: isInDoubt ? "may" : "will",
      cause,
      deleted: [],
      objects,
      leaving: objects,
      hooksOf: "install",
      doubts: isInDoubt ? [DOUBTS.lookup] : [],
      changed: [],
      chartVersions: undefined,
      isEdited: false,
      scalesDown: false,
      seesLiveObjects: false,
      key: keyFor("drop", "install", cause, "install", ...objects.map(keyOf).sort()),
      partOf: [],
    },
  ];
}

/** Starts the render of an install, so that several run side by side. */
export function* renderInstallAhead(step: DeclaredStep, context: LossContext): Asking<void> {
  const question = questionFor(step, context);
  if (question) yield* askAhead("chart", question);
}

/** Nothing while a value is unknown, since the update asks again before the step. */
function questionFor({ op, certainty, imports, proposed }: DeclaredStep, run: LossContext): ChartQuestion | undefined {
  const { type, provider } = proposed;
  const installs = op === "create" || (op === "replace" && certainty === "will");
  if (type !== RELEASE_TYPE || !installs || imports || !provider) return undefined;
  if (!runsHooks("install", proposed.inputs) || holds([proposed.inputs, provider.inputs], UNKNOWN)) return undefined;
  // No hook passes through `postrender`.
  const inputs = { ...sentInputs(proposed), postrender: "" };
  return { ...chartQuestion(asDeployed(proposed), { revision: "proposed", provider, inputs }, run), number: 1 };
}
