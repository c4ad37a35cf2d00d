// Gathers what is to be audited: the state, and from its project the settings and the stack's configuration.
import * as fs from "node:fs";
import * as path from "node:path";
import { isLoggedIn } from "../../doctor/stack";
import type { Start } from "../../inventory/run-context";
import type { Rulebook } from "../../judge/rulebook";
import { NO_HOST, type Host } from "../../kubernetes/clusters";
import { CannotJudge } from "../../model/errors";
import { quoted } from "../../model/escape";
import type { Deployed } from "../../model/resources";
import { fullName, matchesAnyStack, type StackName } from "../../model/stack-name";
import { parseUrn } from "../../model/urn";
import { holds, MASKED } from "../../model/values";
import { list } from "../../model/words";
import type { Command } from "../../pulumi/find-engine";
import { nameStack } from "../../pulumi/export-stack";
import { findCli } from "../../pulumi/find-cli";
import { localHost } from "../../pulumi/host";
import { parseExport } from "../../pulumi/parse-export";
import { exportAsFarAsAllowed } from "../../pulumi/passphrase";
import { nameIn, projectFileAbove, readProject } from "../../pulumi/project";
import { readSavedJson } from "../../pulumi/saved-json";
import { MOST_CONFIG_BYTES, readStackConfig } from "../../pulumi/stack-file";
import { Invocation } from "../../pulumi/invocation";
import { rulebookFor } from "../../run/whole-run";
import { SETTINGS_FILE } from "../../settings/config-file";
import { readSettings } from "../../settings/find-settings";
import { evidenceOf } from "../../settings/schema";
import { CONFIG_PREFIX } from "../../settings/waiver-key";
import { load } from "../check";

const WARN_AT_BYTES = MOST_CONFIG_BYTES / 2;

export interface Request {
  readonly directory: string | undefined;
  readonly stack: string | undefined;
  readonly state: string | undefined;
}

export interface Subject {
  readonly start: Start & { readonly stack: StackName; readonly deployed: readonly Deployed[] };
  readonly rulebook: Rulebook;
  /** Nothing, where there is no project. Nobody is asked then. */
  readonly invocation: Invocation | undefined;
  readonly notices: readonly string[];
  readonly unseen: readonly string[];
}

interface Project {
  readonly file: string;
  readonly folder: string;
  readonly name: string;
}

export async function findSubject(
  { directory, stack: named, state }: Request,
  env: NodeJS.ProcessEnv,
): Promise<Subject> {
  // An export may come from anywhere, so its credentials are used only for a project that the user names.
  const project = state !== undefined && directory === undefined ? undefined : findProject(directory ?? ".");
  const rulebook = rulebookFor(project ? readSettings(project.folder).configuration : {});
  const [error] = [...rulebook.entries.values()].flatMap(({ errors }) => errors);
  if (error) throw new CannotJudge(`cannot use ${SETTINGS_FILE}: ${error.replace(/\.$/, "")}`);
  const settings = rulebook.settings();

  const { deployed, name } =
    project && state === undefined
      ? await exported(project, named, settings.exportTimeoutSeconds * 1000, env)
      : { deployed: await load(state ?? "-", (bytes) => parseExport(readSavedJson(bytes, "export"))), name: named };
  const stack = stackOf(deployed, name, project);
  const invocation = project && new Invocation(stack, settings, env, cliIn(project, env));
  const { stackConfig = {}, notices = [], unseen = [] } = project ? configurationOf(project, stack) : {};
  const host = withAbsentFiles(invocation ? localHost(invocation.programFolder, env) : NO_HOST);
  const letOff = (["ignoreStacks", "disposableStacks"] as const).filter((name) =>
    matchesAnyStack(settings[name], stack),
  );
  const gaps = [
    !project &&
      "This is an export alone, so nobody was asked and no project was read. Others' objects, sizes, settings and waivers are missing.",
    project &&
      !evidenceOf(settings).cluster &&
      "The settings turn off the cluster's evidence, so others' objects and sizes are missing.",
    deployed.some(({ inputs }) => holds(inputs.kubeconfig, MASKED)) &&
      `A kubeconfig is encrypted, so its cluster could not be ${project ? "asked, or " : ""}told from another. ${state === undefined ? "Set PULUMI_CONFIG_PASSPHRASE." : "Export with --show-secrets."}`,
  ];
  return {
    start: {
      stack,
      deployed,
      stackConfig,
      host,
      env,
      preview: true,
      thorough: true,
      now: new Date(),
      configPlace: invocation?.configPlace(name !== undefined),
    },
    rulebook,
    invocation,
    notices: [
      ...letOff.map((name) => `This stack is in ${name}, so the pack would let its own objects go.`),
      ...notices,
    ],
    unseen: [...gaps.flatMap((gap) => gap || []), ...unseen],
  };
}

