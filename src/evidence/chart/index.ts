import { isHook, manifestObjects, nameInRelease } from "../../kubernetes/helm";
import { objectKey } from "../../kubernetes/objects";
import type { ChartQuestion, Rendering } from "../../model/chart-questions";
import { CannotJudge } from "../../model/errors";
import { isRecord, knownText, type Properties, type Value } from "../../model/values";
import { makeTemporaryFolder, removeTemporaryFolder } from "../../os/temporary-folder";
import { Refusal, type Plugins } from "../plugins";
import { Downloads } from "./download";
import { readChart, writeChart, type ChartFiles } from "./files";
import { locate, type Surroundings } from "./locate";
import { atRevision, textsWithLookup, valuesWithLookups, withLookups } from "./templates";

/** Helm's errors quote values and rendered text, so only these words are printed. */
const FAILURES: readonly (readonly [RegExp, string])[] = [
  [/values don't meet the specifications/, "the values do not fit the chart's schema"],
  [/chart requires kubeVersion/, "the chart does not support this version of Kubernetes"],
  [/YAML parse error|failed to decode YAML/, "a template gives invalid YAML"],
  [/failed to create chart from template/, "a template fails with these values"],
  [/failed to load chart/, "the chart cannot be loaded"],
];

/** Helm itself has refused the chart, so the plugin has answered. */
class ChartFailure extends CannotJudge {}

/** Renders Releases' charts with the provider's own copy of Helm. */
export class Charts {
  readonly #downloads: Downloads;
  readonly #downloadInTurn = oneAtATime();
  /** A postrender script often works in a file of a fixed name. */
  readonly #postrenderInTurn = oneAtATime();

  constructor(
    private readonly plugins: Pick<Plugins, "invoke" | "check">,
    private readonly around: Surroundings,
  ) {
    this.#downloads = new Downloads(plugins, around.env);
  }

  async render(question: ChartQuestion, signal: AbortSignal): Promise<Rendering> {
    const location = locate(question, this.around);
    const files =
      "path" in location
        ? await readChart(location.path)
        : await this.#downloadInTurn(() => this.#downloads.read(question, location.index, signal));
    const edited = "path" in location && location.isLocal ? files.edited.toISOString() : undefined;
    const chart = atRevision(files, question.number);
    const looking = textsWithLookup(chart, question.inputs.values);
    if (!looking.length) return { ...split(await this.#documents(chart, question, signal)), restOnLookup: [], edited };

    // Helm renders it as if `lookup` found nothing, and as if it found everything. What only one has is in doubt.
    const [ifNone, ifAll] = await Promise.all(
      [false, true].map((finds) => {
        const inputs = { ...question.inputs, values: valuesWithLookups(question.inputs.values ?? {}, finds) };
        return this.#documents(withLookups(chart, finds), { ...question, inputs }, signal).catch(keepFailure);
      }),
    );
    const namespace = knownText(question.inputs.namespace);
    const keyOf = (document: Properties): string => objectKey(nameInRelease(document, namespace));
    if (Array.isArray(ifNone) && Array.isArray(ifAll)) {
      const { objects, hooks } = split(ifNone);
      const other = split(ifAll);
      const restOnLookup = [...inOnlyOne(objects, other.objects, keyOf), ...inOnlyOne(hooks, other.hooks, keyOf)];
      return { objects, hooks: [...other.hooks, ...hooks], restOnLookup, edited };
    }

    // With only one render to go by, the doubt falls on each kind that a template writes beside a `lookup`.
    const only = [ifNone, ifAll].find((each) => Array.isArray(each));
    if (!only) throw ifNone as ChartFailure;
    const { objects, hooks } = split(only);
    const kinds = new Set(looking.flatMap((text) => [...text.matchAll(/\bkind"?: *"?(\w+)/g)].map(([, kind]) => kind)));
    const restOnLookup = objects.filter(({ kind }) => kinds.has(knownText(kind))).map(keyOf);
    return { objects, hooks, restOnLookup, edited };
  }

  /** Helm passes no hook through `postrender`. */
  async #documents(chart: ChartFiles, question: ChartQuestion, signal: AbortSignal): Promise<Value[]> {
    const documents = await this.#template(chart, question, signal);
    const command = knownText(question.inputs.postrender);
    if (!command) return documents;
    const { postrender } = await import("./postrender.js");
    const tracked = documents.filter((document) => !isHook(document));
    const changed = await this.#postrenderInTurn(() => postrender(command, tracked, this.around, signal));
    return [...changed, ...documents.filter(isHook)];
  }

  async #template(chart: ChartFiles, { provider, inputs }: ChartQuestion, signal: AbortSignal): Promise<Value[]> {
    const folder = await this.#copyOf(chart);
    const jsonOpts = JSON.stringify({
      path: folder,
      release_name: inputs.name,
      namespace: inputs.namespace,
      values: inputs.values,
      // What is in crds/ is installed once and never tracked, with or without skipCrds.
      skip_crd_rendering: true,
      // A hook can be for a test and for an upgrade.
      include_test_hook_resources: true,
    });
    try {
      const { result } = await this.plugins.invoke(provider, "kubernetes:helm:template", { jsonOpts }, signal);
      if (Array.isArray(result)) return result;
    } catch (error) {
      if (!(error instanceof CannotJudge)) throw error;
      const known = FAILURES.find(([pattern]) => error instanceof Refusal && error.mentions(pattern));
      if (known) throw new ChartFailure(known[1]);
      throw new CannotJudge(`the Kubernetes provider was asked, and ${error.message}`);
    } finally {
      removeTemporaryFolder(folder);
    }
    throw new CannotJudge("the Kubernetes provider answered with no list of objects");
  }

  async #copyOf(chart: ChartFiles): Promise<string> {
    let folder: string | undefined;
    try {
      folder = makeTemporaryFolder(this.around.env);
      await writeChart(chart, folder);
      return folder;
    } catch (error) {
      if (folder) removeTemporaryFolder(folder);
      throw new CannotJudge(`it cannot be copied to a temporary folder (${(error as NodeJS.ErrnoException).code})`);
    }
  }
}

function split(documents: readonly Value[]): Pick<Rendering, "objects" | "hooks"> {
  return { objects: manifestObjects(documents), hooks: documents.filter(isRecord).filter(isHook) };
}

function inOnlyOne(
  one: readonly Properties[],
  other: readonly Properties[],
  keyOf: (each: Properties) => string,
): string[] {
  const first = new Set(one.map(keyOf));
  const second = new Set(other.map(keyOf));
  return [...first, ...second].filter((key) => first.has(key) !== second.has(key));
}

function keepFailure(error: unknown): ChartFailure {
  if (error instanceof ChartFailure) return error;
  throw error;
}

function oneAtATime(): <Result>(run: () => Promise<Result>) => Promise<Result> {
  let last: Promise<unknown> = Promise.resolve();
  return (run) => {
    const turn = last.then(run, run);
    last = turn;
    return turn;
  };
}
