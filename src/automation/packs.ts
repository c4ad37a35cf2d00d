import { existsSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import type { UpOptions } from "@pulumi/pulumi/automation";
import type { Request } from "./options";

const PACK = path.resolve(__dirname, "../../..");
const PACKAGE_NAME = "pulumi-holdfast";

// The CLI reads both flags as CSV, and counts only a quoted empty field as "this pack has no configuration".
const NO_CONFIG = '""';
const field = (text: string): string => (/[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);

function isHoldfast(folder: string): boolean {
  try {
    return (
      (JSON.parse(readFileSync(path.join(folder, "package.json"), "utf8")) as { name?: unknown }).name === PACKAGE_NAME
    );
  } catch {
    return false;
  }
}

function settingsFile(settings: NonNullable<Request["settings"]>, scratch: string): string {
  if (typeof settings === "string") {
    if (!existsSync(settings))
      throw new TypeError(`guardedUp: the settings file ${path.resolve(settings)} does not exist.`);
    return path.resolve(settings);
  }
  const file = path.join(scratch, "settings.json");
  writeFileSync(file, JSON.stringify(settings));
  return file;
}

/** The caller's packs with Holdfast among them once, each paired with its configuration. */
export function withHoldfast(
  { up, settings }: Request,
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
  if (own < 0) own = packs.push(field(PACK)) - 1;
  const configs = packs.map((_, index) => given[index] || NO_CONFIG);
  if (settings !== undefined) {
    if (configs[own] !== NO_CONFIG)
      throw new TypeError("guardedUp: Holdfast is configured twice, in `settings` and in policyPackConfigs.");
    configs[own] = field(settingsFile(settings, scratch));
  }
  return { policyPacks: packs, policyPackConfigs: configs.some((config) => config !== NO_CONFIG) ? configs : [] };
}