function findProject(directory: string): Project {
  const file = projectFileAbove(directory);
  if (!file) {
    const isFolder = fs.statSync(directory, { throwIfNoEntry: false })?.isDirectory();
    throw new CannotJudge(
      isFolder
        ? `there is no Pulumi.yaml in ${quoted(path.resolve(directory))} or above it`
        : `${quoted(directory)} is not a folder`,
      "Name a Pulumi project's folder, or give a saved export with --state.",
    );
  }
  const name = nameIn(readProject(file));
  if (name === undefined) throw new CannotJudge(`${quoted(file)} cannot be read, or names no project`);
  return { file, folder: path.dirname(file), name };
}

async function exported(
  project: Project,
  stack: string | undefined,
  timeoutMs: number,
  env: NodeJS.ProcessEnv,
): Promise<{ deployed: Deployed[]; name: string }> {
  if (!isLoggedIn(readProject(project.file), env))
    throw new CannotJudge(
      "Pulumi is not logged in to a backend",
      "Run `pulumi login`, or give a saved export with --state.",
    );
  const cli = cliIn(project, env);
  const { deployed } = await exportAsFarAsAllowed({ command: cli.executable, cwd: cli.cwd, env, stack, timeoutMs });
  return { deployed, name: stack ?? fullName(await nameStack(cli, env, { timeoutMs })) };
}

function cliIn({ folder }: Project, env: NodeJS.ProcessEnv): Command {
  return { executable: findCli(env) ?? "pulumi", args: [], cwd: folder };
}

/** The state tells its stack and project. One that is empty does not. */
function stackOf([first]: readonly Deployed[], named: string | undefined, project: Project | undefined): StackName {
  const [name, ...qualifiers] = named?.split("/").reverse() ?? [];
  const found = parseUrn(first?.urn ?? "") ?? { stack: name ?? "(stack)", project: project?.name ?? "(project)" };
  for (const [what, wanted] of [
    ["stack", name],
    ["project", project?.name],
  ] as const) {
    if (wanted !== undefined && wanted !== found[what])
      throw new CannotJudge(`the state is of the ${what} ${quoted(found[what])}, not ${quoted(wanted)}`);
  }
  return { organisation: qualifiers.at(-1), project: found.project, stack: found.stack };
}

function configurationOf(
  { file }: Project,
  { stack }: StackName,
): Partial<Pick<Subject, "notices" | "unseen"> & Pick<Start, "stackConfig">> {
  const config = readStackConfig(file, stack);
  if (!config)
    return { unseen: ["The stack's configuration file cannot be read, so its waivers and its size are missing."] };
  const kilobytes = (bytes: number): string => `${Math.round(bytes / 1000)} KB`;
  const secretWaivers = config.secretKeys.filter((key) => key.startsWith(CONFIG_PREFIX));
  const size = `The stack's configuration takes about ${kilobytes(config.bytes)}. Above ${kilobytes(MOST_CONFIG_BYTES)}, Pulumi cannot start any policy pack on Linux. Move large values to files.`;
  return {
    stackConfig: config.values,
    notices: config.bytes > WARN_AT_BYTES ? [size] : [],
    unseen: [
      ...(secretWaivers.length ? [`These waivers are secret, and were not read: ${list(secretWaivers)}.`] : []),
      ...(config.hasEnvironments
        ? ["ESC environments were not opened, so their waivers and their size are missing."]
        : []),
    ],
  };
}

/** The provider ignores a kubeconfig file that is absent, but it will be there on the machine that deploys. */
function withAbsentFiles(host: Host): Host {
  return {
    ...host,
    readFile: (spelled) => host.readFile(spelled) ?? (/^\s*\{/.test(spelled) ? undefined : { why: "it is not here" }),
  };
}
