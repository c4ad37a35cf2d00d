// A stack's configuration, read from its files. The CLI would need the passphrase for that, and would open ESC environments.
import * as fs from "node:fs";
import * as path from "node:path";
import { fitsLimits } from "../kubernetes/kubeconfig";
import { isRecord, knownText, valueAt, type Properties, type Value } from "../model/values";
import { readProject } from "./project";

/** The engine hands a pack all configuration in one environment variable, and Linux starts no process with one of 128 KiB. */
export const MOST_CONFIG_BYTES = 128 * 1024 - "PULUMI_CONFIG=\0".length;
/** What encryption with a passphrase adds to a value's text, before base64. */
const CIPHER_BYTES = 31;

export interface StackConfig {
  /** As a pack gets it, less the secrets. */
  readonly values: Record<string, string>;
  readonly secretKeys: readonly string[];
  /** About how large it is, secrets included, as the engine hands it to a pack. */
  readonly bytes: number;
  /** Whether ESC environments add to it. */
  readonly hasEnvironments: boolean;
}

const cipherText = (value: unknown): string | undefined =>
  isRecord(value) && Object.keys(value).length === 1 ? knownText(value.secure) : undefined;

export function stackFileOf(projectFile: string, stack: string): string {
  const project = readProject(projectFile, /stackConfigDir/);
  const folder = path.resolve(path.dirname(projectFile), knownText(project?.stackConfigDir) ?? ".");
  return path.join(folder, `Pulumi.${stack}${path.extname(projectFile)}`);
}

/** Nothing, if the stack has a file that cannot be read, or that is too large once its aliases are expanded. */
export function readStackConfig(projectFile: string, stack: string): StackConfig | undefined {
  const project = readProject(projectFile) ?? {};
  const file = stackFileOf(projectFile, stack);
  const own = fs.existsSync(file) ? readProject(file) : {};
  if (!own || !fitsLimits([own, project.config])) return undefined;

  const entriesOf = ({ config }: Properties): [string, Value | undefined][] =>
    Object.entries(isRecord(config) ? config : {}).map(([key, value]) => [
      key.includes(":") ? key : `${knownText(project.name)}:${key}`,
      value,
    ]);
  const defaults = entriesOf(project).map(([key, value]): [string, Value | undefined] => [
    key,
    isRecord(value) ? (value.value ?? value.default) : value,
  ]);
  const entries = [...new Map([...defaults, ...entriesOf(own)])].filter(([, value]) => value !== undefined);
  const texts = entries.map(([key, value]): [string, string] => [key, asText(value)]);
  // Go spells each of these as an escape of six characters.
  const json = JSON.stringify(Object.fromEntries(texts)).replace(/[<>&]/g, "\\u0000");
  const secretKeys = entries.flatMap(([key, value]) => (cipherText(value) ? key : []));
  return {
    values: Object.fromEntries(texts.filter(([key]) => !secretKeys.includes(key))),
    secretKeys,
    bytes: Buffer.byteLength(json),
    hasEnvironments: valueAt(own, "environment") !== undefined,
  };
}

/** A secret is stood in for by as many characters as it has. */
function asText(value: Value | undefined): string {
  const opened = (each: unknown): unknown => {
    const cipher = cipherText(each);
    return cipher ? "*".repeat(Math.max(Math.floor(cipher.length * 0.75) - CIPHER_BYTES, 0)) : each;
  };
  const whole = opened(value);
  return typeof whole === "string" ? whole : JSON.stringify(whole, (_, each) => opened(each));
}
