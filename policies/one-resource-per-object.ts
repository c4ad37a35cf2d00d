import type { RunContext } from "../src/inventory/run-context";
import type { SharedObject } from "../src/losses/loss";
import { defineRule } from "../src/judge/rule";
import { quoted, shortened } from "../src/model/escape";
import { nameOf, parseUrn, ROOT_TYPE } from "../src/model/urn";
import { list } from "../src/model/words";
import { aliasAdvice } from "../src/report/aliases";
import { takeoverViolation } from "../src/report/cluster-findings";
import type { Violation } from "../src/report/finding";
import { foreignReleaseViolation, releaseTakeoverViolation } from "../src/report/identity-findings";
import { SAFE_WAYS } from "../src/report/safe-ways";
import { objectLabel, resourceLabel } from "../src/report/words";

type Wording = Pick<Violation, "summary" | "advice" | "deletes" | "causes">;

function parentLabel(urn = ""): string {
  const type = parseUrn(urn)?.type ?? ROOT_TYPE;
  return type === ROOT_TYPE ? "the root Stack" : `${shortened(type)} ${quoted(nameOf(urn))}`;
}

function moveWording(loss: SharedObject, run: RunContext): Wording {
  const { holder, newcomer, moved = [loss] } = loss;
  const labels = list(moved.map((each) => resourceLabel(each.holder)).sort(), 3);
  const way = `from ${parentLabel(holder.parent)} to ${parentLabel(newcomer.parent)}`;
  return {
    summary: `This deletes ${labels}, which ${moved.length > 1 ? "move" : "moves"} ${way} with no alias.`,
    deletes: true,
    causes: moved.map((each) => each.holder.urn),
    advice: aliasAdvice(moved, run),
  };
}

function wording(loss: SharedObject, run: RunContext): Wording {
  if (loss.move) return moveWording(loss, run);
  const { how, ref, holder, newcomer } = loss;
  const [old, next] =
    holder.name === newcomer.name
      ? ([holder, newcomer].map(
          ({ name, type, parent }) => `${shortened(type)} ${quoted(name)} under ${parentLabel(parent)}`,
        ) as [string, string])
      : [quoted(holder.name), quoted(newcomer.name)];
  const label = objectLabel(ref);
  switch (how) {
    case "declared-twice":
      return {
        summary: `${label} is declared twice, as ${old} and as ${next}.`,
        advice: [
          'The second ends in "already exists" or takes the object over in silence, and removing either then deletes it.',
          SAFE_WAYS.declareOnce(),
        ],
      };
    case "renamed":
      return {
        summary: `This rename deletes ${label}: it is deployed as ${old}, and now declared as ${next} with no alias.`,
        deletes: true,
        advice: [...aliasAdvice([loss], run), SAFE_WAYS.declareOnce()],
      };
    case "handed-over":
      return {
        summary: `This deletes ${label}, which passes from ${old} to ${next}: Pulumi deletes it with its old resource.`,
        deletes: true,
        advice: [SAFE_WAYS.retainFirst("hand it over", old)],
      };
    case "installed":
      return {
        summary: `This can delete ${label}, which belongs to Helm ${resourceLabel(holder)} and is now also declared as ${next}. Helm deletes it when it leaves the Release.`,
        deletes: true,
        advice: [SAFE_WAYS.declareOnce()],
      };
    case "pending-deletion":
      return {
        summary: `This deletes ${label}, though it is declared as ${next}: a failed update left it pending deletion.`,
        deletes: true,
        advice: [SAFE_WAYS.editState()],
      };
    case "removed":
      return {
        summary: `This deletes ${label}, which ${next} still declares, because ${old} is no longer in the program.`,
        deletes: true,
        advice: [SAFE_WAYS.retainFirst("keep the object", old)],
      };
  }
}

export const oneResourcePerObject = defineRule({
  name: "one-resource-per-object",
  title: "One resource per object",
  description: "Two resources must not manage the same Kubernetes object.",
  level: "mandatory",
  severity: "critical",
  remediation: "Give the renamed resource the alias that the message prints, or declare the object once.",
  link: "https://www.pulumi.com/docs/iac/concepts/resources/options/aliases/",
  compares: true,

  onRisk(risk, { notices }) {
    if (risk.is === "foreign-release") return foreignReleaseViolation(risk);
    if (risk.is !== "release-takeover") return undefined;
    if (risk.shared) return releaseTakeoverViolation(risk);
    notices.notSeen(
      `${resourceLabel(risk.newcomer)} has takeOwnership, and its chart was not rendered to see what it takes.`,
    );
    return undefined;
  },

  onLoss: (loss, { run }) => {
    if (loss.is === "takeover") return takeoverViolation(loss);
    return loss.is === "shared-object" ? { ...loss, urn: loss.holder.urn, ...wording(loss, run) } : undefined;
  },
});
