// Where Helm keeps its records, and how it packs them.
import { gunzipSync } from "node:zlib";
import { textAt } from "../../kubernetes/live-objects";
import { LIMITS } from "../../model/limits";
import type { Properties } from "../../model/values";
import { parse } from "./connection";

/** Where each of Helm's storage drivers keeps a record. */
export const STORES: Readonly<Record<string, string>> = {
  secret: "/Secret",
  secrets: "/Secret",
  configmap: "/ConfigMap",
  configmaps: "/ConfigMap",
};

/** The release in a record. Nothing, if it cannot be unpacked. */
export function openRecord(record: Properties, groupKind: string): Properties | undefined {
  const stored = textAt(record, "data", "release");
  const encoded = groupKind === "/Secret" ? Buffer.from(stored, "base64").toString() : stored;
  try {
    return parse(gunzipSync(Buffer.from(encoded, "base64"), { maxOutputLength: LIMITS.clusterReplyBytes }).toString());
  } catch {
    return undefined;
  }
}
