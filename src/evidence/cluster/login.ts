import * as path from "node:path";
import type { Host } from "../../kubernetes/clusters";
import { fitsLimits, named } from "../../kubernetes/kubeconfig";
import { textAt } from "../../kubernetes/live-objects";
import type { ClusterAccess } from "../../model/cluster-questions";
import { CannotJudge } from "../../model/errors";
import { isRecord, type Properties, type Value } from "../../model/values";
import { parseYaml } from "../../model/yaml";
import { expandHome } from "../../pulumi/host";

/** An entry of a kubeconfig, with the folder that its relative paths start from. */
export interface Entry {
  readonly fields: Properties;
  readonly folder: string;
}

/** The cluster and the user that a provider selects. */
export interface Login {
  readonly cluster: Entry;
  readonly user: Entry;
}

const SERVICE_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount";

/** Chooses as the provider does when it runs in `folder`: its own kubeconfig, else the machine's, else its pod's account. */
export function loginFor(access: ClusterAccess, host: Host, folder: string): Login {
  const configs = access.kubeconfig ? [{ fields: given(access.kubeconfig, host), folder }] : ambient(host, folder);
  // The first file to set a name wins.
  const find = (kind: string, name: string | undefined): Entry | undefined =>
    configs.flatMap(({ fields, folder }) =>
      named(fields[`${kind}s`], kind).flatMap(([each, entry]) => (each === name ? [{ fields: entry, folder }] : [])),
    )[0];
  const current = configs.map(({ fields }) => textAt(fields, "current-context")).find(Boolean);
  const context = find("context", access.context ?? current)?.fields;
  if (access.context && !context) throw new CannotJudge("the kubeconfig lacks the provider's context");
  const cluster = find("cluster", access.cluster ?? textAt(context, "cluster"));
  if (cluster) return { cluster, user: find("user", textAt(context, "user")) ?? { fields: {}, folder } };
  if (!access.kubeconfig && !access.cluster && host.env.KUBERNETES_SERVICE_HOST) return inCluster(host.env);
  throw new CannotJudge("no kubeconfig names the cluster");
}

function given(kubeconfig: Value, host: Host): Properties {
  if (typeof kubeconfig !== "string") return checked(kubeconfig);
  return parsed((kubeconfig.includes("\n") ? undefined : textOf(kubeconfig, host)) ?? kubeconfig);
}

function ambient(host: Host, folder: string): Entry[] {
  return host.ambientPaths.flatMap((file) => {
    const text = textOf(file, host);
    const home = path.dirname(path.resolve(folder, expandHome(file)));
    return text?.trim() ? [{ fields: parsed(text), folder: home }] : [];
  });
}

function textOf(file: string, host: Host): string | undefined {
  const read = host.readFile(file);
  if (read && "why" in read) throw new CannotJudge(`the kubeconfig cannot be read (${read.why})`);
  return read?.text;
}

function parsed(text: string): Properties {
  return checked(parseYaml(text)?.document);
}

function checked(document: unknown): Properties {
  if (!isRecord(document) || !fitsLimits(document)) throw new CannotJudge("the kubeconfig is missing or not valid");
  return document;
}

function inCluster({ KUBERNETES_SERVICE_HOST: host = "", KUBERNETES_SERVICE_PORT: port }: NodeJS.ProcessEnv): Login {
  const server = `https://${host.includes(":") ? `[${host}]` : host}:${port ?? 443}`;
  return {
    cluster: { fields: { server, "certificate-authority": "ca.crt" }, folder: SERVICE_ACCOUNT },
    user: { fields: { tokenFile: "token" }, folder: SERVICE_ACCOUNT },
  };
}
