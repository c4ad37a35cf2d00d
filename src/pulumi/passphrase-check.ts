// Tells whether a passphrase is a stack's, as the CLI does: by the salt that is stored with the stack.
import { createDecipheriv, pbkdf2Sync } from "node:crypto";
import { knownText, valueAt } from "../model/values";
import { nameStack, withoutOptions } from "./export-stack";
import { stackArgumentFor } from "./invocation";
import { projectFileAbove, readProject } from "./project";
import { runPulumi } from "./pulumi-cli";
import { readSavedJson } from "./saved-json";
import { stackFileOf } from "./stack-file";
import type { Command } from "./told-command";

const TIMEOUT_MS = 60_000;
/** The salt, and a known word that is encrypted with the key: its nonce, and its cipher text with the tag. */
const SALT = /^v1:([^:]+):v1:([^:]+):([^:]+)$/;
const ITERATIONS = 1_000_000;
const KEY_BYTES = 32;
const TAG_BYTES = 16;

export type PassphraseCheck = (passphrase: string) => boolean;

interface Where {
  /** In place of the stack's own file. */
  readonly configFile: string | undefined;
  /** Where the file names no secrets provider, a destroy or a refresh takes the state's. */
  readonly orState: boolean;
}

/** Nothing, if the command's stack has no passphrase, or none yet. */
export async function passphraseCheckFor(
  command: Command,
  env: NodeJS.ProcessEnv,
  { configFile, orState }: Where,
): Promise<PassphraseCheck | undefined> {
  const projectFile = projectFileAbove(command.cwd);
  if (!projectFile) return undefined;
  const stack = await nameStack(command, env, { timeoutMs: TIMEOUT_MS });
  const config = readProject(configFile ?? stackFileOf(projectFile, stack.stack));
  if (!["passphrase", "default"].includes(knownText(config?.secretsprovider) || "default")) return undefined;
  const salt = knownText(config?.encryptionsalt);
  if (salt || !orState) return checkBy(salt);

  const args = ["stack", "export", `--stack=${stackArgumentFor(stack, projectFile)}`];
  const call = { command: command.executable, cwd: command.cwd, env: withoutOptions(env), timeoutMs: TIMEOUT_MS };
  const { ok, stdout } = await runPulumi({ ...call, args });
  const state = ok ? readSavedJson(stdout, "export") : undefined;
  return checkBy(knownText(valueAt(state, "deployment", "secrets_providers", "state", "salt")));
}

/** Nothing, for a salt in a form that Holdfast does not know. */
function checkBy(stored: string | undefined): PassphraseCheck | undefined {
  const [salt, nonce, sealed] = (SALT.exec(stored ?? "")?.slice(1) ?? []).map((part) => Buffer.from(part, "base64"));
  if (!salt || !nonce || !sealed || sealed.length <= TAG_BYTES) return undefined;
  return (passphrase) => {
    const key = pbkdf2Sync(passphrase, salt, ITERATIONS, KEY_BYTES, "sha256");
    try {
      const decipher = createDecipheriv("aes-256-gcm", key, nonce).setAuthTag(sealed.subarray(-TAG_BYTES));
      decipher.update(sealed.subarray(0, -TAG_BYTES));
      decipher.final();
      return true;
    } catch {
      return false;
    }
  };
}
