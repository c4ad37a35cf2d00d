import { spawn, type ChildProcess, type SpawnOptions } from "node:child_process";
import type { RequestOptions } from "node:https";
import * as path from "node:path";
import { named } from "../../kubernetes/kubeconfig";
import { listOf, textAt } from "../../kubernetes/live-objects";
import { CannotJudge } from "../../model/errors";
import { valueAt } from "../../model/values";
import { killTree } from "../../pulumi/process-tree";
import type { Login } from "./login";

const MOST_OUTPUT_BYTES = 1024 * 1024;
const NOT_FOUND = 127;
/** Kills its process group once descriptor 3 closes, which it does even when this process is killed. */
const ON_A_LEASH = '(read _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-';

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
    const how =
      code === NOT_FOUND || !plugin?.pid ? "was not found" : code ? `exited with ${code}` : "gave no credentials";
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

/** In a session of its own it has no terminal to prompt on. */
function start(command: string, args: string[], options: SpawnOptions, signal: AbortSignal): ChildProcess {
  const windows = process.platform === "win32";
  const plugin = windows
    ? spawn(command, args, { ...options, stdio: ["ignore", "pipe", "pipe"], windowsHide: true })
    : spawn("/bin/sh", ["-c", ON_A_LEASH, "sh", command, ...args], {
        ...options,
        stdio: ["ignore", "pipe", "pipe", "pipe"],
        detached: true,
      });
  const stop = (): void => {
    if (windows && plugin.exitCode === null) killTree(plugin);
    for (const pipe of plugin.stdio) pipe?.destroy();
  };
  let printed = 0;
  for (const output of [plugin.stdout, plugin.stderr])
    output?.on("data", (chunk: string) => (printed += chunk.length) > MOST_OUTPUT_BYTES && stop());
  signal.addEventListener("abort", stop, { once: true });
  return plugin.on("exit", () => plugin.stdio[3]?.destroy());
}
