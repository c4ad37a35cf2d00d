import lt from "semver/functions/lt";
import satisfies from "semver/functions/satisfies";
import { movingVersion } from "../src/forecast/transitions";
import type { Rule } from "../src/judge/rule";
import { installAdvice } from "../src/report/advice";
import { componentBehind, underProvider, versionMoveSubject } from "../src/report/versions";
import { noWithdrawnProvider, substituteFor } from "./no-withdrawn-provider";

function isAllowed(allowance: string, from: string, to: string): boolean {
  if (allowance === "none") return false;
  const range = allowance === "patch" ? `${from.split(".", 2).join(".")}.x` : allowance;
  return [from, to].every((version) => satisfies(version, range, { includePrerelease: true }));
}

export const noProviderDowngrade: Rule = {
  name: "no-provider-downgrade",
  title: "No provider downgrade",
  description: "A resource must not move to a lower version of its provider.",
  level: "mandatory",
  severity: "critical",
  remediation:
    "Install the deployed version of the provider's SDK. `holdfast doctor` says where the lower one comes from.",
  link: "https://www.pulumi.com/docs/iac/concepts/options/",
  compares: true,

  onResource({ versionMove: move }, run) {
    if (!move) return undefined;
    // Every resource of a default provider makes the same move.
    if (!run.isFirst(this, move.from.urn, move.from.id, move.to.urn)) return undefined;
    const { fromVersion: from, toVersion: to, package: name } = move;
    if (from === undefined)
      return void run.notice(
        `${versionMoveSubject(move, run.world)} had no version, so Holdfast cannot tell whether ${to} is lower.`,
      );
    if (to !== undefined && (!lt(to, from) || substituteFor(name, from, run.optionsOf(noWithdrawnProvider)) === to))
      return undefined;

    const subject = versionMoveSubject(move, run.world);
    const { downgrades } = run.settings;
    const allowance = (Object.hasOwn(downgrades, name) ? downgrades[name] : downgrades["*"]) ?? "none";
    if (to !== undefined && isAllowed(allowance, from, to))
      return void run.notice(`${subject} goes down from ${from} to ${to}, which the setting "downgrades" allows.`);
    return {
      urn: move.from.urn,
      certainty: to === undefined ? "may" : "will",
      summary:
        to === undefined
          ? `${subject} may be downgraded: ${from} is deployed, and it now names no version, so any installed plugin will do.`
          : `${subject} will be downgraded from ${from} to ${to}.`,
      ...underProvider(move.from, run.world, "An older provider can misread the state, and replace"),
      advice: installAdvice(
        name,
        substituteFor(name, from, run.optionsOf(noWithdrawnProvider)) ?? from,
        componentBehind(move.from, run.world),
      ),
      transition: movingVersion(this.name, "downgrade", move),
      versions: { package: name, from, to },
    };
  },
};
