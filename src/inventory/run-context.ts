import { Clusters, type Host } from "../kubernetes/clusters";
import { DeployedStack } from "../model/deployed-stack";
import type { CannotJudge } from "../model/errors";
import type { ProgramKind } from "../model/language";
import type { Deployed } from "../model/resources";
import { matchesAnyStack, type ConfigPlace, type StackName } from "../model/stack-name";
import { Containers } from "./containers";
import { Inventory, type Guard } from "./inventory";

/** What is known about a run before its first resource. */
export interface Start {
  readonly stack: StackName | undefined;
  readonly preview: boolean;
  readonly now: Date;
  readonly stackConfig: Readonly<Record<string, unknown>>;
  readonly env: NodeJS.ProcessEnv;
  readonly host: Host;
  /** The last state, or why it cannot be read. Nothing, where there is none to compare with. */
  readonly deployed: readonly Deployed[] | CannotJudge | undefined;
  /** How the command goes from its preview to its update. Nothing, where it runs only one of them. */
  readonly confirms?: "at once" | "at a prompt" | undefined;
  /** Whether the command line asks to replace this URN. */
  readonly forces?: ((urn: string) => boolean) | undefined;
  /** Whether the engine refreshes first, and so may compare with another state than the one read. */
  readonly refreshes?: boolean | undefined;
  /** Set where the state's secrets could not be decrypted. It tells an update what its own preview showed of them. */
  readonly sealed?: { recall(urn: string, values: string): "kept" | "replaced" | undefined } | undefined;
  /** Whether this is an audit, which reports what is merely still so, and advises on changes that nobody has made. */
  readonly thorough?: boolean | undefined;
  /** Whether this is a `pulumi destroy`, and whether its flags leave some resources out. */
  readonly destroys?: "all" | "some" | undefined;
  readonly program?: ProgramKind | undefined;
  /** Where a printed command is to put a waiver. */
  readonly configPlace?: ConfigPlace | undefined;
}

/** What is deployed, indexed for every stage to read. Nothing in it changes during a run. */
export interface RunContext {
  readonly start: Start;
  readonly stack: DeployedStack;
  readonly clusters: Clusters;
  readonly inventory: Inventory;
  readonly containers: Containers;
  /** Whether the stack's own objects may go. */
  readonly isDisposable: boolean;
}

export function runContext(start: Start, guard: Guard): RunContext {
  const stack = new DeployedStack(Array.isArray(start.deployed) ? start.deployed : []);
  const clusters = new Clusters(start.host);
  const inventory = new Inventory(stack, clusters, guard);
  return {
    start,
    stack,
    clusters,
    inventory,
    containers: new Containers(stack, clusters, inventory),
    isDisposable: start.stack !== undefined && matchesAnyStack(guard.disposableStacks, start.stack),
  };
}
