// `holdfast pulumi`. Every Pulumi command pays for what this file loads, so the judging is loaded only where it is needed.
import { existsSync, realpathSync } from "node:fs";
import * as path from "node:path";
import { CannotJudge } from "../model/errors";
import { CommandLine } from "../pulumi/command-line";
import { findCli } from "../pulumi/find-cli";
import { handOver, type Ending } from "./hand-over";
import { unjudgedNotice } from "./unjudged";

/** Counts the wrappers above this one. A program may run Pulumi itself, but not this deep. */
const DEPTH_VARIABLE = "HOLDFAST_DEPTH";
const MOST_NESTED = 6;

/** Runs Pulumi under the pack. */
export async function pulumi(args: readonly string[], given: NodeJS.ProcessEnv): Promise<Ending> {
  const depth = Number(given[DEPTH_VARIABLE]) || 0;
  const command = depth < MOST_NESTED ? findCli(given) : undefined;
  if (!command) {
    throw new CannotJudge(
      depth < MOST_NESTED ? "the Pulumi CLI was not found" : "the `pulumi` on the PATH leads back to Holdfast",
      "Put Pulumi's own `pulumi` on the PATH.",
    );
  }
  const env = { ...given, [DEPTH_VARIABLE]: `${depth + 1}` };
  const line = new CommandLine(args, env);
  const cwd = workingFolder(line);
  // A remote refresh uses no kubeconfig of this machine's.
  if (line.isOn("help") || (line.command === "refresh" && line.isOn("remote"))) return handOver(command, args, env);

  const planned = { executable: command, args, cwd };
  switch (line.command) {
    case "preview":
    case "up":
    case "watch":
    case "refresh":
    case "destroy":
      return (await import("./guarded-command.js")).runGuarded(line, planned, env);
    case "stack":
      // Here -f stands for --force.
      if (/^(rm|remove|delete)$/.test(line.words[1] ?? "") && (line.isOn("force") || line.isOn("skip-preview")))
        await (await import("./destroy.js")).warnOfOrphans(line, planned, env);
  }
  const notice = unjudgedNotice(line, args);
  if (notice) console.error("%s", notice);
  return handOver(command, args, env);
}

/** The CLI follows a link to its folder, and looks for the project above where it leads. */
function workingFolder(line: CommandLine): string {
  const folder = path.resolve(line.values("cwd")[0] ?? ".");
  return existsSync(folder) ? realpathSync(folder) : folder;
}
