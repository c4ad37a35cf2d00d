import { RULES } from "../../policies";
import { previewBeforeUpdate } from "../../policies/preview-before-update";
import type { Judge } from "../judge/judge";
import { judgePreview } from "../judge/judge-preview";
import { CannotJudge, describeError } from "../model/errors";
import { runPulumi } from "../pulumi/pulumi-cli";
import { readSavedJson } from "../pulumi/saved-json";
import { readPreview } from "../pulumi/saved-preview";
import type { Workplace } from "../pulumi/workplace";
import { describeRun, Receipts, shortfall, type Receipt } from "./receipts";

const PREVIEW_MINUTES = 30;
const LEVELS = "A pack cannot see enforcement levels, so these count here even if you made them advisory.";
const WAYS =
  "Run `pulumi up` without --skip-preview, preview under this pack first, or deploy with guardedUp from pulumi-holdfast/automation.";

function thisRun(judge: Judge, { engine, commandLine }: Workplace): Omit<Receipt, "version" | "clean"> {
  const scope = [...(commandLine?.flags("scope") ?? []), ...(commandLine?.values("config-file") ?? [])];
  return { at: Date.now(), engine: engine?.identity ?? "", ...describeRun(judge.world.stack.all, scope) };
}

export function recordPreview(judge: Judge, workplace: Workplace, clean: boolean): void {
  try {
    new Receipts(workplace.stack, workplace.env).write({ ...thisRun(judge, workplace), clean });
  } catch (error) {
    judge.notice(
      `This preview could not be recorded under PULUMI_HOME (${(error as NodeJS.ErrnoException).code}), so it will not count for the update.`,
    );
  }
}

/** Why this update may not go ahead, a line each. Nothing, if a passing preview came before or passes now. */
export async function gateUpdate(judge: Judge, workplace: Workplace): Promise<string[] | undefined> {
  const missing = shortfall(
    new Receipts(workplace.stack, workplace.env).take(),
    thisRun(judge, workplace),
    workplace.refreshes,
  );
  if (missing === undefined) return undefined;
  const refusal = `This update has no passing preview: ${missing}. Nothing was changed.`;
  if (judge.optionsOf(previewBeforeUpdate).mode !== "run") return [refusal, WAYS];
  try {
    const objections = await previewNow(judge, workplace);
    return objections.length
      ? [
          "This update skipped its preview, so Holdfast ran one, which blocks it. Nothing was changed.",
          ...objections,
          LEVELS,
        ]
      : undefined;
  } catch (error) {
    return [refusal, `Holdfast cannot run one for it: ${describeError(error)}.`, WAYS];
  }
}

async function previewNow(judge: Judge, workplace: Workplace): Promise<string[]> {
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
  const judged = RULES.filter(
    (rule) => judge.isEnabled(rule.name) && rule.level === "mandatory" && rule !== previewBeforeUpdate,
  );
  const configuration = {
    all: "disabled",
    ...Object.fromEntries(
      judged.map((rule) => [rule.name, { ...judge.optionsOf(rule), enforcementLevel: "mandatory" }]),
    ),
  };
  const saved = readSavedJson(result.stdout, "preview");
  const preview = readPreview(
    result.ok ? saved : { ...saved, diagnostics: [], changeSummary: {} },
    judge.world.stack.all,
  );
  const { findings } = judgePreview(preview, configuration, judge.circumstances);
  if (!findings.length && !result.ok) throw failed;
  if (!findings.length) judge.notice("This update skipped its preview, so Holdfast ran one. It passed.");
  return findings.flatMap(({ policy, message }) => [`${policy}:`, ...message.split("\n").map((line) => `  ${line}`)]);
}
