// Only a preview can stop a removal, so an update must show that it had one: by a receipt, or by one that is run now.
import { guardedThings } from "../forecast/holdings";
import type { World } from "../forecast/world";
import type { Entry } from "../judge/rulebook";
import { CannotJudge, describeError } from "../model/errors";
import { CALL_VARIABLE } from "../pulumi/environment";
import type { Finding } from "../pulumi/event-log";
import { isInline, previewAgain } from "../pulumi/second-preview";
import type { Invocation } from "../pulumi/invocation";
import type { Notices } from "../report/notices";
import { SAFE_WAYS } from "../report/safe-ways";
import { RULES } from "../run/rules";
import { describeRun, Receipts, shortfall, type Described } from "./receipts";

export interface Gate {
  /** The policy `preview-before-update`. */
  readonly entry: Entry;
  readonly world: World;
  readonly invocation: Invocation;
  readonly notices: Notices;
  /** The levels and options of all policies, in any form that tells one set from another. */
  readonly settings: string;
}

function modeOf({ entry: { options, level }, world }: Gate): unknown {
  const mode = options.mode ?? "auto";
  // Nobody has asked for this preview, so it is run only where it could stop something.
  return mode === "auto" && (level === "advisory" || !guardedThings(world).length) ? "off" : mode;
}

function thisRun({ world, invocation: { commandLine }, settings }: Gate): Described {
  const scope = [...(commandLine?.flags("scope") ?? []), ...(commandLine?.values("config-file") ?? []), settings];
  return describeRun(world.stack.all, scope);
}

/** `guardedUp` holds each update to a plan from its own preview. */
const isGuardedUp = ({ env }: Invocation): boolean => Boolean(env[CALL_VARIABLE]);

export function recordPreview(gate: Gate, clean: boolean): void {
  const { invocation, notices } = gate;
  if (modeOf(gate) === "off" || isGuardedUp(invocation)) return;
  try {
    new Receipts(invocation.stack, invocation.env).write({ ...thisRun(gate), clean });
  } catch (error) {
    if (invocation.commandLine?.previewsFirst) return;
    notices.say(
      `This preview could not be recorded under PULUMI_HOME (${(error as NodeJS.ErrnoException).code}), so it will not count for a later update that skips its own. Make room there, or let that update preview.`,
    );
  }
}

/** Why this update may not go ahead, a line each. Nothing, if it may. */
export async function gateUpdate(gate: Gate): Promise<string[] | undefined> {
  const { invocation, notices } = gate;
  const { commandLine, refreshes } = invocation;
  const [receipts, mode] = [new Receipts(invocation.stack, invocation.env), modeOf(gate)];
  const receipt = receipts.take();
  if (mode === "off" || (isGuardedUp(invocation) && commandLine?.values("plan").length !== 0)) return undefined;
  const missing = shortfall(receipt, thisRun(gate), { refreshes, previewed: commandLine?.previewsFirst ?? false });
  if (missing === undefined) return undefined;

  const refusal = `This update has no passing preview: ${missing}. Nothing was changed.`;
  if (mode === "require") return [refusal, ways(invocation, receipts)];
  try {
    const blocks = await previewNow(invocation);
    if (!blocks.length && mode === "run")
      notices.say("This update skipped its preview, so Holdfast ran one. It passed.");
    const lines = blocks.flatMap(({ policy, message }) => [
      `${policy}:`,
      ...message.split("\n").map((line) => `  ${line}`),
    ]);
    return lines.length
      ? ["This update skipped its preview, so Holdfast ran one, which blocks it. Nothing was changed.", ...lines]
      : undefined;
  } catch (error) {
    if (mode === "run")
      return [refusal, `Holdfast cannot run one for it: ${describeError(error)}.`, ways(invocation, receipts)];
    notices.say(
      `This update has no passing preview, so removals are unguarded. Holdfast cannot run one: ${describeError(error)}. ${ways(invocation, receipts)}`,
    );
    return undefined;
  }
}

function ways(invocation: Invocation, receipts: Receipts): string {
  const own = isInline(invocation) ? SAFE_WAYS.useGuardedUp() : SAFE_WAYS.keepPreview();
  const separate = receipts.canBeWritten()
    ? SAFE_WAYS.previewFirst()
    : "A separate preview cannot count, since nothing can be written under PULUMI_HOME.";
  return `${own} ${separate}`;
}

/** The engine applies levels and exceptions, under the update's own packs. Other policies judge the update themselves. */
async function previewNow(invocation: Invocation): Promise<Finding[]> {
  const log = await previewAgain(invocation, { purpose: "gate", flags: invocation.commandLine?.flags("packs") ?? [] });
  const own = log.blocks.filter(({ policy }) => RULES.some(({ name }) => name === policy));
  if (!own.length && log.errors.length) throw new CannotJudge("the preview fails, and `pulumi preview` shows why");
  // An enforced copy and a local one say the same.
  return [...new Map(own.map((finding) => [finding.message, finding])).values()];
}
