import { readFileSync } from "node:fs";
import * as path from "node:path";

/** This package's folder, which is the policy pack. */
export const HOLDFAST = path.resolve(__dirname, "../../..");
const PACKAGE_NAME = "pulumi-holdfast";

/** Whether a folder holds any copy of this package. */
export function isHoldfast(folder: string): boolean {
  try {
    const manifest = JSON.parse(readFileSync(path.join(folder, "package.json"), "utf8")) as { name?: unknown };
    return manifest.name === PACKAGE_NAME;
  } catch {
    return false;
  }
}
