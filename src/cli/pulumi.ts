// `holdfast pulumi`. Every Pulumi command pays for what this file loads, so the judging is loaded only where it is needed.
import * as path from "node:path";
import { CannotJudge } from "../model/errors";
import { CommandLine } from "../pulumi/command-line";
import { findCli } from "../pulumi/find-cli";
import { handOver, type Ending } from "./hand-over";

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
  const cwd = path.resolve(line.values("cwd")[0] ?? ".");

  switch (line.isOn("help") ? undefined : line.command) {
    case "preview":
    case "up":
    case "watch": {
      const guarded = await (await import("./pack-flags.js")).underPack(line, cwd, env);
      return handOver(command, guarded.args, guarded.env);
    }
    case "destroy":
      return (await import("./destroy.js")).destroy(line, { executable: command, args, cwd }, env);
    case "stack":
      // Here -f stands for --force.
      if (/^(rm|remove|delete)$/.test(line.words[1] ?? "") && (line.isOn("force") || line.isOn("skip-preview")))
        await (await import("./destroy.js")).warnOfOrphans(line, { executable: command, args, cwd }, env);
  }
  return handOver(command, args, env);
}
