import { memoised, once } from "../model/collections";
import type { Provider } from "../model/resources";
import { holds, knownText, MASKED, UNKNOWN } from "../model/values";
import {
  EMPTY_KUBECONFIG,
  merge,
  parseKubeconfig,
  readKubeconfig,
  select,
  type KubeconfigReading,
  type Selection,
} from "./kubeconfig";

/** The machine that the provider plugin runs on. */
export interface Host {
  readonly env: NodeJS.ProcessEnv;
  /** The text of a kubeconfig file, why it cannot be read, or nothing if there is no such file. */
  readFile(path: string): { text: string } | { why: string } | undefined;
  /** The files that a provider with no `kubeconfig` input reads. */
  readonly ambientPaths: readonly string[];
}

export const NO_HOST: Host = { env: {}, readFile: () => undefined, ambientPaths: [] };

/** `perhaps`: something is unknown, or the two addresses are likely spellings of one. */
export type Sameness = "same" | "perhaps" | "different";

const LOOPBACK = /^(https?:\/\/)(localhost|\[::1\]|0\.0\.0\.0)(?=[:/]|$)/;
const onLoopback = (server: string): string => server.replace(LOOPBACK, "$1127.0.0.1");

/** Where Kubernetes providers point. Each kubeconfig is read and parsed once. */
export class Clusters {
  constructor(readonly host: Host) {}

  readonly #readText = memoised((text: string): KubeconfigReading => {
    const file = text.includes("\n") ? undefined : this.host.readFile(text);
    if (file && "why" in file) return { is: "unreadable", why: file.why };
    return parseKubeconfig(file?.text ?? text, file !== undefined);
  });

  readonly #ambient = once(() =>
    merge(
      this.host.ambientPaths
        .map(this.#readText)
        .flatMap((reading) => (reading.is === "parsed" ? [reading.config] : [])),
    ),
  );

  /** The provider's `kubeconfig` input, as its DiffConfig reads it: an absent one is empty. */
  readonly kubeconfig = memoised(({ inputs: { kubeconfig } }: Provider): KubeconfigReading => {
    if (kubeconfig === undefined || kubeconfig === "")
      return { is: "parsed", config: EMPTY_KUBECONFIG, fromFile: false };
    if (holds(kubeconfig, UNKNOWN)) return { is: "unknown" };
    if (kubeconfig === MASKED) return { is: "unreadable", why: "it is a secret whose value was withheld" };
    return typeof kubeconfig === "string" ? this.#readText(kubeconfig) : readKubeconfig(kubeconfig, false);
  });

  /** What the provider really connects to: with no `kubeconfig` input, that is the machine's own. */
  readonly connection = memoised((provider: Provider): Selection | undefined => {
    const reading = this.kubeconfig(provider);
    if (reading.is !== "parsed" || provider.inputs.context === UNKNOWN) return undefined;
    return select(provider.inputs.kubeconfig ? reading.config : this.#ambient(), provider.inputs);
  });

  /** Whether the provider's inputs hold its cluster's address. The machine's kubeconfig, or a file, can lead anywhere by now. */
  isPinned(provider: Provider): boolean {
    if (!provider.inputs.kubeconfig) return false;
    const reading = this.kubeconfig(provider);
    return reading.is === "parsed" ? !reading.fromFile : reading.is !== "missing-file";
  }

  /** The namespace of objects that name none. Nothing, if it cannot be told. */
  defaultNamespace(provider: Provider): string | undefined {
    if (provider.inputs.namespace) return knownText(provider.inputs.namespace);
    const connection = this.connection(provider);
    return connection && (connection.namespace ?? "default");
  }

  /** The API server's address, without credentials or the differences that only spelling makes. */
  readonly server = memoised((provider: Provider): string | undefined =>
    this.connection(provider)
      ?.cluster?.server.toLowerCase()
      .replace(/\/\/[^/]*@/, "//")
      .replace(/(?<!\/)\/+$/, "")
      .replace(/:443$/, ""),
  );

  /** Providers that are surely on one cluster share a mark. If both have a server, so do those that perhaps are. */
  readonly marks = memoised((provider: Provider | undefined): string[] => {
    if (!provider) return ["no provider"];
    const { clusterIdentifier, renderYamlToDirectory, kubeconfig, context, cluster } = provider.inputs;
    if (isRendering(provider)) return [provider.urn, `folder ${JSON.stringify(renderYamlToDirectory)}`];
    const server = this.server(provider);
    const selection = [kubeconfig ?? null, context ?? null, cluster ?? null];
    const isPlain = !server && !selection.includes(UNKNOWN) && !selection.includes(MASKED);
    const marks = {
      server: server && onLoopback(server),
      authority: this.#authority(provider),
      identifier: knownText(clusterIdentifier),
      selection: isPlain && JSON.stringify(selection),
    };
    return [provider.urn, ...Object.entries(marks).flatMap(([name, value]) => (value ? `${name} ${value}` : []))];
  });

  compare(one: Provider | undefined, other: Provider | undefined): Sameness {
    if (one === other) return "same";
    if (!one || !other) return "perhaps";
    if (isRendering(one) || isRendering(other))
      return one.inputs.renderYamlToDirectory === other.inputs.renderYamlToDirectory ? "same" : "different";
    const identifier = knownText(one.inputs.clusterIdentifier);
    const otherIdentifier = knownText(other.inputs.clusterIdentifier);
    if (identifier && identifier === otherIdentifier) return "same";
    const byAddress = this.#compareAddresses(one, other);
    return identifier && otherIdentifier && byAddress === "same"
      ? "perhaps"
      : identifier && otherIdentifier && !this.server(one)
        ? "different"
        : byAddress;
  }

  #compareAddresses(one: Provider, other: Provider): Sameness {
    const server = this.server(one);
    const otherServer = this.server(other);
    if (!server || !otherServer) {
      const inputs = (["kubeconfig", "context", "cluster"] as const).map((key) => [one.inputs[key], other.inputs[key]]);
      if (inputs.flat().some((value) => value === UNKNOWN || value === MASKED)) return "perhaps";
      if (inputs.every(([value, otherValue]) => value === otherValue)) return "same";
      return inputs.some(([value, otherValue]) => value && otherValue && value !== otherValue)
        ? "different"
        : "perhaps";
    }
    if (server === otherServer) return "same";
    const authority = this.#authority(one);
    const isAlike =
      onLoopback(server) === onLoopback(otherServer) || (authority && authority === this.#authority(other));
    return isAlike ? "perhaps" : "different";
  }

  #authority(provider: Provider): string | undefined {
    return this.connection(provider)?.cluster?.["certificate-authority-data"];
  }
}

/** A provider in render mode writes files and touches no cluster. */
export function isRendering(provider: Provider | undefined): boolean {
  return Boolean(provider?.inputs.renderYamlToDirectory);
}
