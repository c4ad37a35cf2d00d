// Where the provider finds a Release's chart: `locateChart` and `Configure` in pulumi-kubernetes.
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { chartName, helmSettings } from "../../kubernetes/helm";
import type { ChartQuestion } from "../../model/chart-questions";
import { CannotJudge } from "../../model/errors";
import { isRecord, knownText } from "../../model/values";

/** Where and since when the deployment's provider runs. */
export interface Surroundings {
  /** The program's folder, if it is known. */
  readonly folder: string | undefined;
  readonly env: NodeJS.ProcessEnv;
  readonly startedMs: number;
}

/** A chart on disk, or else one to download. One that goes by a repository's alias needs that repository's `index`. */
export type Location = { readonly path: string; readonly isLocal: boolean } | { readonly index: string | undefined };

/** Some file systems keep times to the nearest two seconds. */
const CLOCK_SLACK_MS = 2000;

export function locate(question: ChartQuestion, around: Surroundings): Location {
  const { inputs, provider, revision, hasNamesake } = question;
  const options = isRecord(inputs.repositoryOpts) ? inputs.repositoryOpts : {};
  const spelled = knownText(inputs.chart)?.trim() ?? "";
  const repository = spelled.startsWith("oci://") ? undefined : knownText(options.repo);
  const url = repository && URL.canParse(repository) ? repository : undefined;
  const chart = repository && !url && !spelled.includes("/") ? `${repository}/${spelled}` : spelled;
  const local = url || chart.includes("://") ? undefined : localChart(chart, around.folder);
  if (local) return { path: local, isLocal: true };

  // The provider has just downloaded the proposed chart, to check the Release.
  const settings = helmSettings(provider);
  const file = /\.tgz$/.test(chart)
    ? path.posix.basename(chart)
    : `${chartName(inputs)}-${knownText(inputs.version)}.tgz`;
  const cache =
    knownText(settings.repositoryCache) ??
    around.env.PULUMI_K8S_HELM_REPOSITORY_CACHE ??
    path.join(helmCache(around.env), "repository");
  const cached = path.resolve(around.folder ?? "", cache, file);
  const since = revision === "proposed" ? around.startedMs - CLOCK_SLACK_MS : 0;
  if (!hasNamesake && (statOf(cached)?.mtimeMs ?? -1) >= since) return { path: cached, isLocal: false };

  const index = path.resolve(around.folder ?? "", cache, `${chart.split("/")[0]}-index.yaml`);
  return { index: !url && statOf(index) ? index : undefined };
}

function localChart(chart: string, folder: string | undefined): string | undefined {
  const isPath = path.isAbsolute(chart) || chart.startsWith(".");
  if (folder === undefined && !path.isAbsolute(chart)) {
    if (isPath) throw new CannotJudge("the chart's path is relative, and the project's folder is not known");
    return undefined;
  }
  const file = path.resolve(folder ?? "", chart);
  if (statOf(file)?.isFile() || statOf(path.join(file, "Chart.yaml"))) return file;
  if (isPath) throw new CannotJudge("there is no chart at its path");
  return undefined;
}

function statOf(file: string): fs.Stats | undefined {
  try {
    return fs.statSync(file);
  } catch {
    return undefined;
  }
}

/** Helm's `helmpath`. */
function helmCache(env: NodeJS.ProcessEnv): string {
  const home = env.HOME ?? os.homedir();
  const defaults: Partial<Record<NodeJS.Platform, string>> = {
    darwin: path.join(home, "Library/Caches"),
    win32: env.TEMP,
  };
  const base = env.XDG_CACHE_HOME || defaults[process.platform] || path.join(home, ".cache");
  return env.HELM_CACHE_HOME || path.join(base, "helm");
}
