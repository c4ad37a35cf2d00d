import { createHash } from "node:crypto";
import type { LossKind, WaiverKey } from "../losses/waiver-keys";
import type { ConfigPlace } from "../model/stack-name";
import { MASKED } from "../model/values";

export const CONFIG_PREFIX = "holdfast:";
const DAYS_OFFERED = 14;
const LONGEST_SUBJECT = 40;

/** A key holds the name of the policy that reports its kind of loss. Users store keys, so these never change. */
const POLICY_OF: Readonly<Record<LossKind, string>> = {
  replacement: "no-guarded-replacement",
  "provider-replacement": "no-provider-replacement",
  removal: "no-guarded-removal",
  drop: "no-guarded-removal",
  "pending-deletion": "no-pending-deletion",
  "shared-object": "one-resource-per-object",
  "wrong-cluster": "no-wrong-cluster",
};

/** These say that the verdict itself is unsound. So `holdfast waive` leaves each to the command in its own finding. */
export const WAIVED_ONLY_BY_HAND: readonly string[] = ["deployed-state-readable", "no-wrong-cluster"];

/** A change, as waivers know it. */
export interface Waivable extends WaiverKey {
  readonly policy: string;
}

/** `reporter` is the policy that a key of no kind belongs to. */
export function waivable(key: WaiverKey, reporter: string): Waivable {
  return { ...key, policy: key.is ? POLICY_OF[key.is] : reporter };
}

/** The key of a loss that is only possible. It is never that of the certain one, so consent to a doubt stays just that. */
export function inDoubt(key: Waivable): Waivable {
  return key.facts.includes("may") ? key : { ...key, facts: [...key.facts, "may"] };
}

/** Verbs that stored keys may still have, by the one that is printed now. */
const FORMER_VERBS: ReadonlyMap<string, string> = new Map([["delete", "rename"]]);
const HASH_DIGITS = 6;

/** Letters, digits and hyphens only, so that no shell reads anything into it, whatever the resource is called. */
export function waiverKey({ policy, verb, subject, facts }: Waivable): string {
  const slug = subject
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .slice(0, LONGEST_SUBJECT)
    .replace(/^-|-$/g, "");
  const hash = createHash("sha256")
    .update(JSON.stringify([policy, ...facts]))
    .digest("hex")
    .slice(0, HASH_DIGITS);
  return ["allow", verb, slug, hash].filter(Boolean).join("-");
}

export function hashIn(key: string): string {
  return key.slice(-HASH_DIGITS);
}

/** Whether a stored key is this one: as it is, with a secret subject left out, or with a part that the engine masked. */
export function spells(stored: string, key: Waivable): boolean {
  const pattern = new RegExp(
    `^${stored
      .split(MASKED)
      .map((part) => part.replace(/\W/g, "\\$&"))
      .join(".+")}$`,
  );
  const verbs = [key.verb, FORMER_VERBS.get(key.verb) ?? key.verb];
  return verbs.some((verb) => [key.subject, ""].some((subject) => pattern.test(waiverKey({ ...key, verb, subject }))));
}

export function dayOf(moment: Date): string {
  return moment.toISOString().slice(0, 10);
}

/** The date and reason that a finding offers, by default for its reader to fill in. */
export function offeredValue(now: Date, reason = "<why>"): string {
  return `${dayOf(new Date(now.getTime() + DAYS_OFFERED * 86_400_000))} ${reason}`;
}

/** Runs alike in sh, PowerShell and cmd. So what one of them would act on between double quotes is left out of the value. */
export function waiverCommand(key: string, value: string, place?: ConfigPlace): string {
  const text = value
    .replace(/["$`\\%!\u201c-\u201e\p{C}]+/gu, " ")
    .replace(/\s+/g, " ")
    .trim();
  // The CLI refuses a value that looks random under a key with one of these words, unless it is told that it is no secret.
  const plaintext = /pass|pwd|secret|token/.test(key) ? " --plaintext" : "";
  return `pulumi config set ${CONFIG_PREFIX}${key} "${text}"${plaintext}${flagsFor(place)}`;
}

export function dropCommand(key: string, place?: ConfigPlace): string {
  return `pulumi config rm ${CONFIG_PREFIX}${key}${flagsFor(place)}`;
}

/** Left out, a name that is not safe to print would send the command to the selected stack. */
function flagsFor({ stack, file }: ConfigPlace = {}): string {
  const flag = (name: string, value: string | undefined): string =>
    value
      ? ` --${name} ${/^\w[\w./-]*$/.test(value) ? value : /^[\w./-]+$/.test(value) ? `"${value}"` : `"<${name}>"`}`
      : "";
  return flag("stack", stack) + flag("config-file", file);
}
