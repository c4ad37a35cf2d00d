// What `holdfast pulumi` does before the commands that take no policy pack.
import { runContext } from "../inventory/run-context";
import { CannotJudge, describeError } from "../model/errors";
import { plain } from "../model/escape";
import { count } from "../model/words";
import type { Command } from "../pulumi/find-engine";
import type { CommandLine } from "../pulumi/command-line";
import { FailedPreview } from "../pulumi/preview";
import { exportStack } from "../pulumi/export-stack";
import { localHost } from "../pulumi/host";
import { casualtyTree, inOrderOfWorth } from "../report/casualty-tree";
import { render } from "../report/formats";
import { judgeDestroy } from "../run/destroy";
import { readConfigFile } from "../settings/config-file";
import { DEFAULT_SETTINGS } from "../settings/schema";
import { handOver, SIGNALS, type Ending } from "./hand-over";
import { settingsFileOf } from "./pack-flags";

/** Standard output is Pulumi's alone. */
const say = (text: string): void => console.error("%s", text.trimEnd());

export async function destroy(line: CommandLine, command: Command, env: NodeJS.ProcessEnv): Promise<Ending> {
  const stop = new AbortController();
  const onSignal = (signal: NodeJS.Signals): void => stop.abort(signal);
  let blocked: boolean;
  for (const signal of SIGNALS) process.on(signal, onSignal);
  try {
    if (line.isOn("remote")) throw new CannotJudge("it is remote", "To run it unguarded, call Pulumi's own binary.");
    const settingsFile = settingsFileOf(line, command.cwd);
    const report = await judgeDestroy(command, env, settingsFile ? readConfigFile(settingsFile) : {}, stop.signal);
    const colour = process.stderr.isTTY && !env.NO_COLOR && line.values("color")[0] !== "never";
    if (report.findings.length || report.notices.length)
      say(`Holdfast has judged this destroy:\n\n${render(report, "text", colour)}`);
    ({ blocked } = report);
  } catch (error) {
    if (stop.signal.aborted) return stop.signal.reason as NodeJS.Signals;
    if (error instanceof FailedPreview) say(error.said.join("\n"));
    const remedy = error instanceof CannotJudge ? error.remedy : undefined;
    throw new CannotJudge(`cannot judge this destroy: ${describeError(error)}`, remedy);
  } finally {
    for (const signal of SIGNALS) process.off(signal, onSignal);
  }
  if (blocked && !line.isOn("preview-only")) return 1;
  const ending = await handOver(
    command.executable,
    [...line.withPacks([]), ...(blocked ? ["--preview-only"] : [])],
    env,
  );
  return ending || Number(blocked);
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
    const guarded = inventory.guarded().map((object) => ({
      object,
      worth: inventory.worthOf(object) ?? "other",
      within: undefined,
    }));
    const tree = casualtyTree(inOrderOfWorth(guarded), false).map(plain);
    const lead = `Holdfast: removing this stack orphans ${count(managed.length, "resource")}. They go on running, and nothing manages them`;
    say([tree.length ? `${lead}. Among them:` : `${lead}.`, ...tree].join("\n"));
  } catch (error) {
    say(plain(`Holdfast: cannot tell what removing this stack orphans: ${describeError(error)}.`));
  }
}
