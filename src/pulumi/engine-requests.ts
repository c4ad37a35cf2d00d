// What the policy SDK keeps from a policy, read from the engine's requests on their way in. It has no hook for this.
// Each function must be called before `new PolicyPack`.
import type * as grpc from "@grpc/grpc-js";
import { createRequire } from "node:module";
import { AnalyzerService } from "@pulumi/pulumi/proto/analyzer_grpc_pb";
import { EnforcementLevel } from "@pulumi/pulumi/proto/analyzer_pb";
import { describeError } from "../model/errors";
import { SECRET_SIGNATURE, type Properties } from "../model/values";

export interface Sent {
  readonly level: "mandatory" | "advisory" | "disabled";
  readonly options: Record<string, unknown>;
}

const ASSET_SIGNATURES = ["c44067f5952c0a294b673a41bacd8c17", "0def7320c3a5731c473e5ecbe6d01bc7"];

function onRequest<Request>(
  method: { requestDeserialize: (bytes: Buffer) => Request },
  listener: (request: Request, bytes: Buffer) => void,
): void {
  const deserialise = method.requestDeserialize;
  method.requestDeserialize = (bytes) => {
    const request = deserialise(bytes);
    listener(request, bytes);
    return request;
  };
}

/**
 * Shows `listener` each policy's level and options. Levels let one cause print once, and advice stay silent unless it was
 * made mandatory. The early options let an enforced pack start its export sooner. Without them Holdfast is slower and may say more.
 */
export function onConfiguration(listener: (sent: ReadonlyMap<string, Sent>) => void): void {
  onRequest(AnalyzerService.configure, (request) => {
    const sent = new Map<string, Sent>();
    request.getPolicyconfigMap().forEach((policy, name) => {
      const code = policy.getEnforcementlevel();
      const level =
        code === EnforcementLevel.DISABLED ? "disabled" : code === EnforcementLevel.ADVISORY ? "advisory" : "mandatory";
      sent.set(name, { level, options: policy.getProperties()?.toJavaScript() ?? {} });
    });
    listener(sent);
  });
}

/**
 * Keeps the engine waiting once it has sent the configuration, which is the last that a pack hears before a refresh.
 * If `refusal` gives a text, the engine prints that and ends.
 */
export function beforeEngineStarts(refusal: () => Promise<string | undefined>): void {
  const { Server, status } = createRequire(require.resolve("@pulumi/policy"))("@grpc/grpc-js") as typeof grpc;
  // eslint-disable-next-line @typescript-eslint/unbound-method
  const { addService } = Server.prototype;
  Server.prototype.addService = function (service, handlers) {
    if (service.configure?.path !== AnalyzerService.configure.path) return addService.call(this, service, handlers);
    const accept = handlers.configure as grpc.handleUnaryCall<unknown, unknown>;
    const configure: typeof accept = (call, reply) => {
      const refuse = (details: string): void => reply({ code: status.FAILED_PRECONDITION, details });
      refusal().then(
        (text) => (text === undefined ? accept(call, reply) : refuse(text)),
        (error: unknown) => refuse(describeError(error)),
      );
    };
    addService.call(this, service, { ...handlers, configure });
  };
}

/**
 * By URN, the inputs of each resource that has a secret, with the marks that the SDK drops. Unless `whole` is set, only
 * those that can name an object.
 */
export function keepInputsWithSecrets(whole: boolean): ReadonlyMap<string, Properties> {
  const kept = new Map<string, Properties>();
  onRequest(AnalyzerService.analyze, (request, bytes) => {
    const properties = bytes.includes(SECRET_SIGNATURE) ? request.getProperties() : undefined;
    if (!properties) return;
    const names = ["metadata", "name", "namespace", "values", "valueYamlFiles"].map((key) => [
      key,
      properties.getFieldsMap().get(key)?.toJavaScript(),
    ]);
    kept.set(request.getUrn(), whole ? properties.toJavaScript() : (Object.fromEntries(names) as Properties));
  });
  return kept;
}

/** By URN, the inputs that hold an asset or an archive. The SDK drops the hashes by which a provider compares those. */
export function keepInputsWithAssets(): ReadonlyMap<string, Properties> {
  const kept = new Map<string, Properties>();
  onRequest(AnalyzerService.analyze, (request, bytes) => {
    if (ASSET_SIGNATURES.some((signature) => bytes.includes(signature)))
      kept.set(request.getUrn(), request.getProperties()?.toJavaScript() ?? {});
  });
  return kept;
}
