import path from "node:path";
import { askTool } from "../ask-tool";
import { exists, findIn } from "../files";
import type { Context } from "../types";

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

export async function pipEnvironment(context: Context): Promise<Environment> {
  const { project, env } = context;
  const configured = project.option("virtualenv");
  if (configured)
    return virtualenv(path.resolve(project.root, configured), "the virtualenv option in Pulumi.yaml", context);
  return env.VIRTUAL_ENV && !env.PULUMI_PYTHON_CMD
    ? virtualenv(path.resolve(env.VIRTUAL_ENV), "VIRTUAL_ENV", context)
    : pythonOnPath(context);
}

export async function uvEnvironment(context: Context, home: string): Promise<Environment> {
  const { project, env } = context;
  if (project.option("virtualenv")) return pipEnvironment(context);
  const named = env.UV_PROJECT_ENVIRONMENT;
  return virtualenv(path.resolve(home, named || ".venv"), named ? "UV_PROJECT_ENVIRONMENT" : "uv", context);
}

/** Poetry is asked, as Pulumi asks it. Where it is missing or knows of none, only the usual places are left. */
export async function poetryEnvironment(context: Context, home: string): Promise<Environment> {
  const answer = (await askTool("poetry", ["env", "info", "--path"], home, context))?.trim();
  const folder = answer || context.env.VIRTUAL_ENV || findIn(home, ".venv");
  const chosenBy = "Poetry";
  return folder ? virtualenv(path.resolve(folder), chosenBy, context) : { python: "python", sites: [], chosenBy };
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
async function pythonOnPath(context: Context): Promise<Environment> {
  const { project, env, files } = context;
  const named = env.PULUMI_PYTHON_CMD;
  const candidates = named ? [named] : WINDOWS ? ["python", "python3"] : ["python3", "python"];
  const chosenBy = named ? "PULUMI_PYTHON_CMD" : "PATH";
  for (const python of candidates) {
    const answer = await askTool(
      python,
      ["-B", "-c", "import sys; print(*sys.path, sep='\\n')"],
      project.programDirectory,
      context,
    );
    if (answer) return { python, sites: answer.split(/\r?\n/).filter((entry) => path.isAbsolute(entry)), chosenBy };
    if (answer === "") files.refuse({ path: python }, "that Python did not say where its packages are");
  }
  return { python: candidates[0] ?? "python", sites: [], chosenBy };
}
