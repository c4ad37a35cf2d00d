import { isHook, manifestObjects } from "../../kubernetes/helm";
import type { ChartQuestion, Rendering } from "../../model/chart-questions";
import { memoised } from "../../model/collections";
import { CannotJudge } from "../../model/errors";
import { knownText, type Value } from "../../model/values";
import { Refusal, type Plugins } from "../plugins";
import { readChart } from "./files";
import { locate, type Location, type Surroundings } from "./locate";
import { unsteadyObjects } from "./unsteady";

/** Helm's errors quote values, rendered text and addresses with passwords in them, so only these words are printed. */
const FAILURES: readonly (readonly [RegExp, string])[] = [
  [/values don't meet the specifications/, "the values do not fit the chart's schema"],
  [/chart requires kubeVersion/, "the chart does not support this version of Kubernetes"],
  [/YAML parse error|failed to decode YAML/, "a template gives invalid YAML"],
  [/failed to create chart from template/, "a template fails with these values"],
  [/failed to pull chart.*(?:\b40[13]\b|unauthorized|denied|credential)/is, "its repository refused the credentials"],
  [/failed to pull chart.*(?:x509|tls:)/s, "its repository's certificate is not trusted"],
  [/failed to pull chart.*(?:dial tcp|no such host|timeout|connection re|EOF)/s, "its repository cannot be reached"],
  [/failed to pull chart.*(?:not found|\b404\b|no chart)/s, "its repository does not have that version"],
  [/failed to pull chart/, "the chart cannot be downloaded"],
  [/failed to load chart/, "the chart cannot be loaded"],
];

/** Renders Releases' charts with the provider's own copy of Helm. */
export class Charts {
  /** A postrender script often works in a file of a fixed name, so only one runs at a time. */
  #postrendering: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly plugins: Pick<Plugins, "invoke">,
    private readonly around: Surroundings,
  ) {}

  async render(question: ChartQuestion, signal: AbortSignal): Promise<Rendering> {
    const location = locate(question, this.around);
    const [documents, files] = await Promise.all([
      this.#template(question, location, signal),
      "path" in location ? this.#examine(location.path) : undefined,
    ]);
    const command = knownText(question.inputs.postrender);
    const objects = manifestObjects(command ? await this.#postrender(command, documents, signal) : documents);
    return {
      objects,
      unsteady: files?.unsteady,
      edited: "isLocal" in location && location.isLocal ? files?.edited : undefined,
    };
  }

  async #template({ provider, inputs }: ChartQuestion, location: Location, signal: AbortSignal): Promise<Value[]> {
    const jsonOpts = JSON.stringify({
      ...("path" in location ? { path: location.path } : location.download),
      release_name: inputs.name,
      namespace: inputs.namespace,
      values: inputs.values,
      // What is in crds/ is installed once and never tracked, with or without skipCrds.
      skip_crd_rendering: true,
    });
    try {
      const { result } = await this.plugins.invoke(provider, "kubernetes:helm:template", { jsonOpts }, signal);
      if (Array.isArray(result)) return result.filter((document) => !isHook(document));
    } catch (error) {
      if (!(error instanceof CannotJudge)) throw error;
      const known = FAILURES.find(([pattern]) => error instanceof Refusal && error.mentions(pattern));
      throw new CannotJudge(known?.[1] ?? `the Kubernetes provider was asked, and ${error.message}`);
    }
    throw new CannotJudge("the Kubernetes provider answered with no list of objects");
  }

  readonly #examine = memoised(async (chart: string): Promise<Omit<Rendering, "objects">> => {
    const { templates, edited } = await readChart(chart);
    return { unsteady: unsteadyObjects(templates), edited: edited.toISOString() };
  });

  async #postrender(command: string, documents: readonly Value[], signal: AbortSignal): Promise<Value[]> {
    const run = async (): Promise<Value[]> =>
      (await import("./postrender.js")).postrender(command, documents, this.around, signal);
    const turn = this.#postrendering.then(run, run);
    this.#postrendering = turn;
    return turn;
  }
}
