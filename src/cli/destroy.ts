// What `holdfast pulumi` does before the commands that take no policy pack.
import { setImmediate as nextTurn } from "node:timers/promises";
import { runContext } from "../inventory/run-context";
import { CannotJudge, describeError } from "../model/errors";
import { plain } from "../model/escape";
import { count } from "../model/words";
import { CommandLine } from "../pulumi/command-line";
import { FailedPreview } from "../pulumi/preview";
import { exportStack } from "../pulumi/export-stack";
import { localHost } from "../pulumi/host";
import { temporaryFolderFor } from "../pulumi/pulumi-cli";
import { variablesTelling, type Command } from "../pulumi/told-command";
import { casualtyTree, inOrderOfWorth } from "../report/casualty-tree";
import { render } from "../report/formats";
import { SecretNames } from "../report/secret-names";
import { judgeDestroy } from "../run/destroy";
import type { CommandReport } from "../run/packless";
import { judgeRefresh } from "../run/refresh";
import { readConfigFile } from "../settings/config-file";
import { DEFAULT_SETTINGS } from "../settings/schema";
import { handOver, SIGNALS, type Ending } from "./hand-over";
import { settingsFileOf } from "./pack-flags";

/** Standard output is Pulumi's alone. */
const say = (text: string): void => console.error("%s", text.trimEnd());

/** Runs a destroy or a refresh, if nothing blocks it. */
export async function runJudged(line: CommandLine, command: Command, env: NodeJS.ProcessEnv): Promise<Ending> {
  const stop = new AbortController();
  const onSignal = (signal: NodeJS.Signals): void => stop.abort(signal);
  // They stay through the hand-over: Node drops a signal that is on its way when the last listener goes.
  for (const signal of SIGNALS) process.on(signal, onSignal);
  try {
    const judged = await judge(line, command, env, stop.signal);
    await deliverSignals();
    if (!judged || stop.signal.aborted) return stop.signal.reason as NodeJS.Signals;
    const { blocked, stackArgument } = judged;
    if (blocked && !line.isOn("preview-only")) return 1;
    const args = [...line.withPacks(asJudged(stackArgument, env)), ...(blocked ? ["--preview-only"] : [])];
    const told = variablesTelling({ ...command, args });
    // With --verbose, Pulumi's logs are among its temporary files.
    const temporaryFolder = line.values("verbose").length ? undefined : temporaryFolderFor(env);
    return (await handOver(command.executable, args, { ...env, ...told }, temporaryFolder)) || Number(blocked);
  } finally {
    for (const signal of SIGNALS) process.off(signal, onSignal);
  }
}

/** Prints the verdict. Nothing, if it is interrupted. */
async function judge(
  line: CommandLine,
  command: Command,
  env: NodeJS.ProcessEnv,
  signal: AbortSignal,
): Promise<CommandReport | undefined> {
  try {
    if (line.isOn("remote")) throw new CannotJudge("it is remote", "To run it unguarded, call Pulumi's own binary.");
    const settingsFile = settingsFileOf(line, command.cwd);
    const judgeCommand = line.operation === "refresh" ? judgeRefresh : judgeDestroy;
    const report = await judgeCommand(command, env, settingsFile ? readConfigFile(settingsFile) : {}, signal);
    const colour = process.stderr.isTTY && !env.NO_COLOR && line.values("color")[0] !== "never";
    if (report.findings.length || report.notices.length)
      say(`Holdfast has judged this ${line.operation}:\n\n${render(report, "text", colour)}`);
    return report;
  } catch (error) {
    if (signal.aborted) return undefined;
    if (error instanceof FailedPreview) say(error.said.join("\n"));
    const remedy = error instanceof CannotJudge ? error.remedy : undefined;
    throw new CannotJudge(`cannot judge this ${line.operation}: ${describeError(error)}`, remedy);
  }
}

/** A signal that came while this process was busy reaches its listener only in the event loop's next whole turn. */
async function deliverSignals(): Promise<void> {
  await nextTurn();
  await nextTurn();
}

/** Spells out what the judging took from elsewhere: another terminal can select another stack, and an older CLI ignores PULUMI_OPTION_*. */
function asJudged(stackArgument: string | undefined, env: NodeJS.ProcessEnv): string[] {
  return stackArgument === undefined ? [] : [`--stack=${stackArgument}`, ...new CommandLine([], env).flags("scope")];
}

/** `stack rm --force` deletes nothing, so it is not blocked. But afterwards nothing manages what the stack held. */
export async function warnOfOrphans(
  line: CommandLine,
  { executable, cwd }: Command,
  env: NodeJS.ProcessEnv,
): Promise<void> {
  try {
    const deployed = await exportStack({
      command: executable,
      cwd,
      env,
      stack: line.words[2] ?? line.values("stack")[0],
      showSecrets: false,
      timeoutMs: DEFAULT_SETTINGS.exportTimeoutSeconds * 1000,
    });
    const start = { stack: undefined, preview: true, now: new Date(), stackConfig: {}, env, deployed };
    const { inventory } = runContext({ ...start, host: localHost(undefined, env) }, DEFAULT_SETTINGS);
    const managed = deployed.filter(({ custom, external, type }) => custom && !external && !type.startsWith("pulumi:"));
    if (!managed.length) return;
    // A chart can have built its objects' names from a value that is still encrypted.
    const nameable = inventory
      .guarded()
      .filter(({ installed, resource }) => !installed || !resource.conceals(["values"]));
    const guarded = nameable.map((object) => ({
      object,
      worth: inventory.worthOf(object) ?? "other",
      within: undefined,
    }));
    const tree = casualtyTree(inOrderOfWorth(guarded), false).map(new SecretNames(deployed).inText).map(plain);
    const lead = `Holdfast: removing this stack orphans ${count(managed.length, "resource")}. They go on running, and nothing manages them`;
    say([tree.length ? `${lead}. Among them:` : `${lead}.`, ...tree].join("\n"));
  } catch (error) {
    say(plain(`Holdfast: cannot tell what removing this stack orphans: ${describeError(error)}.`));
  }
}
