import type { UpOptions } from "@pulumi/pulumi/automation";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { CannotJudge } from "../model/errors";
import { csvField } from "../pulumi/flags";
import { HOLDFAST, isHoldfast } from "../pulumi/packs";
import { readConfigFile } from "../settings/config-file";
import { findSettingsFile } from "../settings/find-settings";
import type { Request } from "./options";

const NO_CONFIG = csvField("");

function settingsFile(settings: NonNullable<Request<unknown>["settings"]>, scratch: string): string {
  if (typeof settings === "string") return settings;
  const file = path.join(scratch, "settings.json");
  writeFileSync(file, JSON.stringify(settings));
  return file;
}

/** The project's holdfast.json, as the wrapper finds it. Empty, if it has none. */
function foundSettings(workDir: string): string {
  try {
    const file = findSettingsFile(workDir);
    if (file) readConfigFile(file, { forEngine: true });
    return file ?? "";
  } catch (error) {
    if (!(error instanceof CannotJudge)) throw error;
    throw new TypeError(`guardedUp: ${error.message}. ${error.remedy ?? ""}`.trimEnd(), { cause: error });
  }
}

/** The caller's packs with Holdfast among them once, each paired with its configuration. */
export function withHoldfast(
  { rest: up, settings }: Request<UpOptions>,
  workDir: string,
  scratch: string,
): Pick<UpOptions, "policyPacks" | "policyPackConfigs"> {
  const packs = [...(up.policyPacks ?? [])];
  const given = up.policyPackConfigs ?? [];
  if (given.length > packs.length) {
    throw new TypeError(
      "guardedUp: policyPackConfigs has more entries than policyPacks. Give Holdfast's own as `settings`.",
    );
  }
  if (given.length && given.length < packs.length)
    throw new TypeError('guardedUp: policyPackConfigs needs one entry for each pack, or "" for none.');

  let own = packs.findIndex((pack) => isHoldfast(path.resolve(workDir, pack)));
  if (own < 0) own = packs.push(csvField(HOLDFAST)) - 1;
  const configs = packs.map((_, index) => given[index] || NO_CONFIG);
  if (settings !== undefined) {
    if (configs[own] !== NO_CONFIG)
      throw new TypeError("guardedUp: Holdfast is configured twice, in `settings` and in policyPackConfigs.");
    configs[own] = csvField(settingsFile(settings, scratch));
  } else if (configs[own] === NO_CONFIG) {
    configs[own] = csvField(foundSettings(workDir));
  }
  return { policyPacks: packs, policyPackConfigs: configs.some((config) => config !== NO_CONFIG) ? configs : [] };
}
