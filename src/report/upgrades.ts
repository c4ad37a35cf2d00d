// The words for Helm upgrades. No value is ever quoted: a policy is not told which new ones are secret.
import type { WholeLoss } from "../cascade/casualties";
import { listsItsObjects } from "../kubernetes/helm";
import type { Drop } from "../losses/loss";
import type { UnseenUpgrade } from "../losses/risk";
import { indexBy } from "../model/collections";
import { shortened } from "../model/escape";
import { holds, MASKED } from "../model/values";
import { capitalised, list } from "../model/words";
import type { Violation } from "./finding";
import { SAFE_WAYS } from "./safe-ways";
import { resourceLabel, knownObjectLabel } from "./words";

/** What Kubernetes allows in most names, and no shell reads anything into. */
const SAFE_IN_A_SHELL = /^[\w./-]+$/;
const MOST_COMMANDS = 3;

export function dropViolation(drop: WholeLoss<Drop>, remark = ""): Violation {
  const { cause, certainty, casualties, doubts, scalesDown, hooksOf } = drop;
  // An unguarded custom resource is worth naming only if the cluster shows that something goes with one.
  const [guarded, hasOwners] = [
    new Set(casualties.map(({ object }) => object)),
    casualties.some((each) => each.revealed && !each.within),
  ];
  const leaving = drop.leaving.filter((object) => hasOwners || guarded.has(object));
  const names = list(leaving.map(knownObjectLabel), 3);
  if (hooksOf) {
    const runs =
      hooksOf === "install"
        ? `The install of ${resourceLabel(cause)} ${certainty} run ${names}, which exists already,`
        : `The upgrade of ${resourceLabel(cause)} ${certainty} run ${names} again`;
    const way = hooksOf === "install" ? SAFE_WAYS.skipInstallHooks() : SAFE_WAYS.installOnlyHook(hooksOf);
    return {
      ...drop,
      urn: cause.urn,
      summary: `${runs} as a hook, and Helm deletes a hook before it makes it anew${remark}.`,
      advice: [...doubts.map((doubt) => `It is in doubt because ${doubt}.`), way],
    };
  }
  const effect = leaving.length ? `${certainty} drop ${names} from its chart` : `${certainty} scale a StatefulSet down`;
  return {
    ...drop,
    urn: cause.urn,
    summary: `The upgrade of ${resourceLabel(cause)} ${effect}: ${whatChanged(drop)}${remark}.`,
    advice: [
      ...doubts.map((doubt) => `It is in doubt because ${doubt}.`),
      ...(listsItsObjects(cause) && leaving.some(({ undeclared }) => undeclared)
        ? ["Helm's record has more than the state lists, as after a helm upgrade outside Pulumi."]
        : []),
      ...(drop.isEdited
        ? ["The chart's files are newer than its deployment. This upgrade applies any edit to them."]
        : []),
      ...(leaving.length ? howToKeep({ ...drop, leaving }) : []),
      ...(scalesDown ? [SAFE_WAYS.retainInChart()] : []),
    ],
  };
}

function whatChanged({ cause, changed, chartVersions: versions }: Drop): string {
  const inputs = new Set(changed.map((path) => shortened(path.join("."))));
  if (versions) inputs.delete("version");
  const changes = [
    ...(versions ? [`the chart goes from ${shortened(versions.from)} to ${shortened(versions.to)}`] : []),
    ...(inputs.size ? [`${list([...inputs])} changed`] : []),
  ];
  const unseen = holds(cause.inputs, MASKED) ? "a secret in its values may have changed" : undefined;
  return changes.join(", and ") || (unseen ?? "its values and version are as they were");
}

function howToKeep({ leaving, seesLiveObjects }: Drop): string[] {
  const commands = [...indexBy(leaving, ({ ref }) => [ref?.namespace])].map(([namespace, objects]) => [
    ...(namespace === undefined ? [] : ["--namespace", namespace]),
    ...objects.map(({ kind, name, ref }) => `${kind.toLowerCase()}${ref?.group ? `.${ref.group}` : ""}/${name}`),
  ]);
  const isOffered =
    seesLiveObjects && commands.length <= MOST_COMMANDS && commands.flat().every((word) => SAFE_IN_A_SHELL.test(word));
  return [
    SAFE_WAYS.keepInChart(),
    ...(isOffered ? commands.map((words) => SAFE_WAYS.keepByHand(words.join(" "))) : []),
  ];
}

export function unseenUpgradeLine({ release, why, held }: UnseenUpgrade): string {
  const label = capitalised(resourceLabel(release));
  if (why === "install")
    return `${label} is installed, and its chart could not be rendered to see whether a hook deletes something.`;
  return why === "unknown"
    ? `${label} has inputs that are not known yet. The update renders its chart and decides, so run it under the pack.`
    : `${label} is upgraded, and its chart was not rendered to see whether it ${held.length ? `drops ${list(held.map(knownObjectLabel))}` : "has a hook that deletes something"}.`;
}
