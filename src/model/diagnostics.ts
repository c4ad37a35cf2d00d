import { isRecord, type Properties } from "./values";

/** The errors in the output of `pulumi preview --json`. Their messages can quote a secret. */
export function errorDiagnostics(preview: Properties | undefined): Properties[] {
  return [preview?.diagnostics]
    .flat()
    .filter(isRecord)
    .filter(({ severity }) => severity === "error");
}
