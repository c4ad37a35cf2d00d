// The engine reads a --policy-pack-config file too, but passes over much that is wrong in it.
import { CannotJudge } from "../model/errors";
import { quoted } from "../model/escape";
import { LIMITS } from "../model/limits";
import { readSmallFile } from "../os/files";
import { openConfiguration, readConfigFile } from "./config-file";
import { checkNames } from "./configuration";

/** Refuses a file that the engine is about to read. It leaves a missing or blank one to the engine, and a pipe, which reading would use up. */
export function checkConfigFile(file: string, policies: readonly string[]): void {
  const read = readSmallFile(file, LIMITS.smallFileBytes);
  if (!read || "why" in read || !read.bytes.toString().trim()) return;
  const document = readConfigFile(file, { forEngine: true });
  try {
    checkNames(openConfiguration(document), policies);
  } catch (error) {
    if (!(error instanceof CannotJudge)) throw error;
    throw new CannotJudge(`cannot use ${quoted(file)}: ${error.message}`, error.remedy);
  }
}
