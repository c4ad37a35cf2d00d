#!/usr/bin/env node
import { readFileSync } from "node:fs";
import { constants } from "node:os";
import * as path from "node:path";
import { parseArgs } from "node:util";
import { CannotJudge, describeError } from "../model/errors";
import { plain, quoted } from "../model/escape";
import { suggest } from "../model/words";
import { FORMATS } from "../report/formats";
import type { Ending } from "./hand-over";
import { HELP } from "./help";
import { pulumi } from "./pulumi";

interface Outcome {
  readonly output: string;
  readonly exitCode: number;
}

type Values = Partial<Record<string, string>>;

interface Command {
  readonly options: readonly string[];
  /** Options that take no value. */
  readonly switches?: readonly string[];
  readonly formats: readonly string[];
  run(operand: string | undefined, values: Values, colour: boolean, switches: ReadonlySet<string>): Promise<Outcome>;
}

// Each command loads its own code, so that none pays for another.
const COMMANDS: Record<"audit" | "check" | "doctor" | "waive", Command> = {
  audit: {
    options: ["stack", "state", "format"],
    formats: FORMATS,
    run: async (directory, { stack, state, format = "text" }, colour) =>
      (await import("./audit/index.js")).audit({
        directory,
        stack,
        state,
        format: format as (typeof FORMATS)[number],
        colour,
      }),
  },
  check: {
    options: ["stack", "cwd", "state", "config", "format"],
    formats: FORMATS,
    async run(preview, { stack, cwd: directory, state, config, format = "text" }, colour) {
      const common = { config, colour, format: format as (typeof FORMATS)[number] };
      const { check, checkHere } = await import("./check.js");
      if (preview === undefined && state === undefined) return checkHere({ ...common, stack, directory });
      if (preview !== undefined && (stack ?? directory) === undefined) return check({ ...common, preview, state });
      throw new CannotJudge(
        preview === undefined ? "--state goes with a saved preview" : "--stack and -C do not go with a saved preview",
        "See `holdfast check --help`.",
      );
    },
  },
  doctor: {
    options: ["stack", "format"],
    formats: ["text", "json"],
    run: async (directory = ".", { stack, format = "text" }, colour) =>
      (await import("../doctor/index.js")).doctor({ directory, stack, format: format as "text" | "json", colour }),
  },
  waive: {
    options: ["stack", "cwd"],
    switches: ["yes", "prune"],
    formats: [],
    async run(reason, { stack, cwd: directory }, _, switches) {
      const { prune, waive } = await import("./waive.js");
      if (switches.has("prune") && reason === undefined) return prune({ directory, stack });
      if (!switches.has("prune") && reason !== undefined)
        return waive(reason, { directory, stack }, switches.has("yes"));
      throw new CannotJudge("waive takes either a reason, in quotes, or --prune", "See `holdfast waive --help`.");
    },
  },
};

async function main(args: string[]): Promise<Outcome> {
  const options = Object.fromEntries(
    Object.values(COMMANDS).flatMap((command) => command.options.map((name) => [name, { type: "string" } as const])),
  );
  const { tokens, positionals, values } = parseArgs({
    args,
    options: {
      ...options,
      cwd: { type: "string", short: "C" },
      yes: { type: "boolean", short: "y" },
      help: { type: "boolean", short: "h" },
    },
    strict: false,
    tokens: true,
  });
  const [name, operand, surplus] = positionals[0] === "help" ? positionals.slice(1) : positionals;
  const known = (Object.keys(COMMANDS) as (keyof typeof COMMANDS)[]).find((each) => each === name);
  if (positionals[0] === "help" && name === "pulumi") return { output: HELP.pulumi, exitCode: 0 };
  if (values.help || positionals[0] === "help") return { output: HELP[known ?? "main"], exitCode: 0 };
  if (values.version) return { output: `${version()}\n`, exitCode: 0 };
  if (name === undefined) throw new CannotJudge("no command was given", "See `holdfast --help`.");
  if (name === "pulumi") throw new CannotJudge("flags go after the word pulumi", "See `holdfast help pulumi`.");
  if (!known)
    throw new CannotJudge(`there is no command ${quoted(name)}`, suggest(name, [...Object.keys(COMMANDS), "pulumi"]));

  const command = COMMANDS[known];
  const seeHelp = `See \`holdfast ${known} --help\`.`;
  const seen = new Set<string>();
  for (const token of tokens.filter((each) => each.kind === "option")) {
    const isSwitch = command.switches?.includes(token.name);
    if (!isSwitch && !command.options.includes(token.name))
      throw new CannotJudge(`${known} has no option ${quoted(token.rawName)}`, seeHelp);
    if (seen.has(token.name)) throw new CannotJudge(`${token.rawName} is given twice`, seeHelp);
    seen.add(token.name);
    if (isSwitch && token.value !== undefined) throw new CannotJudge(`${token.rawName} takes no value`, seeHelp);
    if (isSwitch) continue;
    if (!token.value || (token.value.startsWith("--") && !token.inlineValue))
      throw new CannotJudge(`${token.rawName} needs a value`, seeHelp);
  }
  if (surplus !== undefined) throw new CannotJudge(`${known} does not expect ${quoted(surplus)}`, seeHelp);
  const given = values as Values;
  if (given.format !== undefined && !command.formats.includes(given.format))
    throw new CannotJudge(`there is no format ${quoted(given.format)}`, suggest(given.format, command.formats));
  return command.run(
    operand,
    given,
    process.stdout.isTTY === true && !process.env.NO_COLOR && process.env.TERM !== "dumb",
    seen,
  );
}

function version(): string {
  return (JSON.parse(readFileSync(path.join(__dirname, "../../../package.json"), "utf8")) as { version: string })
    .version;
}

function fail(error: unknown): void {
  process.exitCode = 2;
  const remedy = error instanceof CannotJudge && error.remedy ? `\n${plain(error.remedy)}` : "";
  // Unlike the stream, the console ignores a reader that has gone. That error would exit with 1, which means that something blocks.
  console.error("%s", `holdfast: ${plain(describeError(error))}.${remedy}`);
}

function endLike(ending: Ending): void {
  process.exitCode = typeof ending === "number" ? ending : 128 + constants.signals[ending];
  // Node does not die of these two.
  if (typeof ending === "number" || ending === "SIGPIPE" || ending === "SIGUSR1") process.exit();
  process.kill(process.pid, ending);
}

const args = process.argv.slice(2);
// A link named `pulumi` works as bin/pulumi does.
if (path.basename(process.argv[1] ?? "") === "pulumi") args.unshift("pulumi");

if (args[0] === "pulumi") {
  pulumi(args.slice(1), process.env).then(endLike).catch(fail);
} else {
  // A reader that stops early, such as `head`, changes no verdict.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE" && error.code !== "EOF")
      fail(new CannotJudge(`the report cannot be written (${error.code ?? error.name})`));
  });
  main(args)
    .then(({ output, exitCode }) => {
      process.exitCode = exitCode;
      process.stdout.write(output);
    })
    .catch(fail);
}
