import { spawnSync } from "node:child_process";
import type { Context } from "./types";

const LIMITS = { timeout: 20_000, killSignal: "SIGKILL", maxBuffer: 64 * 1024 * 1024, windowsHide: true } as const;

/** What a language's own tool prints: "" if it fails, and nothing if it is not installed. Its errors may quote a URL, and are dropped. */
export function askTool(tool: string, args: readonly string[], cwd: string, { env }: Context): string | undefined {
  const options = { ...LIMITS, cwd, env: { ...env, PYTHONIOENCODING: "utf-8" }, input: "", encoding: "utf8" } as const;
  const { status, stdout, error } = spawnSync(tool, args, options);
  if (error && "code" in error && error.code === "ENOENT") return undefined;
  return status === 0 ? stdout : "";
}
