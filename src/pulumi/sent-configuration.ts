import { AnalyzerService } from "@pulumi/pulumi/proto/analyzer_grpc_pb";
import { EnforcementLevel, type ConfigureAnalyzerRequest } from "@pulumi/pulumi/proto/analyzer_pb";

export interface Sent {
  readonly level: "mandatory" | "advisory" | "disabled";
  readonly options: Record<string, unknown>;
}

/**
 * Shows `listener` each policy's configuration as the engine sends it. Call it before `new PolicyPack`.
 *
 * The SDK keeps a policy's level from it, and has no hook for this, so the request is read on its way in. Levels let one
 * cause print once, and advice stay silent unless it was made mandatory. The early options also let an enforced pack
 * start its export sooner: docs/performance.md. If `listener` is never called, Holdfast is slower and may say more.
 */
export function onConfiguration(listener: (sent: ReadonlyMap<string, Sent>) => void): void {
  const method = AnalyzerService.configure;
  const deserialise = method.requestDeserialize;
  method.requestDeserialize = (bytes: Buffer): ConfigureAnalyzerRequest => {
    const request = deserialise(bytes);
    const sent = new Map<string, Sent>();
    request.getPolicyconfigMap().forEach((policy, name) => {
      const code = policy.getEnforcementlevel();
      const level =
        code === EnforcementLevel.DISABLED ? "disabled" : code === EnforcementLevel.ADVISORY ? "advisory" : "mandatory";
      sent.set(name, { level, options: policy.getProperties()?.toJavaScript() ?? {} });
    });
    listener(sent);
    return request;
  };
}
