// `holdfast pulumi`. Every Pulumi command pays for what this file loads, so the judging is loaded only where it is needed.
import { existsSync } from "node:fs";
import * as path from "node:path";
import { CannotJudge } from "../model/errors";
import { CommandLine } from "../pulumi/command-line";
import { findCli } from "../pulumi/find-cli";
import { csvField, withoutFlags } from "../pulumi/flags";
import { HOLDFAST, isHoldfast } from "../pulumi/packs";
import { PROJECT_VARIABLE, projectFileAbove } from "../pulumi/project";
import { readConfigFile, SETTINGS_FILE } from "../settings/config-file";
import { handOver, type Ending } from "./hand-over";

/** Counts the wrappers above this one. A program may run Pulumi itself, but not this deep. */
const DEPTH_VARIABLE = "HOLDFAST_DEPTH";
const MOST_NESTED = 6;

interface Pack {
  readonly folder: string;
  /** Empty, if it has none. */
  readonly config: string;
}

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
      const { packs } = packsOf(line, cwd);
      const flags = [
        ...packs.map(({ folder }) => `--policy-pack=${csvField(folder)}`),
        ...(packs.some(({ config }) => config) ? packs : []).map(
          ({ config }) => `--policy-pack-config=${csvField(config)}`,
        ),
      ];
      // Where the pack cannot see the engine's folder, it takes this one.
      return handOver(command, line.withPacks(flags), { ...withoutFlags(env, ["packs"]), [PROJECT_VARIABLE]: cwd });
    }
    case "destroy": {
      const { config } = packsOf(line, cwd).own;
      const { destroy } = await import("./destroy.js");
      return destroy(
        line,
        { executable: command, args, cwd },
        withoutFlags(env, ["packs"]),
        config ? path.resolve(cwd, config) : undefined,
      );
    }
    case "stack":
      // Here -f stands for --force.
      if (/^(rm|remove|delete)$/.test(line.words[1] ?? "") && (line.isOn("force") || line.isOn("skip-preview")))
        await (await import("./destroy.js")).warnOfOrphans(line, { executable: command, args, cwd }, env);
  }
  return handOver(command, args, env);
}

/** The command's packs with Holdfast among them once. One configuration more than there are packs is Holdfast's. */
function packsOf(line: CommandLine, cwd: string): { own: Pack; packs: Pack[] } {
  const [folders, configs] = [line.values("policy-pack"), line.values("policy-pack-config")];
  if (configs.length > folders.length + 1) {
    throw new CannotJudge(
      "there are more --policy-pack-config files than packs",
      "Give one for each --policy-pack, in the same order, and then at most one for Holdfast.",
    );
  }
  const named = folders.map((folder, index) => ({ folder, config: configs[index] ?? "" }));
  const copies = named.filter(({ folder }) => isHoldfast(path.resolve(cwd, folder)));
  const others = named.filter((pack) => !copies.includes(pack));
  if (configs.length && configs.length < folders.length && others.length) {
    throw new CannotJudge(
      "there are fewer --policy-pack-config files than packs",
      `Give one for each --policy-pack, in the same order, or '""' for none.`,
    );
  }
  const project = projectFileAbove(cwd);
  const beside = project && path.join(path.dirname(project), SETTINGS_FILE);
  const given = configs[folders.length] || copies.findLast(({ config }) => config)?.config;
  const found = !given && beside && existsSync(beside) ? beside : "";
  // The engine's own error would not name a file that the command line does not.
  if (found) readConfigFile(found, { forEngine: true });
  const own = { folder: copies.at(-1)?.folder ?? HOLDFAST, config: given ?? found };
  return { own, packs: [...others, own] };
}
