import type { Host } from "../kubernetes/clusters";
import { parseUrn } from "../model/urn";
import { asSecret, UNKNOWN, type Value } from "../model/values";
import { parseExport } from "../pulumi/parse-export";
import type { Verdict } from "../report/finding";
import { answerAtOnce } from "../run/answers";
import { rulebookFor, judgeProgram } from "../run/whole-run";
import { openConfiguration } from "../settings/config-file";
import type { Configuration } from "../settings/configuration";
import type { Settings } from "../settings/schema";
import { sourcesOf, type Answers } from "./answers";
import { deploy, propose, toLiterals, type ResourceLiteral } from "./literals";
import { refuseMistakes } from "./mistakes";
import type { Scenario, StateExport } from "./scenario";

export type { CasualtyReport, Finding, Verdict } from "../report/finding";
export type { Answers, Configuration, ResourceLiteral, Scenario, Settings, StateExport };

/** Stands for a value that a preview does not know. */
export const unknown: string = UNKNOWN;

/** Marks an input as secret. */
export function secret(value: unknown): object {
  return asSecret(value as Value);
}

/** An export's resources as literals, to edit and pass as `proposed`. */
export function literalsOf(state: StateExport): ResourceLiteral[] {
  return toLiterals(parseExport(state));
}

const isLiterals = (resources: Scenario["deployed"]): resources is readonly ResourceLiteral[] =>
  Array.isArray(resources);

/** Judges a change as the pack would, with no engine, cluster or credentials. */
export function evaluate(scenario: Scenario): Verdict {
  refuseMistakes(scenario);
  const { config = {}, settings, stackConfig = {}, env = {}, files = {}, preview = true, now = new Date() } = scenario;
  const exported = isLiterals(scenario.deployed) ? undefined : parseExport(scenario.deployed);
  const proposed = isLiterals(scenario.proposed) ? scenario.proposed : literalsOf(scenario.proposed);
  // Literals without a URN must land in the same stack as those that came with one.
  const fromExport = parseUrn(
    [...(exported ?? (scenario.deployed as ResourceLiteral[])), ...proposed].find(({ urn }) => urn)?.urn ?? "",
  );
  const [
    name = fromExport?.stack ?? "test",
    project = fromExport?.project ?? "project",
    organisation = "organization",
  ] = scenario.stack?.split("/").reverse() ?? [];
  const stack = { organisation, project, stack: name };

  const deployed = exported ?? deploy(scenario.deployed as ResourceLiteral[], { ...stack, ...fromExport });
  const declared = propose(proposed, deployed, { ...stack, ...fromExport });
  const host: Host = {
    env,
    ambientPaths: [env.KUBECONFIG ?? "~/.kube/config"],
    readFile: (path) => (Object.hasOwn(files, path) ? { text: files[path] ?? "" } : undefined),
  };
  const { policies } = openConfiguration(config);
  const given = policies["pack-settings"] as Configuration[string] | undefined;
  const level = typeof given === "string" ? { enforcementLevel: given } : given;
  const merged = settings ? { ...policies, "pack-settings": { ...level, ...settings } } : policies;
  const rulebook = rulebookFor({ ...config, ...(config.version === 2 ? { policies: merged } : merged) });
  const start = { stack, preview, now, stackConfig, env, deployed, host };
  const program = {
    resources: declared.map(({ proposed }) => proposed),
    settled: new Map(declared.map(({ proposed, ...settled }) => [proposed.urn, settled])),
  };
  return answerAtOnce(
    judgeProgram(start, program, rulebook),
    sourcesOf(scenario.answers ?? {}, rulebook.settings().evidence, host),
  );
}
