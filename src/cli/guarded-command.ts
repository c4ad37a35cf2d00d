// `holdfast pulumi`, for the commands that it judges.
import type { CommandLine } from "../pulumi/command-line";
import { withoutFlags } from "../pulumi/flags";
import { variablesTelling, type Command } from "../pulumi/told-command";
import { withPassphrase } from "./ask-passphrase";
import { handOver, type Ending } from "./hand-over";
import { underPack } from "./pack-flags";

export async function runGuarded(line: CommandLine, command: Command, given: NodeJS.ProcessEnv): Promise<Ending> {
  // Settings that are wrong say so before anything is asked.
  const args = line.operation === "update" ? await underPack(line, command.cwd) : undefined;
  const env = await withPassphrase(line, command, given);
  if (!env) return "SIGINT";
  if (!args) return (await import("./destroy.js")).runJudged(line, command, env);
  // All packs are flags by now, and the CLI would add those of the environment again.
  const told = variablesTelling({ ...command, args });
  return handOver(command.executable, args, { ...withoutFlags(env, ["packs"]), ...told });
}
