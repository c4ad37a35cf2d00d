import type { ProviderConfig } from "./plugin-values";
import type { Properties } from "./values";

/** What the engine would ask a provider about one change. Values are as plugin-values.ts gives them. */
export interface DiffQuestion {
  readonly provider: ProviderConfig;
  readonly urn: string;
  readonly id: string;
  readonly oldInputs: Properties;
  readonly oldOutputs: Properties;
  readonly newInputs: Properties;
  readonly ignoreChanges: readonly string[];
}

/** Its paths are the plugin's own words, and are not to be printed. */
export interface ProviderDiff {
  /** Nothing, where the provider leaves it to the engine to compare the inputs. */
  readonly changes: boolean | undefined;
  readonly changed: readonly string[];
  readonly replaces: readonly string[];
  readonly deleteFirst: boolean;
}
