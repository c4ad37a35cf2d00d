// What is merely still so: the findings and notices of a run that changes nothing.
import type { RunContext } from "../../inventory/run-context";
import { Rulebook, SETTINGS_POLICY } from "../../judge/rulebook";
import type { Asking } from "../../model/asking";
import { ROOT_TYPE } from "../../model/urn";
import type { Verdict } from "../../report/finding";
import { RULES } from "../../run/rules";
import { judgeProgram } from "../../run/whole-run";
import type { Level } from "../../settings/configuration";
import type { Settings } from "../../settings/schema";
import { declaredWith } from "./edits";
import type { Subject } from "./subject";

export function levelOf(policy: string, { entries }: Rulebook): Level {
  return entries.get(policy)?.level ?? "disabled";
}

/** The user's policies, all mandatory and with no stack let off. With `all`, the disabled ones too. */
export function strictRulebook(given: Rulebook, settings: Partial<Settings>, all = false): Rulebook {
  const strict = new Rulebook(RULES.map(({ name }) => name));
  const own = { ...given.settings(), ignoreStacks: [], disposableStacks: [], may: "block", ...settings };
  for (const rule of RULES) {
    const options = rule.name === SETTINGS_POLICY ? own : given.entries.get(rule.name)?.options;
    if (options ?? all) strict.enable(rule, { level: "mandatory", options: options ?? {} });
  }
  if (!all) strict.exceptions = given.exceptions;
  return strict;
}

export function asItStands({ start, rulebook }: Subject, run: RunContext): Asking<Verdict> {
  const { live } = run.stack;
  const declared = live.filter(({ type, external }) => type !== ROOT_TYPE && !external);
  const proposed = declared.map((resource) => declaredWith(resource, {}, run));
  const settled = new Map(live.map(({ urn, dependencies }) => [urn, { dependencies }]));
  return judgeProgram(start, { resources: proposed, settled }, strictRulebook(rulebook, {}));
}
