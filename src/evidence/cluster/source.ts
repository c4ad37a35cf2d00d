import type { Sources } from "../../model/questions";
import { localHost } from "../../pulumi/host";
import type { Invocation } from "../../pulumi/invocation";
import type * as Cluster from "./index";

/** The cluster's topics. Nothing else of this folder is loaded before the first question. */
export function lazyCluster({ programFolder, env }: Pick<Invocation, "programFolder" | "env">): {
  sources: Sources;
  close: () => void;
} {
  let source: Cluster.ClusterSource | undefined;
  const opened = (): Cluster.ClusterSource =>
    // eslint-disable-next-line @typescript-eslint/no-require-imports
    (source ??= (require("./index") as typeof Cluster).clusterSource(
      localHost(programFolder, env),
      programFolder ?? process.cwd(),
    ));
  return {
    sources: {
      kinds: (about, signal) => opened().kinds(about, signal),
      object: (about, signal) => opened().object(about, signal),
      objects: (about, signal) => opened().objects(about, signal),
      releaseRevision: (about, signal) => opened().releaseRevision(about, signal),
      releaseRecord: (about, signal) => opened().releaseRecord(about, signal),
    },
    close: () => source?.close(),
  };
}
