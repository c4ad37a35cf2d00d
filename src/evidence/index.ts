import type { Sources } from "../model/questions";
import type { Workplace } from "../pulumi/workplace";
import { chartSources } from "./chart/party";
import { childrenSource } from "./children";
import { clusterParty } from "./cluster/party";
import { withoutMasks } from "./masks";
import { lazyPlugins, providerSources } from "./plugins/party";

export interface LiveSources {
  readonly sources: Sources;
  /** Ends all that the sources have started. */
  readonly close: () => void;
}

/** Those who can be asked from inside a deployment, less those that the settings turn off. Each loads at its first question. */
export function liveSources(
  allowed: Readonly<Record<"provider" | "chart" | "cluster", boolean>>,
  workplace: Workplace | undefined,
): LiveSources {
  if (!workplace) return { sources: {}, close: () => undefined };
  const [plugins, cluster] = [lazyPlugins(workplace), clusterParty(workplace)];
  return {
    sources: withoutMasks({
      savedIds: async (_, signal) =>
        Object.fromEntries(
          (await workplace.readState(signal))
            .filter((each) => !each.external && !each.pendingDeletion)
            .map(({ urn, id }) => [urn, id]),
        ),
      ...(allowed.provider && providerSources(plugins.open)),
      ...(allowed.chart && chartSources(plugins.open, workplace)),
      ...(allowed.chart && childrenSource(workplace)),
      ...(allowed.cluster && cluster.sources),
    }),
    close: () => [plugins, cluster].forEach(({ close }) => close()),
  };
}
