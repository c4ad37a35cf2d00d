import { setMaxListeners } from "node:events";
import type { Host } from "../../kubernetes/clusters";
import type { ClusterAccess, ClusterTopics } from "../../model/cluster-questions";
import { CannotJudge } from "../../model/errors";
import { connect } from "./connection";
import { discover } from "./discovery";
import { loginFor } from "./login";
import { Reader } from "./reader";
import { releaseRecord } from "./release-record";

export type ClusterSource = {
  readonly [T in keyof ClusterTopics]: (
    about: ClusterTopics[T]["question"],
    signal: AbortSignal,
  ) => Promise<ClusterTopics[T]["answer"]>;
} & { close(): void };

/** Reads clusters as a provider that runs on `host`, in `folder`, would. A cluster that fails at first is not tried again. */
export function clusterSource(host: Host, folder: string): ClusterSource {
  const connections = new Map<string, { reader: Promise<Reader>; closer: AbortController }>();

  async function open(access: ClusterAccess, closer: AbortController, signal: AbortSignal): Promise<Reader> {
    const giveUp = (): void => closer.abort();
    signal.addEventListener("abort", giveUp);
    try {
      const get = await connect(loginFor(access, host, folder), { env: host.env, folder }, closer.signal);
      return new Reader(get, await discover(get, closer.signal));
    } catch (error) {
      closer.abort();
      throw signal.aborted ? new CannotJudge("it did not answer in time") : error;
    } finally {
      signal.removeEventListener("abort", giveUp);
    }
  }

  function readerFor(access: ClusterAccess, signal: AbortSignal): Promise<Reader> {
    const key = JSON.stringify([access.kubeconfig, access.context, access.cluster]);
    let connection = connections.get(key);
    if (!connection) {
      const closer = new AbortController();
      setMaxListeners(0, closer.signal);
      connections.set(key, (connection = { closer, reader: open(access, closer, signal) }));
    }
    return connection.reader;
  }

  return {
    kinds: async ({ access }, signal) => [...(await readerFor(access, signal)).kinds.values()],
    object: async (about, signal) => (await readerFor(about.access, signal)).object(about, signal),
    objects: async (about, signal) => (await readerFor(about.access, signal)).objects(about, signal),
    async releaseRecord({ access, namespace, name }, signal) {
      const driver = access.helmDriver ?? (host.env.PULUMI_K8S_HELM_DRIVER || "secret");
      return releaseRecord(await readerFor(access, signal), { namespace, name, driver }, signal);
    },
    close: () => connections.forEach(({ closer }) => closer.abort()),
  };
}
