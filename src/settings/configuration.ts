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

/** Gives each policy its level and options as the engine would, for judging without the engine. */
export function configure(
  { policies: configuration, hasEnvironments }: ConfigFile,
  defaults: ReadonlyMap<string, Level>,
): Map<string, Configured> {
  if (hasEnvironments)
    throw new CannotJudge(
      'the configuration names ESC "environments", which only the engine can open',
      "Write their settings into the file, and leave that key out.",
    );
  checkNames(configuration, [...defaults.keys()]);
  const entry = (name: string): { level: Level | undefined; options: Configured["options"] } => {
    const value = configuration[name];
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

/** The engine passes over a misspelt name, and the setting is then not in force. */
export function checkNames(configuration: ConfigFile["policies"], policies: readonly string[]): void {
  const stranger = Object.keys(configuration).find((name) => name !== "all" && !policies.includes(name));
  if (stranger === undefined) return;
  throw new CannotJudge(
    `the configuration names no policy of Holdfast's: ${quoted(stranger)}`,
    stranger === "version" ? "A version is the number 2, with no quotes." : suggest(stranger, policies),
  );
}
