import type { Sources } from "../model/questions";
import type { Invocation } from "../pulumi/invocation";
import { chartSources } from "./chart/source";
import { findMissingCommit } from "./checkout";
import { lazyCluster } from "./cluster/source";
import { withoutMasks } from "./masks";
import { lazyPlugins, providerSources } from "./plugins/source";

export interface LiveSources {
  readonly sources: Sources;
  /** Ends all that the sources have started. */
  readonly close: () => void;
}

/** Those who can be asked from inside a deployment, less those that the settings turn off. Each loads at its first question. */
export function liveSources(
  allowed: Readonly<Record<"provider" | "chart" | "cluster" | "git", boolean>>,
  invocation: Invocation | undefined,
): LiveSources {
  if (!invocation) return { sources: {}, close: () => undefined };
  const plugins = lazyPlugins(invocation);
  const cluster = lazyCluster(invocation);
  return {
    sources: withoutMasks({
      savedIds: async (_, signal) =>
        Object.fromEntries(
          (await invocation.readState(signal))
            .filter((each) => !each.external && !each.pendingDeletion)
            .map(({ urn, id }) => [urn, id]),
        ),
      ...(allowed.provider && providerSources(plugins.open)),
      ...(allowed.chart && chartSources(plugins.open, invocation)),
      ...(allowed.cluster && cluster.sources),
      ...(allowed.git && { checkout: (_, signal) => findMissingCommit(invocation, signal) }),
    }),
    close: () => [plugins, cluster].forEach(({ close }) => close()),
  };
}
