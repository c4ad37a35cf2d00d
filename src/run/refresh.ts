// A refresh on the wrong cluster writes that cluster's objects into the state, which then passes for the right one.
import type { Start } from "../inventory/run-context";
import type { Rulebook } from "../judge/rulebook";
import type { Command } from "../pulumi/find-engine";
import type { Invocation } from "../pulumi/invocation";
import type { Verdict } from "../report/finding";
import { readWaivers } from "../settings/stack-waivers";
import { askLive, startFrom } from "./live-run";
import { judgePackless, type CommandReport, type State } from "./packless";
import { Review } from "./review";
import { verdictOf } from "./whole-run";

/** A refresh deletes nothing, so all that matters is where it leads. */
const POLICIES = ["pack-settings", "deployed-state-readable", "no-wrong-cluster"];

/** Holds the state, as it is before a refresh, against the clusters that its providers lead to now. */
export async function refreshVerdict(
  start: Start,
  invocation: Invocation | undefined,
  rulebook: Rulebook,
  signal?: AbortSignal,
): Promise<Verdict> {
  const judging = verdictOf({ ...start, refreshes: true }, rulebook, (run) => new Review(run).begin());
  const verdict = await askLive(judging, rulebook.settings(), invocation, signal);
  const findings = verdict.findings.filter(({ policy }) => POLICIES.includes(policy));
  return { ...verdict, findings, blocked: findings.some(({ level }) => level === "mandatory") };
}

/** Judges a `pulumi refresh` before it runs. It takes no local pack. */
export function judgeRefresh(
  command: Command,
  env: NodeJS.ProcessEnv,
  configuration: unknown,
  signal: AbortSignal,
): Promise<CommandReport> {
  return judgePackless({ name: "refresh", policies: POLICIES, judge }, command, env, configuration, signal);
}

async function judge(
  invocation: Invocation,
  deployed: State,
  rulebook: Rulebook,
  signal: AbortSignal,
): Promise<Verdict> {
  const start: Start = { ...startFrom(invocation), deployed, preview: true, stackConfig: {} };
  const verdict = await refreshVerdict(start, invocation, rulebook, signal);
  if (!verdict.findings.length) return verdict;
  // Reading the waivers takes another command, so it waits until one is needed.
  return refreshVerdict({ ...start, stackConfig: await readWaivers(invocation) }, invocation, rulebook, signal);
}
