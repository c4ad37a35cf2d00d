// Gathers what a pack can know of its run before the first resource.
import type { Start } from "../inventory/run-context";
import { NO_HOST } from "../kubernetes/clusters";
import { CannotJudge, describeError } from "../model/errors";
import { fullName, matchesAnyStack, type StackName } from "../model/stack-name";
import { isPreview, stackConfigFrom } from "../pulumi/environment";
import { Invocation } from "../pulumi/invocation";
import { programKind } from "../pulumi/program-kind";
import { startFrom } from "../run/live-run";
import type { Settings } from "../settings/schema";
import type { HeadStart } from "./head-start";
import { ShownSecrets } from "./shown-secrets";

export interface Setting {
  readonly start: Start;
  /** Nothing, where there is no stack, it is left alone, or its project was not found. */
  readonly invocation?: Invocation | undefined;
  readonly shownSecrets?: ShownSecrets | undefined;
}

export async function readStart(
  stack: StackName | undefined,
  settings: Settings,
  headStart: HeadStart | undefined,
  env: NodeJS.ProcessEnv,
): Promise<Setting> {
  const known = { stack, env, preview: isPreview(env), now: new Date(), stackConfig: stackConfigFrom(env) };
  if (!stack || matchesAnyStack(settings.ignoreStacks, stack))
    return { start: { ...known, deployed: undefined, host: NO_HOST } };

  let invocation: Invocation | undefined;
  try {
    invocation = headStart?.invocation ?? new Invocation(stack, settings, env);
    const deployed = await (headStart?.state ?? invocation.readState());
    const { commandLine, refreshes, confirms, isSealed, engine } = invocation;
    const shownSecrets = isSealed ? new ShownSecrets(fullName(stack), engine?.identity, env) : undefined;
    const start: Start = {
      ...known,
      ...startFrom(invocation),
      deployed,
      forces: commandLine?.forces(),
      destroys: destroyScope(invocation),
      refreshes,
      confirms,
      sealed: shownSecrets,
      program: programKind(invocation),
    };
    return { start, invocation, shownSecrets };
  } catch (error) {
    const deployed = error instanceof CannotJudge ? error : new CannotJudge(describeError(error));
    return { start: { ...known, deployed, host: NO_HOST, configPlace: invocation?.configPlace() }, invocation };
  }
}

/** Whether the engine is about to save a refresh, and no preview has just checked the cluster for it. */
export function refreshesUnseen(stack: StackName, settings: Settings, env: NodeJS.ProcessEnv): boolean {
  try {
    const { operation, refreshes, confirms, commandLine } = new Invocation(stack, settings, env);
    // With --run-program, the root Stack is judged before anything is refreshed.
    return operation === "update" && refreshes && confirms !== "at once" && !commandLine?.isOn("run-program");
  } catch {
    // The ordinary start meets the same error, and reports it.
    return false;
  }
}

function destroyScope({ operation, commandLine }: Invocation): Start["destroys"] {
  if (operation !== "destroy") return undefined;
  return commandLine?.flags("scope").length ? "some" : "all";
}
