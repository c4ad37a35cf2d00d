import { setMaxListeners } from "node:events";
import type { Host } from "../../kubernetes/clusters";
import type { ClusterAccess, ClusterTopics } from "../../model/cluster-questions";
import { CannotJudge } from "../../model/errors";
import { connect } from "./connection";
import { discover } from "./discovery";
import { loginFor } from "./login";
import { Reader } from "./reader";
import { releaseRecord } from "./release-record";
import { releaseRevision } from "./release-revision";

export type ClusterSource = {
  readonly [T in keyof ClusterTopics]: (
    about: ClusterTopics[T]["question"],
    signal: AbortSignal,
  ) => Promise<ClusterTopics[T]["answer"]>;
} & { close(): void };

/** A long update logs in anew this often, since a plugin's token expires. */
const LOGIN_MS = 5 * 60_000;

/** Reads clusters as a provider that runs on `host`, in `folder`, would. One that fails to log in or to answer in time is given up. */
export function clusterSource(host: Host, folder: string): ClusterSource {
  const connections = new Map<string, { reader: Promise<Reader>; closer: AbortController }>();
  const opened = Date.now();

  async function open(access: ClusterAccess, closed: AbortSignal): Promise<Reader> {
    try {
      const get = await connect(loginFor(access, host, folder), { env: host.env, folder }, closed);
      return new Reader(get, await discover(get, closed));
    } catch (error) {
      throw closed.aborted ? new CannotJudge("it did not answer in time") : error;
    }
  }

  function readerFor(access: ClusterAccess, signal: AbortSignal): Promise<Reader> {
    const key = JSON.stringify([
      access.kubeconfig,
      access.context,
      access.cluster,
      Math.floor((Date.now() - opened) / LOGIN_MS),
    ]);
    const { closer = new AbortController(), reader = open(access, closer.signal) } = connections.get(key) ?? {};
    connections.set(key, { closer, reader });
    setMaxListeners(0, closer.signal);
    signal.addEventListener("abort", () => closer.abort());
    return reader;
  }

  const driverOf = (access: ClusterAccess): string =>
    access.helmDriver ?? (host.env.PULUMI_K8S_HELM_DRIVER || "secret");

  return {
    kinds: async ({ access }, signal) => [...(await readerFor(access, signal)).kinds.values()],
    object: async (about, signal) => (await readerFor(about.access, signal)).object(about, signal),
    objects: async (about, signal) => (await readerFor(about.access, signal)).objects(about, signal),
    async releaseRecord({ access, namespace, name }, signal) {
      return releaseRecord(await readerFor(access, signal), { namespace, name, driver: driverOf(access) }, signal);
    },
    async releaseRevision({ access, ...release }, signal) {
      return releaseRevision(await readerFor(access, signal), { ...release, driver: driverOf(access) }, signal);
    },
    close: () => connections.forEach(({ closer }) => closer.abort()),
  };
}
