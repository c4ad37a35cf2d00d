import { CannotJudge } from "../model/errors";
import { runInTerminal, type Ending } from "../os/run-in-terminal";

export { SIGNALS, type Ending } from "../os/run-in-terminal";

/** Lets the Pulumi CLI have the terminal until it ends. It must get each signal once, since a second interrupt abandons its steps. */
export async function handOver(
  command: string,
  args: readonly string[],
  env: NodeJS.ProcessEnv,
  temporaryFolder?: string,
): Promise<Ending> {
  try {
    return await runInTerminal(command, args, env, temporaryFolder);
  } catch (error) {
    throw new CannotJudge(`the Pulumi CLI could not be started (${(error as NodeJS.ErrnoException).code})`);
  }
}
