import type { Path } from "./paths";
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
  /** Where the state has secrets. A policy is not told which new inputs are secret, so they are taken to be as the old. */
  readonly secrets?: { readonly inputs: readonly Path[]; readonly outputs: readonly Path[] };
}

/** Its paths are the plugin's own words, and are not to be printed. */
export interface ProviderDiff {
  /** Nothing, where the provider leaves it to the engine to compare the inputs. */
  readonly changes: boolean | undefined;
  readonly changed: readonly string[];
  readonly replaces: readonly string[];
  readonly deleteFirst: boolean;
}
