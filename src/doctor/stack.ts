import os from "node:os";
import path from "node:path";
import { DeployedStack } from "../model/deployed-stack";
import { CannotJudge } from "../model/errors";
import type { Deployed } from "../model/resources";
import { isDefaultProvider, packageOf, parseUrn } from "../model/urn";
import { versionOf } from "../model/versions";
import { StackUnreadable, type exportStack } from "../pulumi/export-stack";
import { CliNotFound } from "../pulumi/pulumi-cli";
import { exists } from "./files";
import { textAt } from "./formats/data";
import type { DeployedVersion } from "./report";
import type { Context } from "./types";

const TIMEOUT_MS = 120_000;

export interface Stack {
  readonly name: string | undefined;
  /** By the name of the provider's package. */
  readonly providers: readonly (readonly [string, DeployedVersion])[];
  readonly unread?: { readonly reason: string; readonly remedy: string | undefined; readonly isError: boolean };
}

export async function readStack(
  { project, env }: Context,
  name: string | undefined,
  read: typeof exportStack,
): Promise<Stack> {
  const unread = (reason: string, remedy: string | undefined, isError: boolean): Stack => ({
    name,
    providers: [],
    unread: { reason, remedy, isError: isError || name !== undefined },
  });
  if (!project.file && !name) return unread("there is no Pulumi.yaml", "Name one in full with --stack.", false);
  if (project.file && !project.document) return unread("the project file cannot be read", undefined, false);
  if (!isLoggedIn(project.document, env))
    return unread("Pulumi is not logged in to a backend", "Run `pulumi login`.", false);
  try {
    const resources = await read({ stack: name, showSecrets: false, cwd: project.root, env, timeoutMs: TIMEOUT_MS });
    return { name: name ?? parseUrn(resources[0]?.urn ?? "")?.stack, providers: providersIn(resources) };
  } catch (error) {
    if (!(error instanceof CannotJudge)) throw error;
    const lacks = error instanceof StackUnreadable ? error.lacks : undefined;
    if (lacks === "selected stack") return unread("no stack is selected", "Name one with --stack.", false);
    // Then there is no stack to read, as against one that could not be read.
    const hasNoStack = error instanceof CliNotFound || lacks === "login";
    return unread(error.message, error.remedy, !hasNoStack);
  }
}

/** With no login at all the CLI turns to Pulumi Cloud, where a recent one may sign up for an account. */
export function isLoggedIn(project: unknown, env: NodeJS.ProcessEnv): boolean {
  const backend = env.PULUMI_BACKEND_URL || env.PULUMI_ACCESS_TOKEN || textAt(project, "backend", "url");
  return Boolean(backend) || exists(path.join(env.PULUMI_CREDENTIALS_PATH || pulumiHome(env), "credentials.json"));
}

export function pulumiHome(env: NodeJS.ProcessEnv): string {
  return path.resolve(env.PULUMI_HOME || path.join(os.homedir(), ".pulumi"));
}

function providersIn(resources: readonly Deployed[]): [string, DeployedVersion][] {
  const stack = new DeployedStack(resources);
  return stack.providers.flatMap((provider): [string, DeployedVersion][] => {
    const users = stack.under(provider).length;
    // Such a provider holds nothing that a lower version could harm.
    if (!users && (provider.pendingDeletion || isDefaultProvider(provider.name))) return [];
    const broughtBy = stack.componentBehind(provider) ?? null;
    return [
      [
        packageOf(provider.type),
        { version: versionOf(provider) ?? null, provider: provider.name, resources: users, broughtBy },
      ],
    ];
  });
}
