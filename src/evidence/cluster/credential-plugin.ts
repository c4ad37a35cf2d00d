import type { ChildProcess } from "node:child_process";
import type { RequestOptions } from "node:https";
import * as path from "node:path";
import { named } from "../../kubernetes/kubeconfig";
import { listOf, textAt } from "../../kubernetes/live-objects";
import { CannotJudge } from "../../model/errors";
import { valueAt } from "../../model/values";
import { startChild, type ChildOptions } from "../../os/start-child";
import type { Login } from "./login";

const MOST_OUTPUT_BYTES = 1024 * 1024;

/** Has the Kubernetes client run the user's `exec` plugin, and add its token or certificate to `options`. */
export async function applyCredentialPlugin(
  login: Login,
  options: RequestOptions,
  { env, folder }: { env: NodeJS.ProcessEnv; folder: string },
  signal: AbortSignal,
): Promise<void> {
  const { exec } = login.user.fields;
  if (textAt(exec, "interactiveMode") === "Always") throw new CannotJudge("the credential plugin needs a terminal");
  const command = textAt(exec, "command");
  const variables = listOf(valueAt(exec, "env")).map((each) => [textAt(each, "name"), textAt(each, "value")] as const);
  let plugin: ChildProcess | undefined;
  const execFn = (): ChildProcess =>
    (plugin = start(
      command.includes(path.sep) ? path.resolve(login.user.folder, command) : command,
      listOf(valueAt(exec, "args")).map(String),
      { cwd: folder, env: { ...env, ...Object.fromEntries(variables), KUBERNETES_EXEC_INFO: execInfo(login) } },
      signal,
    ));
  // The package's index takes a second to load, and this module of it a hundredth.
  const { ExecAuth } = await import("@kubernetes/client-node/dist/exec_auth.js");
  const auth = new ExecAuth();
  Object.assign(auth, { execFn });
  try {
    signal.throwIfAborted();
    await auth.applyAuthentication({ name: "user", exec: { command } }, options);
  } catch {
    // What a plugin prints can hold a secret.
    const code = plugin?.exitCode;
    const how = !plugin?.pid ? "was not found" : code ? `exited with ${code}` : "gave no credentials";
    throw new CannotJudge(`the kubeconfig's credential plugin ${how}`);
  }
}

function execInfo({ user, cluster }: Login): string {
  const { exec } = user.fields;
  const config = Object.fromEntries(named(cluster.fields.extensions, "extension"))["client.authentication.k8s.io/exec"];
  const told = valueAt(exec, "provideClusterInfo") ? { ...cluster.fields, extensions: undefined, config } : undefined;
  const spec = { interactive: false, cluster: told };
  return JSON.stringify({ apiVersion: textAt(exec, "apiVersion"), kind: "ExecCredential", spec });
}

/** It has no terminal and no input, so it cannot prompt. */
function start(
  command: string,
  args: string[],
  options: Omit<ChildOptions, "stdio">,
  signal: AbortSignal,
): ChildProcess {
  const plugin = startChild(command, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
  let printed = 0;
  for (const output of [plugin.process.stdout, plugin.process.stderr])
    output?.on("data", (chunk: string) => (printed += chunk.length) > MOST_OUTPUT_BYTES && plugin.kill());
  signal.addEventListener("abort", () => plugin.kill(), { once: true });
  return plugin.process;
}
