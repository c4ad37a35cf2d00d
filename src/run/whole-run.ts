import type { Start } from "../forecast/world";
import { Rulebook } from "../judge/rulebook";
import { NO_HOST } from "../kubernetes/clusters";
import type { Asking } from "../model/asking";
import type { Sources } from "../model/questions";
import type { Proposed, Settled } from "../model/resources";
import type { SavedPreview } from "../pulumi/saved-preview";
import type { Finding, Verdict } from "../report/finding";
import { Notices } from "../report/notices";
import { openConfiguration } from "../settings/config-file";
import { configure } from "../settings/configuration";
import { answerAtOnce } from "./answers";
import { RULES } from "./rules";
import { Run } from "./run";

/** A stream of which everything is at hand: a saved preview, or a test's literals. */
export interface WholeRun extends Start {
  readonly proposed: readonly Proposed[];
  readonly settled: ReadonlyMap<string, Settled>;
}

/** Enables the policies as the engine would for a `--policy-pack-config` file. */
export function rulebookFor(configuration: unknown, rules = RULES): Rulebook {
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

/** What could not be looked at goes into `unseen`, if that is given, and else among the notices. */
export function* wholeRun(
  { proposed, settled, ...start }: WholeRun,
  rulebook: Rulebook,
  unseen?: string[],
): Asking<Verdict> {
  const [findings, notices] = [[] as Finding[], [] as string[]];
  const run = new Run(start, rulebook, new Notices((text) => notices.push(text), unseen, start.thorough), (found) =>
    findings.push(...found),
  );
  yield* run.begin();
  for (const resource of proposed) yield* run.resource(resource);
  yield* run.end(settled);
  return { blocked: findings.some(({ level }) => level === "mandatory"), findings, notices };
}

/** A saved preview's steps, as a source of answers. */
export function stepsOf({ plan }: SavedPreview): Sources {
  return { step: ({ urn }) => plan.get(urn) ?? null };
}

/** Judges the engine's real steps. The preview may come from another machine, so no kubeconfig is read. */
export function judgePreview(
  preview: SavedPreview,
  configuration: unknown,
  start: Pick<Start, "env" | "now"> & Partial<Start>,
): Verdict & Pick<SavedPreview, "unseen"> {
  const unseen = [...preview.unseen];
  const stream = { ...preview, ...start, deployed: preview.deployed, preview: true, host: NO_HOST };
  return { ...answerAtOnce(wholeRun(stream, rulebookFor(configuration), unseen), stepsOf(preview)), unseen };
}
