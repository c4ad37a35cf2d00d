import type { VersionedConfiguration } from "../settings/config-file";
import type { Configuration } from "../settings/configuration";
import type { Settings } from "../settings/schema";
import type { Answers } from "./answers";
import type { ResourceLiteral } from "./literals";

/** The parsed output of `pulumi stack export`. */
export interface StateExport {
  readonly version: number;
  readonly deployment: unknown;
}

export interface Scenario {
  readonly deployed: readonly ResourceLiteral[] | StateExport;
  /** In the order of registration. An export stands for a program that declares just what it holds. */
  readonly proposed: readonly ResourceLiteral[] | StateExport;
  /** The contents of a `--policy-pack-config` file. */
  readonly config?: Configuration | VersionedConfiguration;
  /** Short for the options of `pack-settings` in `config`. */
  readonly settings?: Partial<Settings>;
  /** The stack's configuration, which holds its waivers: `{ "holdfast:allow-…": "2027-01-31 why" }`. */
  readonly stackConfig?: Readonly<Record<string, string>>;
  /** The environment. The real one is never read. */
  readonly env?: Readonly<Record<string, string>>;
  /** The text of kubeconfig files, by path. The real ones are never read. */
  readonly files?: Readonly<Record<string, string>>;
  /** What the pack would learn by asking. Nobody is really asked. */
  readonly answers?: Answers;
  /** `stack`, `project/stack` or `organisation/project/stack`. By default the export's, or `organization/project/test`. */
  readonly stack?: string;
  /** False for an update. */
  readonly preview?: boolean;
  readonly now?: Date;
}
