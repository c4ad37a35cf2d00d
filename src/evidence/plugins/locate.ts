import * as fs from "node:fs";
import * as path from "node:path";
import { CannotJudge } from "../../model/errors";
import type { ProviderConfig } from "../../model/plugin-values";
import { packageOf } from "../../model/urn";
import { isRecord, knownText, valueAt } from "../../model/values";
import { parseVersion } from "../../model/versions";
import { isProgram } from "../../os/files";
import { environmentForCli, pulumiHome, stackConfigFrom, stackFrom } from "../../pulumi/environment";
import { projectPlugins } from "../../pulumi/project";

/** Where the engine is at work. */
export interface PluginSite {
  /** The pack's own environment. */
  readonly env: NodeJS.ProcessEnv;
  /** The program's folder, in which the engine starts plugins. */
  readonly folder: string | undefined;
  readonly projectFile: string | undefined;
}

/** The plugin behind a provider. A parameterised provider is served by a plugin of another name. */
export interface PluginSpec {
  readonly name: string;
  readonly version: string | undefined;
  readonly parameter?: { readonly name: string; readonly version: string; readonly value: string } | undefined;
  /** The provider's `envVarMappings`: from the variable that is set, to the one that the plugin reads. */
  readonly variables: readonly (readonly [string, string])[];
}

export function specOf({ type, inputs }: ProviderConfig): PluginSpec {
  const internal = (key: string): string | undefined => knownText(valueAt(inputs, "__internal", key));
  const value = internal("parameterization");
  const version = knownText(inputs.version);
  const mappings = valueAt(inputs, "__internal", "envVarMappings");
  return {
    name: internal("name") ?? packageOf(type),
    version: value === undefined ? version : internal("version"),
    parameter: value === undefined ? undefined : { name: packageOf(type), version: version ?? "", value },
    variables: Object.entries(isRecord(mappings) ? mappings : {}).map(([from, to]) => [from, knownText(to) ?? from]),
  };
}

/** Looks where the engine does, in its order: Pulumi.yaml's `plugins`, the PATH, then the cache. It downloads nothing. */
export function locate(spec: PluginSpec, { env, projectFile }: PluginSite): string {
  if ((env.PULUMI_DEBUG_PROVIDERS ?? "").split(",").some((entry) => entry.trim().startsWith(`${spec.name}:`)))
    throw new CannotJudge("its plugin is attached to a debugger");
  const file = `pulumi-resource-${spec.name}${process.platform === "win32" ? ".exe" : ""}`;
  const ofProject = projectPlugins(projectFile).find(
    ({ name, version }) => name === spec.name && (!version || !spec.version || isSameVersion(version, spec.version)),
  );
  const ambient = /^(1|true)$/i.test(env.PULUMI_IGNORE_AMBIENT_PLUGINS ?? "") ? "" : (env.PATH ?? env.Path ?? "");
  const folder =
    ofProject?.folder ??
    ambient.split(path.delimiter).find((each) => path.isAbsolute(each) && isProgram(path.join(each, file))) ??
    cached(spec, path.join(pulumiHome(env), "plugins"));
  if (folder === undefined) throw new CannotJudge("its plugin is not on this machine");
  if (!isProgram(path.join(folder, file))) throw new CannotJudge("its plugin is not an executable file");
  return path.join(folder, file);
}

/** The version asked for, or with none the newest, a release before any prerelease. */
function cached({ name, version }: PluginSpec, cache: string): string | undefined {
  const prefix = `resource-${name}-v`;
  const entries = fs.existsSync(cache) ? fs.readdirSync(cache) : [];
  const [best] = entries
    .filter((entry) => entry.startsWith(prefix) && !entries.includes(`${entry}.partial`))
    .filter((entry) => fs.statSync(path.join(cache, entry), { throwIfNoEntry: false })?.isDirectory())
    .flatMap((entry) => {
      const found = parseVersion(entry.slice(prefix.length));
      return found && (version === undefined || isSameVersion(found.version, version)) ? [{ entry, found }] : [];
    })
    .sort(
      ({ found: a }, { found: b }) => Math.sign(a.prerelease.length) - Math.sign(b.prerelease.length) || b.compare(a),
    );
  return best && path.join(cache, best.entry);
}

function isSameVersion(one: string, other: string): boolean {
  return parseVersion(one)?.version === parseVersion(other)?.version;
}

/** The engine's environment, and of the stack's configuration only this plugin's own. */
export function environmentFor({ name, variables }: PluginSpec, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const config = Object.entries(stackConfigFrom(env)).flatMap(([key, value]) =>
    key.startsWith(`${name}:`) ? [[key.slice(name.length + 1), value] as const] : [],
  );
  return {
    ...environmentForCli(env),
    ...Object.fromEntries(variables.flatMap(([from, to]) => (env[from] === undefined ? [] : [[to, env[from]]]))),
    PULUMI_PROJECT: stackFrom(env)?.project,
    PULUMI_CONFIG: JSON.stringify(Object.fromEntries(config)),
  };
}
