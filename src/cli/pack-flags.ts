import { existsSync } from "node:fs";
import * as path from "node:path";
import { CannotJudge } from "../model/errors";
import type { CommandLine } from "../pulumi/command-line";
import { csvField, withoutFlags } from "../pulumi/flags";
import { HOLDFAST, isHoldfast } from "../pulumi/packs";
import { PROJECT_VARIABLE, projectFileAbove } from "../pulumi/project";
import { openConfiguration, readConfigFile, SETTINGS_FILE } from "../settings/config-file";
import { checkNames } from "../settings/configuration";

interface Pack {
  readonly folder: string;
  /** Empty, if it has none. */
  readonly config: string;
}

/** The same command under Holdfast. All its packs become flags, since the CLI would add those of the environment again. */
export async function underPack(
  line: CommandLine,
  cwd: string,
  env: NodeJS.ProcessEnv,
): Promise<{ args: string[]; env: NodeJS.ProcessEnv }> {
  const { packs, settings } = packsOf(line, cwd);
  if (settings !== undefined) {
    const { RULES } = await import("../run/rules.js");
    checkNames(
      openConfiguration(settings),
      RULES.map(({ name }) => name),
    );
  }
  const configured = packs.some(({ config }) => config) ? packs : [];
  const args = line.withPacks([
    ...packs.map(({ folder }) => `--policy-pack=${csvField(folder)}`),
    ...configured.map(({ config }) => `--policy-pack-config=${csvField(config)}`),
  ]);
  // Where the pack cannot see the engine's folder, it takes this one.
  return { args, env: { ...withoutFlags(env, ["packs"]), [PROJECT_VARIABLE]: cwd } };
}

/** The file with Holdfast's settings, if the command has one. */
export function settingsFileOf(line: CommandLine, cwd: string): string | undefined {
  const { config } = packsOf(line, cwd).own;
  return config ? path.resolve(cwd, config) : undefined;
}

/** The command's packs with Holdfast among them once. One configuration more than there are packs is Holdfast's. */
function packsOf(line: CommandLine, cwd: string): { own: Pack; settings: unknown; packs: Pack[] } {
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
  const settings = found ? readConfigFile(found, { forEngine: true }) : undefined;
  const own = { folder: copies.at(-1)?.folder ?? HOLDFAST, config: given ?? found };
  return { own, settings, packs: [...others, own] };
}
