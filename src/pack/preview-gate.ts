import { previewBeforeUpdate } from "../../policies/preview-before-update";
import type { Rulebook } from "../judge/rulebook";
import { CannotJudge, describeError } from "../model/errors";
import { runPulumi } from "../pulumi/pulumi-cli";
import { readSavedJson } from "../pulumi/saved-json";
import { readPreview } from "../pulumi/saved-preview";
import type { Workplace } from "../pulumi/workplace";
import type { Notices } from "../report/notices";
import type { Run } from "../run/run";
import { judgePreview } from "../run/whole-run";
import { describeRun, Receipts, shortfall, type Receipt } from "./receipts";

const PREVIEW_MINUTES = 30;
const WAYS =
  "Run `pulumi up` without --skip-preview, preview under this pack first, or deploy with guardedUp from pulumi-holdfast/automation.";

export interface Gate {
  readonly run: Run;
  readonly workplace: Workplace;
  readonly rulebook: Rulebook;
  readonly notices: Notices;
}

function thisRun({ run, workplace: { engine, commandLine } }: Gate): Omit<Receipt, "version" | "clean"> {
  const scope = [...(commandLine?.flags("scope") ?? []), ...(commandLine?.values("config-file") ?? [])];
  return { at: Date.now(), engine: engine?.identity ?? "", ...describeRun(run.world.stack.all, scope) };
}

export function recordPreview(gate: Gate, clean: boolean): void {
  const { workplace, notices } = gate;
  try {
    new Receipts(workplace.stack, workplace.env).write({ ...thisRun(gate), clean });
  } catch (error) {
    notices.say(
      `This preview could not be recorded under PULUMI_HOME (${(error as NodeJS.ErrnoException).code}), so it will not count for the update.`,
    );
  }
}

/** Why this update may not go ahead, a line each. Nothing, if a passing preview came before or passes now. */
export async function gateUpdate(gate: Gate): Promise<string[] | undefined> {
  const { workplace, rulebook } = gate;
  const missing = shortfall(new Receipts(workplace.stack, workplace.env).take(), thisRun(gate), workplace.refreshes);
  if (missing === undefined) return undefined;
  const refusal = `This update has no passing preview: ${missing}. Nothing was changed.`;
  if (rulebook.entries.get(previewBeforeUpdate.name)?.options.mode !== "run") return [refusal, WAYS];
  try {
    const findings = await previewNow(gate);
    return findings.length
      ? ["This update skipped its preview, so Holdfast ran one, which blocks it. Nothing was changed.", ...findings]
      : undefined;
  } catch (error) {
    return [refusal, `Holdfast cannot run one for it: ${describeError(error)}.`, WAYS];
  }
}

async function previewNow({ run, workplace, rulebook, notices }: Gate): Promise<string[]> {
  const { commandLine, project, stackArgument } = workplace;
  if (!commandLine || !project.file) throw new CannotJudge("it cannot see the update's command line");
  if (commandLine.values("client").length)
    throw new CannotJudge("the program is inline, so only its own process can run it");
  if (!commandLine.understood)
    throw new CannotJudge(
      "the update has an argument that Holdfast does not know, so the preview might be of another update",
    );

  const args = [
    "preview",
    "--json",
    "--show-sames",
    `--stack=${stackArgument}`,
    ...commandLine.flags("scope"),
    ...commandLine.flags("input"),
  ];
  const env = Object.fromEntries(
    Object.entries(workplace.cli.env ?? {}).filter(
      ([name]) => !/^PULUMI_(ENABLE_STREAMING_JSON_PREVIEW|OPTION_POLICY_PACK)/.test(name),
    ),
  );
  const result = await runPulumi({ ...workplace.cli, env, args, timeoutMs: PREVIEW_MINUTES * 60_000 });
  // An enforced Holdfast runs in that preview too, and fails it without saying why. Its steps still explain the refusal.
  const failed = new CannotJudge("that preview fails. Run `pulumi preview` to see why");
  if (!result.ok && !result.stdout.includes('"steps"')) throw failed;

  // What does not concern a loss is judged in time by the update itself.
  const judged = [...rulebook.entries.values()].filter(
    ({ rule, level }) => level === "mandatory" && rule !== previewBeforeUpdate,
  );
  const configuration = {
    all: "disabled",
    ...Object.fromEntries(
      judged.map(({ rule, options }) => [rule.name, { ...options, enforcementLevel: "mandatory" }]),
    ),
  };
  const saved = readSavedJson(result.stdout, "preview");
  const preview = readPreview(
    result.ok ? saved : { ...saved, diagnostics: [], changeSummary: {} },
    run.world.stack.all,
  );
  const { findings } = judgePreview(preview, configuration, { ...run.world.start, forces: undefined });
  if (!findings.length && !result.ok) throw failed;
  if (!findings.length) notices.say("This update skipped its preview, so Holdfast ran one. It passed.");
  return findings.flatMap(({ policy, message }) => [`${policy}:`, ...message.split("\n").map((line) => `  ${line}`)]);
}
