import { once } from "../../model/collections";
import type { Sources } from "../../model/questions";
import type { Invocation } from "../../pulumi/invocation";
import type { Plugins } from "../plugins";

/** Loads the renderer at its first question. */
export function chartSources(plugins: () => Plugins, { programFolder: folder, env }: Invocation): Sources {
  const charts = once(async () => {
    const { Charts } = await import("./index.js");
    return new Charts(plugins(), { folder, env, startedMs: performance.timeOrigin });
  });
  return { chart: async (question, signal) => (await charts()).render(question, signal) };
}
