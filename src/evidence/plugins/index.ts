import { ResourceProviderService as calls } from "@pulumi/pulumi/proto/provider_grpc_pb";
import { CannotJudge } from "../../model/errors";
import type { ProviderConfig } from "../../model/plugin-values";
import type { DiffQuestion, ProviderDiff } from "../../model/provider-diff";
import { decode, holds, MASKED, UNKNOWN, type Properties } from "../../model/values";
import { serveEngine, type EngineStandIn } from "./engine-service";
import { environmentFor, locate, specOf, type PluginSite, type PluginSpec } from "./locate";
import * as messages from "./messages";
import { PluginProcess, Refusal } from "./process";

export type { PluginSite } from "./locate";
export { Refusal } from "./process";

const NO_OPINION: ProviderDiff = { changes: undefined, changed: [], replaces: [], deleteFirst: false };

/** A plugin's process, and the one configuration that it has been given, if any yet. */
interface Instance {
  readonly started: Promise<PluginProcess>;
  /** Settles after the handshake. */
  readonly ready: Promise<PluginProcess>;
  configuration?: string;
  configured?: Promise<PluginProcess>;
}

/**
 * The providers' plugins, as a client sees them: one process for each provider configuration, started at its first call.
 * Every failure is a CannotJudge that is safe to print, and reads on from the provider's name: "its plugin …".
 */
export class Plugins {
  readonly #instances = new Map<string, Instance[]>();
  /** Plugins that let a deadline pass, each with that error's words. No more of them are started. */
  readonly #hung = new Map<string, string>();
  #engine: Promise<EngineStandIn> | undefined;
  #isClosed = false;

  constructor(private readonly site: PluginSite) {}

  /** Starts and configures the plugin ahead of its first call. */
  prepare(provider: ProviderConfig, signal: AbortSignal): Promise<null> {
    return this.#use(provider, true, signal, () => Promise.resolve(null));
  }

  diff(request: DiffQuestion, signal: AbortSignal): Promise<ProviderDiff> {
    return this.#use(request.provider, true, signal, async (plugin) =>
      messages.readDiff(await plugin.call(calls.diff, messages.diff(request, plugin.acceptsSecrets))),
    );
  }

  /** The new provider answers. It need not be configured for this, so its inputs may hold unknown values. */
  diffConfig(request: DiffQuestion, signal: AbortSignal): Promise<ProviderDiff> {
    const oldInputs = messages.withoutInternal(request.oldInputs);
    const newInputs = messages.withoutInternal(request.newInputs);
    return this.#use(request.provider, false, signal, (plugin) =>
      plugin
        .call(calls.diffConfig, messages.diff({ ...request, oldInputs, newInputs }))
        .then(messages.readDiff, ifUnimplemented(NO_OPINION)),
    );
  }

  /** The function's result. Secrets in it may be wrapped: `decode` opens those. */
  invoke(provider: ProviderConfig, token: string, args: Properties, signal: AbortSignal): Promise<Properties> {
    return this.#use(provider, true, signal, async (plugin) => {
      const reply = await plugin.call(calls.invoke, messages.invoke(token, args));
      if (reply.getFailuresList().length) throw new Refusal("its plugin refused the arguments");
      return messages.propertiesOf(reply.getReturn());
    });
  }

  /** Has a resource's inputs checked. Nothing, if they pass. */
  check(provider: ProviderConfig, urn: string, inputs: Properties, signal: AbortSignal): Promise<Refusal | undefined> {
    return this.#use(provider, true, signal, async (plugin) => {
      const failures = (await plugin.call(calls.check, messages.check(urn, inputs))).getFailuresList();
      const words = failures.map((failure) => failure.getReason()).join("\n");
      return failures.length ? new Refusal("its plugin refused the inputs", false, words) : undefined;
    });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.allSettled([...this.#instances.values()].flat().map((each) => stop(each, "the run has ended")));
    await this.#engine?.then(
      (engine) => engine.close(),
      () => undefined,
    );
  }

  async #use<Result>(
    provider: ProviderConfig,
    configured: boolean,
    signal: AbortSignal,
    call: (plugin: PluginProcess) => Promise<Result>,
  ): Promise<Result> {
    if (signal.aborted) throw new CannotJudge(lateness(signal));
    if (configured && holds(decode(provider.inputs), UNKNOWN))
      throw new CannotJudge("its configuration is not known until the update");
    if (configured && holds(provider.inputs, MASKED))
      throw new CannotJudge("a secret in its configuration is encrypted");
    const spec = specOf(provider);
    const key = JSON.stringify(spec);
    const instance = this.#instance(key, spec, configured ? configurationOf(provider) : undefined);
    const giveUp = (): void => {
      this.#hung.set(key, lateness(signal));
      stop(instance, lateness(signal)).catch(() => undefined);
    };
    signal.addEventListener("abort", giveUp);
    try {
      if (!configured) return await call(await instance.ready);
      instance.configured ??= instance.ready.then(async (plugin) => {
        const reply = await plugin.call(calls.configure, messages.configure(provider));
        plugin.acceptsSecrets ??= reply.getAcceptsecrets();
        return plugin;
      });
      return await call(await instance.configured);
    } finally {
      signal.removeEventListener("abort", giveUp);
    }
  }

  /** With no `configuration`, any process of that plugin will do. */
  #instance(key: string, spec: PluginSpec, configuration: string | undefined): Instance {
    const known = this.#instances.get(key) ?? [];
    let instance =
      known.find((each) => configuration === undefined || each.configuration === configuration) ??
      known.find((each) => each.configuration === undefined);
    if (!instance) {
      const refusal = this.#isClosed ? "the run has ended" : this.#hung.get(key);
      if (refusal) throw new CannotJudge(refusal);
      instance = this.#start(spec);
      this.#instances.set(key, [...known, instance]);
    }
    instance.configuration ??= configuration;
    return instance;
  }

  #start(spec: PluginSpec): Instance {
    const program = locate(spec, this.site);
    const engine = (this.#engine ??= serveEngine());
    const options = { cwd: this.site.folder, env: environmentFor(spec, this.site.env) };
    const started = engine.then(({ address }) => new PluginProcess(program, address, options));
    const ready = started.then(async (plugin) => {
      const { address } = await engine;
      const greeting = messages.handshake(address, program);
      const reply = await plugin.call(calls.handshake, greeting).catch(ifUnimplemented(undefined));
      plugin.acceptsSecrets = reply?.getAcceptSecrets();
      if (spec.parameter) await plugin.call(calls.parameterize, messages.parameterize(spec.parameter));
      return plugin;
    });
    return { started, ready };
  }
}

/** The deadline's own words, so that the questions after it come to the same line. */
function lateness({ reason }: AbortSignal): string {
  return reason instanceof CannotJudge ? reason.message : "its plugin did not answer in time";
}

function configurationOf({ inputs }: ProviderConfig): string {
  return JSON.stringify(Object.entries(inputs).sort(([a], [b]) => (a < b ? -1 : 1)));
}

async function stop({ started }: Instance, why: string): Promise<void> {
  (await started).stop(why);
}

function ifUnimplemented<Result>(fallback: Result): (error: unknown) => Result {
  return (error) => {
    if (error instanceof Refusal && error.isUnimplemented) return fallback;
    throw error;
  };
}
