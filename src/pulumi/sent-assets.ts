import { AnalyzerService } from "@pulumi/pulumi/proto/analyzer_grpc_pb";
import type { AnalyzeRequest } from "@pulumi/pulumi/proto/analyzer_pb";
import type { Properties } from "../model/values";

const SIGNATURES = ["c44067f5952c0a294b673a41bacd8c17", "0def7320c3a5731c473e5ecbe6d01bc7"];

/**
 * Keeps, by URN, the inputs that hold an asset or an archive, as the engine sends them. Call it before `new PolicyPack`.
 * The SDK drops their hashes, by which a provider compares. Without these, an asset counts as an unknown value.
 */
export function keepInputsWithAssets(): ReadonlyMap<string, Properties> {
  const kept = new Map<string, Properties>();
  const method = AnalyzerService.analyze;
  const deserialise = method.requestDeserialize;
  method.requestDeserialize = (bytes: Buffer): AnalyzeRequest => {
    const request = deserialise(bytes);
    if (SIGNATURES.some((signature) => bytes.includes(signature)))
      kept.set(request.getUrn(), request.getProperties()?.toJavaScript() ?? {});
    return request;
  };
  return kept;
}
