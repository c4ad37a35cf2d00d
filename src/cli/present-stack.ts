// What `check` with no file and `waive` share: from a folder and a stack's name to the verdict on what it would deploy.
import { statSync } from "node:fs";
import * as path from "node:path";
import { installSource } from "../doctor/install-source";
import { CannotJudge } from "../model/errors";
import { quoted } from "../model/escape";
import { CommandLine } from "../pulumi/command-line";
import { nameStack } from "../pulumi/export-stack";
import { findCli } from "../pulumi/find-cli";
import { Invocation } from "../pulumi/invocation";
import { FailedPreview } from "../pulumi/preview";
import { projectFileAbove } from "../pulumi/project";
import { CliNotFound } from "../pulumi/pulumi-cli";
import { withPresentChange, type JudgeWith } from "../run/present-change";
import { rulebookFor } from "../run/whole-run";
import { readSettings } from "../settings/find-settings";
import { withPassphrase } from "./ask-passphrase";

export interface Place {
  readonly directory: string | undefined;
  readonly stack: string | undefined;
  /** By default, what the project's holdfast.json holds. */
  readonly configuration?: unknown;
  /** Prints the errors of a preview that fails. By default, to standard error. */
  readonly say?: (text: string) => void;
}

export async function withPresentStack<Result>(
  { directory = ".", stack, configuration, say = (text) => console.error("%s", text) }: Place,
  use: (judge: JudgeWith, invocation: Invocation) => Promise<Result>,
): Promise<Result> {
  const cwd = projectFolder(directory);
  const rulebook = rulebookFor(configuration ?? readSettings(cwd).configuration);
  const settings = rulebook.settings();
  const executable = findCli(process.env);
  if (!executable) throw new CliNotFound();

  const command = { executable, cwd, args: ["preview", ...(stack === undefined ? [] : [`--stack=${stack}`])] };
  const env = await withPassphrase(new CommandLine(command.args, process.env), command, process.env);
  if (!env) throw new CannotJudge("no passphrase was given");
  const name = await nameStack(command, env, { timeoutMs: settings.exportTimeoutSeconds * 1000 });
  const invocation = new Invocation(name, settings, env, command);
  try {
    return await withPresentChange(invocation, rulebook, installSource(invocation), (judge) => use(judge, invocation));
  } catch (error) {
    if (!(error instanceof FailedPreview)) throw error;
    say(error.said.join("\n"));
    throw new CannotJudge(
      "the stack's preview fails",
      "Fix that error. If a field cannot be changed, `holdfast pulumi preview` gives the safe way.",
    );
  }
}

function projectFolder(directory: string): string {
  if (projectFileAbove(directory)) return path.resolve(directory);
  throw new CannotJudge(
    statSync(directory, { throwIfNoEntry: false })?.isDirectory()
      ? `there is no Pulumi.yaml in ${quoted(path.resolve(directory))} or above it`
      : `${quoted(directory)} is not a folder`,
    "Run this in a Pulumi project, or name its folder with -C.",
  );
}
