import type { Deployed } from "../model/resources";
import { fullName, type ConfigPlace, type StackName } from "../model/stack-name";
import { findEngine, type Command, type EngineProcess } from "./find-engine";
import { CommandLine, type Operation } from "./command-line";
import { CALL_VARIABLE, environmentForCli, isSelected } from "./environment";
import { findCli } from "./find-cli";
import { exportAsFarAsAllowed } from "./passphrase";
import { findProject, PROJECT_VARIABLE, projectFileAbove, projectOptions, type Project } from "./project";
import type { CliCall } from "./pulumi-cli";

/** What every self-managed backend calls its organisation. Its older layout takes no qualified name. */
const SELF_MANAGED = "organization";

const isSelfManaged = ({ organisation }: StackName): boolean => (organisation ?? SELF_MANAGED) === SELF_MANAGED;

/** A stack's name, as the CLI takes it beside this project file. */
export function stackArgumentFor(stack: StackName, projectFile: string | undefined): string {
  return projectFile && isSelfManaged(stack) ? stack.stack : fullName(stack);
}

/** The settings that bear on where the state is read, and for how long. */
interface Settings {
  readonly allowLocalOverrides: boolean;
  readonly projectDirectory?: string;
  readonly exportTimeoutSeconds: number;
}

/** Where the engine that started this pack is at work, and what it was asked to do. */
export class Invocation {
  readonly engine: (Partial<EngineProcess> & Pick<EngineProcess, "args">) | undefined;
  readonly commandLine: CommandLine | undefined;
  readonly operation: Operation;
  readonly project: Project;
  readonly programFolder: string | undefined;
  readonly refreshes: boolean;
  /** The stack's name, as the CLI takes it here. */
  readonly stackArgument: string;
  /** Whether the state had to be read with its secrets encrypted. */
  isSealed = false;

  constructor(
    readonly stack: StackName,
    private readonly settings: Settings,
    readonly env: NodeJS.ProcessEnv,
    /** Given where the engine has yet to start, and no pack will run. */
    private readonly command?: Command,
  ) {
    this.engine = command ?? findEngine();
    const variable = settings.allowLocalOverrides ? env[PROJECT_VARIABLE] : undefined;
    const named = variable
      ? { folder: variable, by: PROJECT_VARIABLE }
      : settings.projectDirectory
        ? { folder: settings.projectDirectory, by: "projectDirectory" }
        : undefined;
    this.project = command
      ? { cwd: command.cwd, file: projectFileAbove(command.cwd) }
      : findProject({ name: stack.project, engineFolder: this.engine?.cwd, named, env });
    this.commandLine = this.engine && new CommandLine(this.engine.args, env);
    this.operation = this.commandLine?.operation ?? "update";
    const options = projectOptions(this.project);
    this.programFolder = options.programFolder;
    this.refreshes = this.commandLine?.isOn("refresh") ?? options.refreshes;
    this.stackArgument = stackArgumentFor(stack, this.project.file);
  }

  get isSelfManaged(): boolean {
    return isSelfManaged(this.stack);
  }

  /** How the command goes from its preview to its update. Nothing, where it runs only one of them. */
  get confirms(): "at once" | "at a prompt" | undefined {
    const { commandLine, env } = this;
    // `guardedUp` has its preview save a plan, and holds its update to that.
    const hasPlan = commandLine?.values("plan").length !== 0 || commandLine.values("save-plan").length > 0;
    if (env[CALL_VARIABLE] && hasPlan) return "at once";
    if (!commandLine?.previewsFirst) return undefined;
    return commandLine.isOn("yes") || /^(true|1)$/i.test(env.PULUMI_SKIP_CONFIRMATIONS ?? "")
      ? "at once"
      : "at a prompt";
  }

  /** The CLI on the PATH, or else the one that is running. */
  get cli(): Omit<CliCall, "args" | "timeoutMs"> {
    return {
      command: this.command?.executable ?? findCli(this.env) ?? this.engine?.executable,
      cwd: this.project.cwd,
      env: environmentForCli(this.env),
    };
  }

  async readState(signal?: AbortSignal): Promise<Deployed[]> {
    const timeoutMs = this.settings.exportTimeoutSeconds * 1000;
    const { deployed, isSealed } = await exportAsFarAsAllowed({
      ...this.cli,
      stack: this.stackArgument,
      timeoutMs,
      signal,
    });
    this.isSealed = isSealed;
    return deployed;
  }

  /** The stack is named if it was chosen, and is not the selected one. */
  configPlace(isChosen = Boolean(this.commandLine?.values("stack").length)): ConfigPlace {
    const { file } = this.project;
    return {
      stack: file && isChosen && !isSelected(this.stack, file, this.env) ? this.stackArgument : undefined,
      file: this.commandLine?.values("config-file")[0],
    };
  }
}
