// Has the provider download a chart as it does for the deployment, but into a cache that the deployment does not read.
import { randomUUID } from "node:crypto";
import * as fs from "node:fs/promises";
import * as path from "node:path";
import { helmSettings, RELEASE_TYPE } from "../../kubernetes/helm";
import type { ChartQuestion } from "../../model/chart-questions";
import { CannotJudge } from "../../model/errors";
import { temporaryRoot } from "../../os/temporary-folder";
import { Refusal, type Plugins } from "../plugins";
import { readChart, type ChartFiles } from "./files";

/** Helm's errors quote addresses with passwords in them, so only these words are printed. */
const FAILURES: readonly (readonly [RegExp, string])[] = [
  [/x509|tls:/, "its repository's certificate is not trusted"],
  [/dial tcp|no such host|timeout|connection re|EOF/, "its repository cannot be reached"],
  [/\b40[13]\b|unauthorized|denied|credential/i, "its repository refused the credentials"],
  [/not found|\b404\b|no chart/, "its repository does not have that version"],
];

export class Downloads {
  readonly #cache: string;

  constructor(
    private readonly plugins: Pick<Plugins, "check">,
    env: NodeJS.ProcessEnv,
  ) {
    this.#cache = path.join(temporaryRoot(env), `holdfast-${randomUUID()}`);
  }

  /** One at a time, since they share the cache. `index` is the file that a repository's alias needs. */
  async read({ provider, inputs }: ChartQuestion, index: string | undefined, signal: AbortSignal): Promise<ChartFiles> {
    const cache = this.#cache;
    const helmReleaseSettings = JSON.stringify({ ...helmSettings(provider), repositoryCache: cache });
    const { chart, version, repositoryOpts, name, namespace, values, devel } = inputs;
    await fs.mkdir(cache, { mode: 0o700 });
    try {
      if (index) await fs.copyFile(index, path.join(cache, path.basename(index)));
      const refusal = await this.plugins.check(
        { ...provider, inputs: { ...provider.inputs, helmReleaseSettings } },
        `urn:pulumi:stack::project::${RELEASE_TYPE}::chart`,
        { chart, version, repositoryOpts, name, namespace, values, devel },
        signal,
      );
      const archive = (await fs.readdir(cache)).find((file) => !/-index\.yaml$|-charts\.txt$/.test(file));
      if (archive && !refusal) return await readChart(path.join(cache, archive));
      const known = FAILURES.find(([pattern]) => refusal instanceof Refusal && refusal.mentions(pattern));
      throw new CannotJudge(known?.[1] ?? "the chart cannot be downloaded");
    } finally {
      await fs.rm(cache, { recursive: true, force: true });
    }
  }
}
