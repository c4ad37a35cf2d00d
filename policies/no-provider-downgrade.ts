import lt from "semver/functions/lt";
import satisfies from "semver/functions/satisfies";
import { movingVersion } from "../src/losses/waiver-keys";
import { defineRule } from "../src/judge/rule";
import { withdrawnIn } from "../src/judge/withdrawn";
import { substituteFor } from "../src/kubernetes/withdrawn";
import { versionOf } from "../src/model/versions";
import { versionMoveOf } from "../src/plan/version-move";
import { installAdvice } from "../src/report/advice";
import { underProvider, versionMoveSubject } from "../src/report/versions";

function isAllowed(allowance: string, from: string, to: string): boolean {
  if (allowance === "none") return false;
  const range = allowance === "patch" ? `${from.split(".", 2).join(".")}.x` : allowance;
  return [from, to].every((version) => satisfies(version, range, { includePrerelease: true }));
}

export const noProviderDowngrade = defineRule({
  name: "no-provider-downgrade",
  title: "No provider downgrade",
  description: "A resource must not move to a lower version of its provider.",
  level: "mandatory",
  severity: "critical",
  remediation:
    "Install the deployed version of the provider's SDK. `holdfast doctor` says where the lower one comes from.",
  link: "https://www.pulumi.com/docs/iac/concepts/resources/options/version/",
  compares: true,

  onStep(step, context) {
    const move = versionMoveOf(step);
    if (!move) return undefined;
    // Every resource of a default provider makes the same move.
    if (!context.isFirst(move.from.urn, move.from.id, move.to.urn)) return undefined;
    const { fromVersion: from, toVersion: to, package: name } = move;
    if (from === undefined) {
      // The engine gives a provider with no version, such as a Chart's, that of the stack's others.
      const peers = context.run.stack.providers.filter(({ type }) => type === move.to.type);
      const said = `${versionMoveSubject(move, context.run)} had no version, so Holdfast cannot tell whether ${to} is lower.`;
      return peers.some((peer) => versionOf(peer) === to) ? undefined : void context.notices.say(said);
    }
    if (to !== undefined && (!lt(to, from) || substituteFor(name, from, withdrawnIn(context)) === to)) return undefined;

    const subject = versionMoveSubject(move, context.run);
    const { downgrades } = context.settings;
    const allowance = (Object.hasOwn(downgrades, name) ? downgrades[name] : downgrades["*"]) ?? "none";
    if (to !== undefined && isAllowed(allowance, from, to))
      return void context.notices.say(
        `${subject} goes down from ${from} to ${to}, which the setting "downgrades" allows.`,
      );
    const wanted = substituteFor(name, from, withdrawnIn(context)) ?? from;
    const component = context.run.stack.componentBehind(move.from);
    return {
      urn: move.from.urn,
      certainty: to === undefined ? "may" : "will",
      summary:
        to === undefined
          ? `${subject} may be downgraded: ${from} is deployed, and it now names no version, so any installed plugin will do.`
          : `${subject} will be downgraded from ${from} to ${to}.`,
      ...underProvider(move.from, context.run, "An older provider can misread the state, and replace"),
      advice: installAdvice(name, wanted, component, context.run, context.installFixFor(name, wanted)),
      key: movingVersion("downgrade", move),
      versions: { package: name, from, to },
    };
  },
});
