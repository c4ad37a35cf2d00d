import { RULES } from "../../policies";
import type { Settled } from "../forecast/forecast";
import type { Proposed } from "../model/resources";
import type { Finding, Verdict } from "../report/finding";
import { configure } from "../settings/configuration";
import { Judge, type Circumstances, type Footing } from "./judge";

/** A run of which everything is at hand: a saved preview, or a test's literals. */
export interface WholeRun {
  readonly circumstances: Circumstances;
  /** As in a `--policy-pack-config` file. */
  readonly configuration: unknown;
  readonly footing: Footing;
  readonly proposed: readonly Proposed[];
  readonly settled: ReadonlyMap<string, Settled>;
}

/** Judges without the engine, calling the policies in the order that it would. */
export function judgeWholeRun({ circumstances, configuration, footing, proposed, settled }: WholeRun): Verdict {
  const configured = configure(configuration, new Map(RULES.map((rule) => [rule.name, rule.level])));
  const notices: string[] = [];
  const judge = new Judge(circumstances, [...configured.keys()], (text) => notices.push(text));
  for (const rule of RULES) {
    const entry = configured.get(rule.name);
    if (entry && entry.level !== "disabled") judge.configure(rule, entry);
  }
  const rules = RULES.filter((rule) => judge.isEnabled(rule.name));
  const resourceRules = rules.filter((rule) => rule.onResource !== undefined);

  judge.begin(footing);
  const findings: Finding[] = rules.flatMap((rule) => judge.atStart(rule));
  for (const resource of proposed) {
    const step = judge.forecast.observe(resource);
    for (const rule of resourceRules) findings.push(...judge.onResource(rule, step));
  }
  const ending = judge.forecast.finish(settled);
  findings.push(...rules.flatMap((rule) => judge.atEnd(rule, ending)));
  judge.close();
  return { blocked: findings.some(({ level }) => level === "mandatory"), findings, notices };
}
