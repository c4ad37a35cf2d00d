// A passphrase that is typed at Pulumi's prompt stays in that process. So the wrapper asks in its place, and hands it to Pulumi and the pack.
import * as path from "node:path";
import { isatty } from "node:tty";
import { CannotJudge } from "../model/errors";
import { askSecret } from "../os/ask-secret";
import type { CommandLine } from "../pulumi/command-line";
import { hasPassphrase } from "../pulumi/passphrase";
import { passphraseCheckFor } from "../pulumi/passphrase-check";
import type { Command } from "../pulumi/told-command";

const PROMPT =
  "Enter your passphrase to unlock config/secrets\n" +
  "    (set PULUMI_CONFIG_PASSPHRASE or PULUMI_CONFIG_PASSPHRASE_FILE to remember): ";

/** With any of these Pulumi may take itself to be in CI, where it never prompts, even on a terminal. */
const CI_VARIABLES =
  `CI PULUMI_CI_SYSTEM APPVEYOR CODEBUILD_BUILD_ARN bamboo_planKey BITBUCKET_COMMIT TF_BUILD BUILDKITE
  CIRCLECI CF_BUILD_URL CI_NAME DRONE GITHUB_ACTIONS GITLAB_CI GO_PIPELINE_LABEL HUDSON_URL JENKINS_URL MAGNUM SEMAPHORE
  SPACELIFT_MAX_REQUESTS_BURST TF_VAR_spacelift_run_trigger TASK_ID RUN_ID TEAMCITY_VERSION TRAVIS`.split(/\s+/);

/** The environment, with the stack's passphrase if Pulumi would have asked for it. Nothing, if the user gives up. */
export async function withPassphrase(
  line: CommandLine,
  command: Command,
  env: NodeJS.ProcessEnv,
): Promise<NodeJS.ProcessEnv | undefined> {
  if (hasPassphrase(env) || !wouldPrompt(line, env)) return env;
  const [named] = line.values("config-file");
  const configFile = named ? path.resolve(command.cwd, named) : undefined;
  const isRight = await passphraseCheckFor(command, env, { configFile, orState: line.operation !== "update" }).catch(
    (error: unknown) => {
      // With no login or no stack selected, Pulumi has other questions to ask first.
      if (error instanceof CannotJudge) return undefined;
      throw error;
    },
  );
  if (!isRight) return env;
  for (;;) {
    const passphrase = await askSecret(PROMPT);
    if (passphrase === undefined) return undefined;
    if (isRight(passphrase)) return { ...env, PULUMI_CONFIG_PASSPHRASE: passphrase };
    console.error("error: incorrect passphrase");
  }
}

function wouldPrompt(line: CommandLine, env: NodeJS.ProcessEnv): boolean {
  const isTerminal = [0, 1].every((descriptor) => isatty(descriptor)) && env.TERM?.toLowerCase() !== "dumb";
  const isCi = !env.PULUMI_DISABLE_CI_DETECTION && CI_VARIABLES.some((name) => env[name]);
  return isTerminal && !isCi && !line.isOn("non-interactive") && !line.isOn("remote");
}
