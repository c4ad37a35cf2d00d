// The file that `--policy-pack-config` names.
import { CannotJudge } from "../model/errors";
import { quoted } from "../model/escape";
import { LIMITS } from "../model/limits";
import { isRecord } from "../model/values";
import { suggest } from "../model/words";
import { decodeText, readSmallFile } from "../os/files";

export const SETTINGS_FILE = "holdfast.json";

/** One of Pulumi's policy exceptions, for one policy and one resource. */
export interface Exception {
  readonly id: string;
  readonly reason: string;
  readonly policy: string;
  readonly urn: string;
}

/** The file's version 2 form. */
export interface VersionedConfiguration {
  readonly version: 2;
  readonly policies?: Readonly<Record<string, unknown>>;
  readonly exceptions?: Readonly<
    Record<string, { reason: string; match: readonly { policies: readonly string[]; targets: readonly string[] }[] }>
  >;
}

export interface ConfigFile {
  /** For `all` or a policy's name, a level or its options. */
  readonly policies: Readonly<Record<string, unknown>>;
  /** Whether it brings in more from ESC. */
  readonly hasEnvironments: boolean;
  readonly exceptions: readonly Exception[];
}

export function parseConfigFile(bytes: Buffer): unknown {
  const text = decodeText(bytes);
  if (!/\S/.test(text)) throw new CannotJudge("it is empty");
  try {
    return JSON.parse(text);
  } catch (error) {
    // The parser's own message can quote the file.
    const position = /at position (\d+)(?: \(line.*)?$/.exec((error as Error).message)?.[1];
    const place = position ? ` (line ${text.slice(0, Number(position)).split("\n").length})` : "";
    throw new CannotJudge(
      `it is not valid JSON${place}`,
      "Like --policy-pack-config, it takes no YAML, comments or trailing commas.",
    );
  }
}

/** `forEngine` refuses what Holdfast could read and the engine cannot. */
export function readConfigFile(file: string, { forEngine = false } = {}): unknown {
  try {
    const read = readSmallFile(file, LIMITS.smallFileBytes) ?? { why: "there is no such file" };
    if ("why" in read) throw new CannotJudge(read.why);
    if (forEngine && read.bytes.toString() !== decodeText(read.bytes))
      throw new CannotJudge("Pulumi cannot read its encoding", "Save it as UTF-8, without a byte order mark.");
    return parseConfigFile(read.bytes);
  } catch (error) {
    if (!(error instanceof CannotJudge)) throw error;
    throw new CannotJudge(`cannot use ${quoted(file)}: ${error.message}`, error.remedy);
  }
}

/** Reads either form. Version 2 nests the policies, and has exceptions beside them. */
export function openConfiguration(document: unknown): ConfigFile {
  if (!isRecord(document)) throw new CannotJudge("the configuration is not a JSON object");
  const { environments, ...rest } = document;
  const hasEnvironments = [environments ?? []].flat().length > 0;
  if (typeof document.version !== "number") return { policies: rest, hasEnvironments, exceptions: [] };
  if (document.version !== 2)
    throw new CannotJudge(`the configuration has version ${document.version}`, "Holdfast reads version 2, or none.");
  const policies = document.policies ?? {};
  const exceptions = document.exceptions ?? {};
  if (!isRecord(policies) || !isRecord(exceptions))
    throw new CannotJudge('"policies" and "exceptions" in the configuration must be objects');
  refuseStrayKey(document, ["version", "policies", "exceptions", "environments"], "the configuration");
  for (const [id, exception] of Object.entries(exceptions)) {
    const place = `the exception ${quoted(id)}`;
    refuseStrayKey(exception, ["reason", "match"], place);
    if (!isRecord(exception)) continue;
    for (const match of [exception.match].flat()) refuseStrayKey(match, ["policies", "targets"], `a match of ${place}`);
  }
  return {
    policies,
    hasEnvironments,
    exceptions: Object.entries(exceptions).flatMap(([id, each]) => spelledOut(id, each)),
  };
}

/** Whoever wrote the key believes that it is in force. */
function refuseStrayKey(value: unknown, known: readonly string[], place: string): void {
  const stray = isRecord(value) ? Object.keys(value).find((key) => !known.includes(key)) : undefined;
  if (stray === undefined) return;
  const message = `${place} has a key that nothing reads: ${quoted(stray)}`;
  if (/^expir/i.test(stray))
    throw new CannotJudge(message, 'An exception never expires. For leave that does, use "waivers" in pack-settings.');
  const isPolicy = known.includes("version") && (stray === "all" || stray.includes("-"));
  throw new CannotJudge(message, isPolicy ? 'In version 2, policies go under "policies".' : suggest(stray, known));
}

export function spelledOut(id: string, exception: unknown): Exception[] {
  const malformed = new CannotJudge(
    `the exception ${quoted(id)} is malformed`,
    'It needs a "reason", and a "match" list whose entries each list "policies" and "targets".',
  );
  const texts = (value: unknown): string[] => {
    if (Array.isArray(value) && value.length && value.every((each) => typeof each === "string")) return value;
    throw malformed;
  };
  const { reason, match } = isRecord(exception) ? exception : {};
  if (typeof reason !== "string" || !reason.trim() || !Array.isArray(match) || !match.length || !match.every(isRecord))
    throw malformed;
  return match.flatMap(({ policies, targets }) =>
    texts(policies).flatMap((policy) => texts(targets).map((urn) => ({ id, reason, policy, urn }))),
  );
}
