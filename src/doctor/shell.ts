import { shellWord } from "../model/escape";
import { shown } from "./files";
import type { Fix } from "./types";

interface Shell {
  quote(word: string): string;
  line(commands: readonly string[], folder: string | undefined): string;
}

const POSIX: Shell = {
  quote: shellWord,
  line: (commands, folder) => (folder ? `(${[`cd ${folder}`, ...commands].join(" && ")})` : commands.join(" && ")),
};

const POWERSHELL: Shell = {
  // PowerShell also ends a string at a typographic quote, and splits a bare `-name=a.b` at the dot.
  quote: (word) => (/^(-[\w-]+|[\w./\\][\w@:./\\=-]*)$/.test(word) ? word : `'${word.replace(/['‘-‛]/g, "$&$&")}'`),
  line(commands, folder) {
    const calls = commands.map((command) => (command.startsWith("'") ? `& ${command}` : command));
    return (folder ? [`Push-Location -LiteralPath ${folder} -ErrorAction Stop`, ...calls, "Pop-Location"] : calls).join(
      "; ",
    );
  },
};

/** A path that no program takes for an option. */
export function asArgument(file: string): string {
  return shown(file).replace(/^-/, "./-");
}

/** A fix's commands as one line that runs from the current folder and ends in it: for PowerShell on Windows, else for a POSIX shell. */
export function commandLine(
  { commands = [], cwd }: Fix,
  platform: NodeJS.Platform = process.platform,
): string | undefined {
  if (!commands.length) return undefined;
  const shell = platform === "win32" ? POWERSHELL : POSIX;
  const folder = cwd && shown(cwd) !== "." ? shell.quote(asArgument(cwd)) : undefined;
  return shell.line(
    commands.map((words) => words.map((word) => shell.quote(word)).join(" ")),
    folder,
  );
}
