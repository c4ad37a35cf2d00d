// What the policy SDK keeps from a policy, read from the engine's requests on their way in. It has no hook for this.
// Each function must be called before `new PolicyPack`. docs/performance.md has what the first is worth.
import { AnalyzerService } from "@pulumi/pulumi/proto/analyzer_grpc_pb";
import { EnforcementLevel } from "@pulumi/pulumi/proto/analyzer_pb";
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
