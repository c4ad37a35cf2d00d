import { CannotJudge } from "../model/errors";
import { quoted } from "../model/escape";
import { isRecord } from "../model/values";
import { suggest } from "../model/words";
import type { ConfigFile } from "./config-file";
import { errorsIn, type Schema } from "./json-schema";

export type Level = "mandatory" | "advisory" | "disabled";
type Spelled = Level | "remediate";

/** The contents of a `--policy-pack-config` file: for `all` or a policy's name, a level or its options. */
export type Configuration = Readonly<
  Record<string, Spelled | { readonly enforcementLevel?: Spelled; readonly [option: string]: unknown }>
>;

export interface Configured {
  readonly level: Level;
  /** The level is only the default one, since the real one could not be seen. */
  readonly assumed?: boolean;
  readonly options: Readonly<Record<string, unknown>>;
}

const LEVEL: Schema = { type: "string", enum: ["mandatory", "advisory", "remediate", "disabled"] };
/** Keys of version 2, in a file that is not of that version. */
const MISPLACED: ReadonlyMap<string, string> = new Map([
  ["version", "A version is the number 2, with no quotes."],
  ["policies", 'That key needs "version": 2 beside it.'],
  ["exceptions", 'That key needs "version": 2 beside it.'],
]);

/** Gives each policy its level and options as the engine would, for judging without the engine. */
export function configure(file: ConfigFile, defaults: ReadonlyMap<string, Level>): Map<string, Configured> {
  if (file.hasEnvironments)
    throw new CannotJudge(
      'the configuration names ESC "environments", which only the engine can open',
      "Write their settings into the file, and leave that key out.",
    );
  checkNames(file, [...defaults.keys()]);
  const entry = (name: string): { level: Level | undefined; options: Configured["options"] } => {
    const value = file.policies[name];
    const { enforcementLevel, ...options } = isRecord(value) ? value : { enforcementLevel: value };
    const [error] = enforcementLevel === undefined ? [] : errorsIn(enforcementLevel, LEVEL, `the level of ${name}`);
    if (error) throw new CannotJudge(error.replace(/\.$/, ""));
    return { level: enforcementLevel === "remediate" ? "mandatory" : (enforcementLevel as Level | undefined), options };
  };
  const all = entry("all").level;
  return new Map(
    [...defaults].map(([name, level]) => [name, { ...entry(name), level: entry(name).level ?? all ?? level }]),
  );
}

/** The engine passes over a misspelt name and over an option under `all`, and the setting is then not in force. */
export function checkNames({ policies: configuration, exceptions }: ConfigFile, policies: readonly string[]): void {
  const stranger = Object.keys(configuration).find((name) => name !== "all" && !policies.includes(name));
  if (stranger !== undefined) {
    throw new CannotJudge(
      `the configuration names no policy of Holdfast's: ${quoted(stranger)}`,
      MISPLACED.get(stranger) ?? suggest(stranger, policies),
    );
  }
  const excepted = exceptions.find(({ policy }) => !policies.includes(policy));
  if (excepted) {
    throw new CannotJudge(
      `the exception ${quoted(excepted.id)} names no policy of Holdfast's: ${quoted(excepted.policy)}`,
      suggest(excepted.policy, policies),
    );
  }
  const { all } = configuration;
  const option = isRecord(all) ? Object.keys(all).find((key) => key !== "enforcementLevel") : undefined;
  if (option !== undefined)
    throw new CannotJudge(`"all" takes only a level, not ${quoted(option)}`, "Put that under its policy's name.");
}
