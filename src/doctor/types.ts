import type { Files, Place } from "./files";
import type { Spec } from "./versions";

export type { Place };

export interface Sdk {
  /** The provider's name, or `pulumi` for the core SDK. */
  readonly provider: string;
  /** The name that the package manager knows. */
  readonly sdk: string;
}

/** A version as one file or folder has it. */
export interface Sighting extends Place, Sdk, Spec {
  /** A generated SDK that extends the provider, and has the provider's version built in. */
  readonly isExtension?: boolean;
}

/** An SDK that is there a second time, beside the one that the program itself loads. */
export interface Copy extends Sighting {
  /** The packages that depend on this copy, each with the way to it from the program. */
  readonly broughtBy?: readonly string[];
  readonly fix: Fix;
}

export interface Fix {
  /** What to do by hand, before the commands. */
  readonly advice?: string | undefined;
  readonly commands?: readonly (readonly string[])[];
  readonly cwd?: string;
}

export interface Project {
  /** The folder of Pulumi.yaml. */
  readonly root: string;
  /** The folder of `main`. */
  readonly programDirectory: string;
  /** Pulumi.yaml, which an Automation API program may lack. */
  readonly file: string | undefined;
  readonly document: unknown;
  readonly runtime: string | undefined;
  /** One of the runtime's options. */
  option(name: string): string | undefined;
}

export interface Context {
  readonly project: Project;
  readonly files: Files;
  readonly env: NodeJS.ProcessEnv;
}

/** What a language's files say. */
export interface Survey {
  readonly manager: string;
  readonly declared: readonly Sighting[];
  readonly locked: readonly Sighting[];
  readonly installed: readonly Sighting[];
  readonly copies?: readonly Copy[];
  readonly notes?: readonly (string | false | undefined)[];
  /** How to install what the files ask for. Absent where every preview does so itself. */
  readonly install?: Fix | undefined;
  /** What a preview uses, where that is not simply what is installed, else locked, else declared. */
  readonly next?: readonly Sighting[];
  /** Whether `pulumi about` only reads here. For other projects it builds the program or installs its packages. */
  readonly aboutOnlyReads?: boolean;
  /** How to declare and install exactly `version`. */
  pin(sdk: Sdk, version: string): Fix;
}
