import * as path from "node:path";
import { CannotJudge } from "../model/errors";
import type { CommandLine } from "../pulumi/command-line";
import { csvField } from "../pulumi/flags";
import { HOLDFAST, isHoldfast } from "../pulumi/packs";
import { checkConfigFile } from "../settings/check-config-file";
import { readConfigFile } from "../settings/config-file";
import { findSettingsFile } from "../settings/find-settings";

interface Pack {
  readonly folder: string;
  /** Empty, if it has none. */
  readonly config: string;
}

/** The arguments of the same command under Holdfast. All its packs become flags. */
export async function underPack(line: CommandLine, cwd: string): Promise<string[]> {
  const { own, packs } = packsOf(line, cwd);
  if (own.config) {
    const { RULES } = await import("../run/rules.js");
    const names = RULES.map(({ name }) => name);
    checkConfigFile(path.resolve(cwd, own.config), names);
  }
  const configured = packs.some(({ config }) => config) ? packs : [];
  return line.withPacks([
    ...packs.map(({ folder }) => `--policy-pack=${csvField(folder)}`),
    ...configured.map(({ config }) => `--policy-pack-config=${csvField(config)}`),
  ]);
}

/** The file with Holdfast's settings, if the command has one. */
export function settingsFileOf(line: CommandLine, cwd: string): string | undefined {
  const { config } = packsOf(line, cwd).own;
  return config ? path.resolve(cwd, config) : undefined;
}

/** The command's packs with Holdfast among them once. One configuration more than there are packs is Holdfast's. */
function packsOf(line: CommandLine, cwd: string): { own: Pack; packs: Pack[] } {
  const folders = line.values("policy-pack");
  const configs = line.values("policy-pack-config");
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
  const given = configs[folders.length] || copies.findLast(({ config }) => config)?.config;
  const found = given ? undefined : findSettingsFile(cwd);
  // The engine's own error would not name a file that the command line does not.
  if (found) readConfigFile(found, { forEngine: true });
  const own = { folder: copies.at(-1)?.folder ?? HOLDFAST, config: given ?? found ?? "" };
  return { own, packs: [...others, own] };
}
