// Runs of which everything is at hand: a test's literals, a saved preview, a destroy's preview.
import type { Start } from "../inventory/run-context";
import type { Rule } from "../judge/rule";
import { Rulebook } from "../judge/rulebook";
import { NO_HOST } from "../kubernetes/clusters";
import type { Asking } from "../model/asking";
import { enginePlan } from "../plan/engine/engine-plan";
import type { SavedPreview } from "../plan/engine/saved-preview";
import { planFromEngine } from "../plan/make-plan";
import type { Program } from "../plan/planning";
import type { Finding, Verdict } from "../report/finding";
import { Notices } from "../report/notices";
import { openConfiguration } from "../settings/config-file";
import { configure } from "../settings/configuration";
import { answerAtOnce } from "./answers";
import { judgePreview } from "./preview";
import { Review } from "./review";
import { RULES } from "./rules";
import { Run } from "./run";
import { Update } from "./update";

/** Enables the policies as the engine would for a `--policy-pack-config` file. */
export function rulebookFor(configuration: unknown, rules: readonly Rule[] = RULES): Rulebook {
  const file = openConfiguration(configuration);
  const configured = configure(file, new Map(rules.map((rule) => [rule.name, rule.level])));
  const rulebook = new Rulebook([...configured.keys()]);
  rulebook.exceptions = file.exceptions;
  for (const rule of rules) {
    const entry = configured.get(rule.name);
    if (entry && entry.level !== "disabled") rulebook.enable(rule, entry);
  }
  return rulebook;
}

/** Gathers what `judge` finds. What could not be looked at goes into `unseen`, if that is given, and else among the notices. */
export function* verdictOf(
  start: Start,
  rulebook: Rulebook,
  judge: (run: Run) => Asking<unknown>,
  unseen?: string[],
): Asking<Verdict> {
  const findings: Finding[] = [];
  const notices: string[] = [];
  const sink = new Notices((text) => notices.push(text), unseen, start.thorough);
  const run = new Run(start, rulebook, sink, (found) => findings.push(...found));
  run.open();
  if (!run.isIgnored) yield* judge(run);
  run.close();
  return { blocked: findings.some(({ level }) => level === "mandatory"), findings, notices };
}

/** Judges a program as its preview or its update would be. */
export function judgeProgram(start: Start, program: Program, rulebook: Rulebook): Asking<Verdict> {
  return verdictOf(start, rulebook, function* (run) {
    if (start.preview) return yield* judgePreview(program, run);
    const update = new Update(run);
    yield* update.begin();
    for (const proposed of program.resources) yield* update.resource(proposed);
    return yield* update.end(program.settled);
  });
}

/** The preview may come from another machine, so no kubeconfig is read and nobody is asked. */
export function judgeSavedPreview(
  { stack, stackConfig, deployed, steps, unseen: notShown }: SavedPreview,
  configuration: unknown,
  { env, now }: Pick<Start, "env" | "now">,
): Verdict & Pick<SavedPreview, "unseen"> {
  function* judge(run: Run): Asking<void> {
    const engine = enginePlan(steps, run.context.stack, stackConfig);
    yield* new Review(run).whole(yield* planFromEngine(engine, run.context));
  }
  const start = { stack, stackConfig, deployed, env, now, preview: true, host: NO_HOST };
  const unseen = [...notShown];
  return { ...answerAtOnce(verdictOf(start, rulebookFor(configuration), judge, unseen), {}), unseen };
}
