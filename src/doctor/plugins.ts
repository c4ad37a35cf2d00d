import path from "node:path";
import { pathToFileURL } from "node:url";
import { CannotJudge } from "../model/errors";
import { runPulumi } from "../pulumi/pulumi-cli";
import { exists, findIn, shown } from "./files";
import { listAt, Malformed, parseJson, textAt } from "./formats/data";
import { pulumiHome } from "./stack";
import type { Context, Sighting } from "./types";
import { byVersion, exactSpec } from "./versions";

const ABOUT_TIMEOUT_MS = 30_000;

/** The provider plugins in Pulumi's cache, which all projects on this machine share. */
export function pluginsOnDisk({ files, env }: Context): Sighting[] {
  const folder = path.join(pulumiHome(env), "plugins");
  return files
    .list(folder)
    .flatMap((name) => {
      const [, provider, version = ""] = /^resource-(.+?)-v(\d+\.\d+\.\d.*)$/.exec(name) ?? [];
      const isWhole = !/\.(lock|lastused|partial|tmp\d*)$/.test(name) && !exists(path.join(folder, `${name}.partial`));
      return provider && isWhole
        ? [{ provider, sdk: provider, path: path.join(folder, name), ...exactSpec(version) }]
        : [];
    })
    .sort(byVersion);
}

/** Says so where a plugin runs in place of the cached one, whatever version the program asks for. */
export function pluginOverride({ project, env }: Context, provider: string): string | undefined {
  if (listAt(project.document, "plugins", "providers").some((plugin) => textAt(plugin, "name") === provider)) {
    return `The plugins section of Pulumi.yaml gives a ${provider} plugin of its own, which runs whatever version is asked for.`;
  }
  if (/^(1|true)$/i.test(env.PULUMI_IGNORE_AMBIENT_PLUGINS ?? "")) return undefined;
  const name = `pulumi-resource-${provider}`;
  const ambient = (env.PATH ?? "")
    .split(path.delimiter)
    .map((folder) => folder && findIn(folder, name, `${name}.exe`))
    .find(Boolean);
  return ambient ? `${shown(ambient)} is on the PATH, and runs whatever version is asked for.` : undefined;
}

/** The plugins that Pulumi says the program needs, which are the ones that it would download. Nothing if it does not say. */
export async function pluginsRequested({ project, env }: Context): Promise<Sighting[]> {
  const { file, root } = project;
  if (!file) return [];
  const inert = {
    // `about` would decrypt the stack. A backend below a file cannot exist, so it reaches none.
    PULUMI_BACKEND_URL: pathToFileURL(path.join(file, "no-backend")).href,
    PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
    COREPACK_ENABLE_NETWORK: "0",
    COREPACK_ENABLE_AUTO_PIN: "0",
  };
  try {
    const call = { args: ["about", "--json"], cwd: root, env: { ...env, ...inert }, timeoutMs: ABOUT_TIMEOUT_MS };
    const { stdout } = await runPulumi(call);
    return listAt(parseJson(stdout.toString("utf8")), "plugins")
      .flatMap((plugin) => {
        const provider = textAt(plugin, "name");
        const version = textAt(plugin, "version");
        return provider && version && textAt(plugin, "kind") === "resource"
          ? [{ provider, sdk: provider, path: file, ...exactSpec(version) }]
          : [];
      })
      .sort(byVersion);
  } catch (error) {
    if (error instanceof CannotJudge || error instanceof Malformed) return [];
    throw error;
  }
}
