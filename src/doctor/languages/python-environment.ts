import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import os from "node:os";
import path from "node:path";
import { exists, findIn } from "../files";
import { at, textAt } from "../formats/data";
import type { Context } from "../types";

const PYTHON_TIMEOUT_MS = 20_000;
const WINDOWS = process.platform === "win32";

/** The Python that Pulumi runs the program with. */
export interface Environment {
  /** Absent for the Python on PATH. */
  readonly folder?: string;
  readonly python: string;
  /** Where it looks for packages, in order. */
  readonly sites: readonly string[];
  readonly chosenBy: string;
}

export function pipEnvironment(context: Context): Environment {
  const { project, env } = context;
  const configured = project.option("virtualenv");
  if (configured)
    return virtualenv(path.resolve(project.root, configured), "the virtualenv option in Pulumi.yaml", context);
  return env.VIRTUAL_ENV && !env.PULUMI_PYTHON_CMD
    ? virtualenv(path.resolve(env.VIRTUAL_ENV), "VIRTUAL_ENV", context)
    : pythonOnPath(context);
}

export function uvEnvironment(context: Context, home: string): Environment {
  const { project, env } = context;
  if (project.option("virtualenv")) return pipEnvironment(context);
  return virtualenv(
    path.resolve(home, env.UV_PROJECT_ENVIRONMENT || ".venv"),
    env.UV_PROJECT_ENVIRONMENT ? "UV_PROJECT_ENVIRONMENT" : "uv",
    context,
  );
}

/** What `poetry env info --path` would answer. */
export function poetryEnvironment(context: Context, home: string): Environment {
  const { files, env } = context;
  const defaults = poetryFolders(env);
  const configs = [
    path.join(home, "poetry.toml"),
    path.join(env.POETRY_CONFIG_DIR || defaults.config, "config.toml"),
  ].map((file) => files.toml(file));
  const setting = (...key: string[]): string | undefined => {
    const value =
      env[`POETRY_${key.join("_").replaceAll("-", "_").toUpperCase()}`] ??
      configs.map((config) => at(config, ...key)).find((set) => set !== undefined);
    return typeof value === "string" || typeof value === "boolean" ? String(value) : undefined;
  };
  const isOff = (key: string): boolean => /^(false|0)$/i.test(setting("virtualenvs", key) ?? "");
  const store = path.resolve(
    home,
    (setting("virtualenvs", "path") ?? "{cache-dir}/virtualenvs")
      .replace("{cache-dir}", () => setting("cache-dir") ?? defaults.cache)
      .replace("{project-dir}", () => home)
      .replace(/^~/, () => os.homedir()),
  );

  // Poetry names an environment `<project>-<hash of its folder>-py<minor>`, and notes the one picked by `poetry env use`.
  const hash = createHash("sha256")
    .update(WINDOWS ? home.toLowerCase() : home)
    .digest("base64url")
    .slice(0, 8);
  const own = files
    .list(store)
    .filter((name) => name.includes(`-${hash}-py`))
    .sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  const stem = own[0]?.slice(0, own[0].lastIndexOf("-py"));
  const minor = stem && textAt(files.toml(path.join(store, "envs.toml")), stem, "minor");
  const active = env.VIRTUAL_ENV || (env.CONDA_DEFAULT_ENV !== "base" && env.CONDA_PREFIX);
  if (active && !minor)
    return virtualenv(path.resolve(active), env.VIRTUAL_ENV ? "VIRTUAL_ENV" : "CONDA_PREFIX", context);
  const inProject = path.join(home, ".venv");
  if (exists(inProject) && !isOff("in-project")) return virtualenv(inProject, "Poetry", context);
  if (isOff("create")) return pythonOnPath(context);
  const name = minor ? `${stem}-py${minor}` : own.at(-1);
  return name
    ? virtualenv(path.join(store, name), "Poetry", context)
    : { python: "python", sites: [], chosenBy: "Poetry" };
}

function poetryFolders(env: NodeJS.ProcessEnv): { config: string; cache: string } {
  const under = (variable: string | undefined, fallback: string): string =>
    path.join(variable || path.join(os.homedir(), fallback), "pypoetry");
  if (WINDOWS)
    return {
      config: under(env.APPDATA, "AppData/Roaming"),
      cache: path.join(under(env.LOCALAPPDATA, "AppData/Local"), "Cache"),
    };
  if (process.platform === "darwin")
    return { config: under(undefined, "Library/Application Support"), cache: under(undefined, "Library/Caches") };
  return { config: under(env.XDG_CONFIG_HOME, ".config"), cache: under(env.XDG_CACHE_HOME, ".cache") };
}

/** Reads a virtualenv's layout, and runs nothing in it. */
function virtualenv(folder: string, chosenBy: string, { files, env, project }: Context): Environment {
  const config = files.read(path.join(folder, "pyvenv.cfg"), (text) => text) ?? "";
  const minor = /^version(?:_info)? *= *(\d+\.\d+)/m.exec(config)?.[1];
  const sitesIn = (prefix: string): string[] => {
    const pythons = files.list(path.join(prefix, "lib")).filter((name) => /^(python|pypy)\d/.test(name));
    // A virtualenv that was made again with a newer Python keeps the older one's packages.
    const current = pythons.filter((name) => name === `python${minor}`);
    const layouts = [...(current.length ? current : pythons).map((name) => path.join("lib", name)), "Lib"];
    return layouts.map((layout) => path.join(prefix, layout, "site-packages")).filter(exists);
  };
  const base = /^include-system-site-packages *= *true/im.test(config)
    ? /^home *= *(.+)/m.exec(config)?.[1]?.trim()
    : undefined;
  const first = (env.PYTHONPATH ?? "")
    .split(path.delimiter)
    .filter(Boolean)
    .map((entry) => path.resolve(project.programDirectory, entry));
  const sites = [...first, ...sitesIn(folder), ...(base ? [base, path.dirname(base)].flatMap(sitesIn) : [])];
  const python =
    findIn(folder, "Scripts/python.exe", "bin/python") ??
    path.join(folder, WINDOWS ? "Scripts/python.exe" : "bin/python");
  return { folder, python, sites, chosenBy };
}

/** Only the interpreter knows its path: it may be a shim of pyenv, conda's, or the system's with a user's folder before it. */
function pythonOnPath({ project, env, files }: Context): Environment {
  const candidates = env.PULUMI_PYTHON_CMD
    ? [env.PULUMI_PYTHON_CMD]
    : WINDOWS
      ? ["python", "python3"]
      : ["python3", "python"];
  const chosenBy = env.PULUMI_PYTHON_CMD ? "PULUMI_PYTHON_CMD" : "PATH";
  for (const python of candidates) {
    const { status, stdout, error } = spawnSync(python, ["-B", "-c", "import sys; print(*sys.path, sep='\\n')"], {
      cwd: project.programDirectory,
      env: { ...env, PYTHONIOENCODING: "utf-8" },
      encoding: "utf8",
      stdio: ["ignore", "pipe", "ignore"],
      timeout: PYTHON_TIMEOUT_MS,
      killSignal: "SIGKILL",
      windowsHide: true,
    });
    if (status === 0)
      return { python, sites: stdout.split(/\r?\n/).filter((entry) => path.isAbsolute(entry)), chosenBy };
    if (textAt(error, "code") !== "ENOENT")
      files.refuse({ path: python }, "that Python did not say where its packages are");
  }
  return { python: candidates[0] ?? "python", sites: [], chosenBy };
}
