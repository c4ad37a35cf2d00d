import type { Deployed } from "../model/resources";
import { exportStack, StackUnreadable, type ExportRequest } from "./export-stack";

export function hasPassphrase(env: NodeJS.ProcessEnv): boolean {
  return env.PULUMI_CONFIG_PASSPHRASE !== undefined || Boolean(env.PULUMI_CONFIG_PASSPHRASE_FILE);
}

/**
 * Reads a stack's state with its secrets, or without them where they need a passphrase that the environment lacks.
 * One that is typed at the CLI's prompt stays in that process.
 */
export async function exportAsFarAsAllowed(
  request: Omit<ExportRequest, "showSecrets">,
): Promise<{ deployed: Deployed[]; isSealed: boolean }> {
  const { env = process.env, timeoutMs } = request;
  const deadline = Date.now() + timeoutMs;
  try {
    return { deployed: await exportStack({ ...request, showSecrets: true }), isSealed: false };
  } catch (error) {
    if (hasPassphrase(env) || !(error instanceof StackUnreadable && error.lacks === "passphrase")) throw error;
    const deployed = await exportStack({ ...request, showSecrets: false, timeoutMs: deadline - Date.now() });
    return { deployed, isSealed: true };
  }
}
