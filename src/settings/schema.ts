import type { Guard } from "../inventory/inventory";
import type { Schema } from "./json-schema";

const SETTINGS_VERSION = 1;

/** Leave granted in the policy settings: by `stack` and `urn`, or by `package`, `from` and `to`. */
export interface CentralWaiver {
  readonly stack?: string;
  readonly urn?: string;
  readonly policy?: string;
  readonly package?: string;
  readonly from?: string;
  readonly to?: string;
  readonly reason: string;
  readonly expires: string;
}

/** The pack-wide settings, which are the configuration of `pack-settings`. */
export interface Settings extends Guard {
  readonly version: number;
  readonly ignoreStacks: readonly string[];
  readonly may: "block" | "warn";
  readonly downgrades: Readonly<Record<string, string>>;
  readonly waivers: readonly CentralWaiver[];
  readonly allowLocalOverrides: boolean;
  readonly projectDirectory?: string;
  readonly exportTimeoutSeconds: number;
  readonly evidence: Partial<Evidence>;
}

/** Whom Holdfast may ask, and how long each answer may take. */
export interface Evidence {
  readonly provider: boolean;
  readonly chart: boolean;
  readonly cluster: boolean;
  readonly git: boolean;
  readonly timeoutSeconds: number;
}

const DEFAULT_EVIDENCE: Evidence = { provider: true, chart: true, cluster: true, git: true, timeoutSeconds: 30 };

/** A file may set some of these alone. */
export function evidenceOf(settings: Settings): Evidence {
  return { ...DEFAULT_EVIDENCE, ...settings.evidence };
}

export const DEFAULT_SETTINGS: Settings = {
  version: SETTINGS_VERSION,
  guardTypes: [],
  unguardTypes: [],
  ignoreNamespaces: [],
  ignoreStacks: [],
  disposableStacks: [],
  may: "block",
  downgrades: {},
  waivers: [],
  allowLocalOverrides: true,
  exportTimeoutSeconds: 60,
  evidence: DEFAULT_EVIDENCE,
};

export const text = (description: string, format?: Schema["format"]) =>
  ({ type: "string", description, ...(format && { format }) }) as const;
export const patterns = (description: string) => ({ type: "array", description, items: { type: "string" } }) as const;

export const SETTINGS_SCHEMA: Readonly<Record<keyof Settings, Schema>> = {
  version: { type: "integer", enum: [SETTINGS_VERSION], description: "The version of the settings format." },
  guardTypes: patterns("More types to guard: Pulumi type tokens or Kubernetes kinds. * matches anything."),
  unguardTypes: patterns("Types not to guard, written the same way."),
  ignoreNamespaces: patterns("Namespaces to leave alone, with all in them."),
  ignoreStacks: patterns("Stacks to leave alone: stack, project/stack or organisation/project/stack."),
  disposableStacks: patterns(
    "Stacks whose own objects may go, written the same way. What belongs to others stays guarded.",
  ),
  may: {
    type: "string",
    enum: ["block", "warn"],
    description: "What to do about a loss that depends on a value which a preview does not know.",
  },
  downgrades: {
    type: "object",
    description:
      'How far each package, or *, may be downgraded with no waiver: "none", "patch", or a semver range that holds both versions.',
    additionalProperties: { type: "string", format: "downgrade" },
  },
  waivers: {
    type: "array",
    description: "Waivers granted centrally: by stack and urn, or by package, from and to.",
    items: {
      type: "object",
      additionalProperties: false,
      required: ["reason", "expires"],
      properties: {
        stack: text("A stack pattern, as in ignoreStacks."),
        urn: text("A pattern for the URN of the finding's cause."),
        policy: text("Only findings of this policy."),
        package: text("A provider package, such as kubernetes."),
        from: text("The deployed version.", "semver"),
        to: text("The new version.", "semver"),
        reason: text("Why."),
        expires: text("The last day on which it counts, in UTC.", "date"),
      },
    },
  },
  allowLocalOverrides: {
    type: "boolean",
    description: "False turns off stack waivers, HOLDFAST_ALLOW and HOLDFAST_PROJECT_DIR.",
  },
  projectDirectory: text("The folder with Pulumi.yaml, for where Holdfast cannot find it."),
  exportTimeoutSeconds: {
    type: "integer",
    minimum: 1,
    maximum: 3600,
    description: "How long reading the deployed state may take, retries included.",
  },
  evidence: {
    type: "object",
    description: "Whom Holdfast may ask, and how long each answer may take.",
    additionalProperties: false,
    properties: {
      provider: { type: "boolean" },
      chart: { type: "boolean" },
      cluster: { type: "boolean" },
      git: { type: "boolean" },
      timeoutSeconds: { type: "integer", minimum: 1, maximum: 3600 },
    },
  },
};
