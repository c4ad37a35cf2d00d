import { once } from "node:events";
import type { RequestOptions } from "node:https";
import * as path from "node:path";
import { named } from "../../kubernetes/kubeconfig";
import { listOf, textAt } from "../../kubernetes/live-objects";
import { CannotJudge } from "../../model/errors";
import { valueAt, type Value } from "../../model/values";
import { parseYaml } from "../../model/yaml";
import { startChild, type ChildOptions } from "../../os/start-child";
import type { Login } from "./login";

const MOST_OUTPUT_BYTES = 1024 * 1024;

/** Runs the user's `exec` plugin, and adds its token or certificate to `options`. */
export async function applyCredentialPlugin(
  login: Login,
  options: RequestOptions,
  { env, folder }: { env: NodeJS.ProcessEnv; folder: string },
  signal: AbortSignal,
): Promise<void> {
  const { exec } = login.user.fields;
  if (textAt(exec, "interactiveMode") === "Always") throw failure("needs a terminal");
  const command = textAt(exec, "command");
  if (!command) throw failure("was not found");
  const variables = listOf(valueAt(exec, "env")).map((each) => [textAt(each, "name"), textAt(each, "value")] as const);
  const reply = await outputOf(
    command.includes(path.sep) ? path.resolve(login.user.folder, command) : command,
    listOf(valueAt(exec, "args")).map(String),
    { cwd: folder, env: { ...env, ...Object.fromEntries(variables), KUBERNETES_EXEC_INFO: execInfo(login) } },
    signal,
  );

  // Like client-go, it takes an ExecCredential in YAML too.
  const credential = parseYaml(reply)?.document as Value | undefined;
  const token = textAt(credential, "status", "token");
  const cert = textAt(credential, "status", "clientCertificateData");
  const key = textAt(credential, "status", "clientKeyData");
  if (!token && !(cert && key)) throw failure("gave no credentials");
  if (token) options.headers = { ...options.headers, Authorization: `Bearer ${token}` };
  if (cert && key) Object.assign(options, { cert, key });
}

/** What a plugin prints can hold a secret, so none of it is quoted. */
const failure = (how: string): CannotJudge => new CannotJudge(`the kubeconfig's credential plugin ${how}`);

function execInfo({ user, cluster }: Login): string {
  const { exec } = user.fields;
  const config = Object.fromEntries(named(cluster.fields.extensions, "extension"))["client.authentication.k8s.io/exec"];
  const told = valueAt(exec, "provideClusterInfo") ? { ...cluster.fields, extensions: undefined, config } : undefined;
  const spec = { interactive: false, cluster: told };
  return JSON.stringify({ apiVersion: textAt(exec, "apiVersion"), kind: "ExecCredential", spec });
}

/** It has no terminal and no input, so it cannot prompt. */
async function outputOf(
  command: string,
  args: string[],
  options: Omit<ChildOptions, "stdio">,
  signal: AbortSignal,
): Promise<string> {
  signal.throwIfAborted();
  const plugin = startChild(command, args, { ...options, stdio: ["ignore", "pipe", "ignore"] });
  let output = "";
  plugin.process.stdout?.setEncoding("utf8").on("data", (chunk: string) => {
    output += chunk;
    if (output.length > MOST_OUTPUT_BYTES) plugin.kill();
  });
  signal.addEventListener("abort", () => plugin.kill(), { once: true });
  const [code] = (await once(plugin.process, "close").catch(() => {
    throw failure("was not found");
  })) as [number | null];
  if (code !== 0) throw failure(code ? `exited with ${code}` : "gave no credentials");
  return output;
}
