import { quoted } from "../model/escape";
import { MASKED } from "../model/values";
import { RECORD_START, recordIn, splitRecord, type Consent } from "./consent";
import { isDate } from "./json-schema";
import { CONFIG_PREFIX } from "./waiver-key";

const WAIVER_VERSION = 1;
export const ALLOW_VARIABLE = "HOLDFAST_ALLOW";

/** A waiver from the stack's configuration or the environment. */
export type LocalWaiver = { readonly key: string; readonly source: string } & (
  | { readonly error: string }
  | {
      readonly error?: undefined;
      readonly expires: string;
      readonly reason: string;
      readonly value: string;
      readonly consent: Consent | undefined;
    }
);

/** The engine masks any part of a printed key that equals a secret of the configuration. */
const KEY = /^allow-([a-z0-9-]|\[secret\])+$/;
const ENTRY_BREAK = /[\r\n]+|[;,](?= *(?:holdfast:)?allow-)|;\s*$/;

export function readLocalWaivers(
  stackConfig: Readonly<Record<string, unknown>>,
  env: NodeJS.ProcessEnv,
): LocalWaiver[] {
  const fromStack = Object.entries(stackConfig)
    .filter(([key]) => key.startsWith(CONFIG_PREFIX))
    .map(([key, value]) => parseWaiver(key.slice(CONFIG_PREFIX.length), value, "the stack's configuration"));
  const entries = (env[ALLOW_VARIABLE] ?? "")
    .split(ENTRY_BREAK)
    .map((entry) => entry.trim())
    .filter(Boolean);
  const fromEnvironment = entries.map((entry) => {
    const [, key = "", value = ""] = /^(?:holdfast:)?([^\s=]*)[\s=]*(.*)$/s.exec(entry) ?? [];
    return parseWaiver(key, value.replace(/^(["'])(.*)\1$/s, "$2"), ALLOW_VARIABLE);
  });
  return [...fromEnvironment, ...fromStack];
}

/** The value is `[v1] <last day> <reason> [<what it deletes>]`. */
function parseWaiver(key: string, value: unknown, source: string): LocalWaiver {
  const malformed = (error: string): LocalWaiver => ({ key, source, error });
  if (!KEY.test(key)) return malformed('it is not a key that Holdfast prints, which all begin with "allow-"');
  if (typeof value !== "string") return malformed("its value is not text");
  if (value === MASKED) return malformed("it was set with --secret, so a saved preview withholds it");
  const [, version = `${WAIVER_VERSION}`, expires = "", rest = ""] =
    /^(?:v(\d+)\s+)?(\S*)(.*)$/s.exec(value.trim()) ?? [];
  const { reason, consent } = splitRecord(rest);
  if (Number(version) !== WAIVER_VERSION)
    return malformed(`it has format version ${quoted(version)}, and this Holdfast reads version ${WAIVER_VERSION}`);
  if (!isDate(expires)) return malformed("its value does not begin with an end date such as 2027-01-31");
  if (RECORD_START.test(reason)) return malformed("the part in square brackets is not as its finding printed it");
  if (reason === "<why>") return malformed("its reason is still the placeholder");
  if (!/[\p{L}\p{N}]/u.test(reason)) return malformed("it gives no reason after the date");
  return { key, source, expires, reason, consent, value };
}

/** A waiver's value with its reason masked. One that is malformed is masked whole. */
export function withoutReason(value: string): string {
  const waiver = parseWaiver("allow-any", value, "");
  return waiver.error === undefined ? `${waiver.expires} ${MASKED} ${recordIn(value)}`.trim() : MASKED;
}
