// The safe ways for what a chart or a manifest declares. Those resources have no options in the program.
import type { RunContext } from "../inventory/run-context";
import { RENDERING_COMPONENTS } from "../kubernetes/kinds";
import { declared, deployedObject, kindOf } from "../kubernetes/objects";
import { indexBy } from "../model/collections";
import { quoted, shellWord } from "../model/escape";
import type { Deployed, Proposed } from "../model/resources";
import { knownText } from "../model/values";
import { spellingOf } from "./languages";
import { SAFE_WAYS } from "./safe-ways";

/** The chart or manifest that a resource comes from, or that it is. */
export function chartOf(resource: Deployed, { stack }: RunContext): Deployed | undefined {
  return [resource, ...stack.ancestorsOf(resource)].findLast(({ type }) => RENDERING_COMPONENTS.has(type));
}

export function retainChildren(chart: Deployed, { start }: RunContext): string {
  const option = spellingOf(start.program?.language()).transforms?.retain ?? "retainOnDelete: true";
  return SAFE_WAYS.retainChildren(quoted(chart.name), option);
}

/** Helm takes over an object that is marked as its Release's. */
export function handToRelease(chart: Deployed, release: Proposed, run: RunContext): string[] {
  const kind = kindOf(release);
  const [name, namespace] = (["name", "namespace"] as const).map(
    (field) => kind && knownText(declared(release, kind, field)),
  );
  const marks = [
    `meta.helm.sh/release-name=${name ?? "NAME"}`,
    `meta.helm.sh/release-namespace=${namespace ?? "default"}`,
  ];
  const objects = run.stack.familyOf(chart).flatMap((resource) => deployedObject(resource) ?? []);
  const commands = [...indexBy(objects, (object) => [object.namespace])].flatMap(([place, group]) => {
    const targets = group.map((each) => `${each.kind.toLowerCase()}${each.group && `.${each.group}`}/${each.name}`);
    const common = ["--overwrite", ...(place ? ["--namespace", place] : []), ...targets.sort()];
    return [
      ["kubectl", "annotate", ...common, ...marks],
      ["kubectl", "label", ...common, "app.kubernetes.io/managed-by=Helm"],
    ];
  });
  return [
    retainChildren(chart, run),
    SAFE_WAYS.handToRelease(quoted(release.name)),
    ...commands.map((words) => `  ${words.map(shellWord).join(" ")}`),
  ];
}
