import { AnalyzerService } from "@pulumi/pulumi/proto/analyzer_grpc_pb";
import { EnforcementLevel, type ConfigureAnalyzerRequest } from "@pulumi/pulumi/proto/analyzer_pb";

/**
 * Shows `listener` one policy's options when the engine sends them, which is before it builds and starts the program.
 * The SDK has no hook for that, so this reads the request on its way in, and must come before `new PolicyPack`.
 * Only speed may depend on it: under an SDK that reads requests another way, `listener` is never called.
 */
export function tapConfiguration(policy: string, listener: (options: Record<string, unknown>) => void): void {
  const method = AnalyzerService.configure;
  const deserialise = method.requestDeserialize;
  method.requestDeserialize = (bytes: Buffer): ConfigureAnalyzerRequest => {
    const request = deserialise(bytes);
    const configuration = request.getPolicyconfigMap().get(policy);
    const isEnabled = configuration !== undefined && configuration.getEnforcementlevel() !== EnforcementLevel.DISABLED;
    listener((isEnabled && configuration.getProperties()?.toJavaScript()) || {});
    return request;
  };
}
