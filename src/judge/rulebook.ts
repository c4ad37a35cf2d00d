import { once } from "../model/collections";
import type { Exception } from "../settings/config-file";
import type { Configured } from "../settings/configuration";
import { errorsIn } from "../settings/json-schema";
import { DEFAULT_SETTINGS, type Settings } from "../settings/schema";
import type { Rule } from "./rule";

export const SETTINGS_POLICY = "pack-settings";

/** An enabled policy. An option with an error is left out, and that policy reports it. */
export interface Entry extends Configured {
  readonly rule: Rule;
  readonly errors: readonly string[];
  /** The names of the options that have one. */
  readonly malformed: readonly string[];
}

/** The policies that are enabled, in the order in which they run. */
export class Rulebook {
  readonly entries = new Map<string, Entry>();
  /** Those of Pulumi's policy exceptions that no engine will apply. */
  exceptions: readonly Exception[] = [];

  constructor(private readonly policyNames: readonly string[]) {}

  /** `otherErrors` are those of the configuration around its options. */
  enable(rule: Rule, configured: Configured, otherErrors: readonly string[] = []): Entry {
    const options: Record<string, unknown> = {};
    const errors = [...otherErrors];
    const malformed: string[] = [];
    for (const [key, value] of Object.entries(configured.options)) {
      const shape = errorsIn({ [key]: value }, { type: "object", properties: { ...rule.options } }, rule.name);
      const found = shape.length ? shape : (rule.errorsIn?.({ [key]: value }, this.policyNames) ?? []);
      for (const error of found) errors.push(error);
      if (found.length) malformed.push(key);
      else if (value !== undefined) options[key] = value;
    }
    const entry = { ...configured, rule, options, errors, malformed };
    this.entries.set(rule.name, entry);
    return entry;
  }

  readonly settings = once((): Settings => {
    const { options, malformed = [] } = this.entries.get(SETTINGS_POLICY) ?? {};
    // A switch that was meant to be off must not be on because it is malformed.
    return {
      ...DEFAULT_SETTINGS,
      ...options,
      ...(malformed.includes("allowLocalOverrides") && { allowLocalOverrides: false }),
      ...(malformed.includes("evidence") && {
        evidence: { provider: false, chart: false, cluster: false, git: false },
      }),
    };
  });
}
