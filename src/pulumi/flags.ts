/**
 * `scope` flags choose what an operation does to which resources, `input` flags what its program is given, `program`
 * flags where an inline program runs, and `packs` flags who judges it. The others bear on no preview.
 */
export type Role = "scope" | "input" | "program" | "packs" | "none";
/** A switch takes a value only after `=`. A list can be repeated, and each value of a `csv` is itself a list. */
type Takes = "switch" | "value" | "list" | "csv";

export interface Flag {
  readonly name: string;
  readonly role: Role;
  readonly takes: Takes;
}

/** The flags of `up`, `preview`, `watch`, `destroy` and `stack rm`, as of 3.279. */
const ROWS: readonly (readonly [Role, Takes, names: string])[] = [
  ["scope", "list", "target/t exclude/x replace target-replace"],
  ["scope", "switch", "target-dependents exclude-dependents exclude-protected"],
  ["input", "value", "config-file"],
  ["input", "list", "override-env"],
  ["input", "switch", "refresh/r run-program ignore-protect skip-config-validation disable-integrity-checking"],
  ["program", "value", "client exec-kind"],
  ["packs", "csv", "policy-pack policy-pack-config"],
  // An update saves --config in the stack's file before it starts.
  ["none", "list", "config/c path"],
  ["none", "value", "stack/s cwd/C message/m parallel/p plan save-plan import-file secrets-provider color"],
  ["none", "value", "exec-agent event-log output coherence-window"],
  ["none", "value", "verbose/v memprofilerate otel-traces profiling tracing tracing-header"],
  ["none", "switch", "yes/y skip-preview/f preview-only remove remote help/h debug/d json/j emoji/e diff config-path"],
  ["none", "switch", "fully-qualify-stack-names/Q continue-on-error expect-no-changes strict urns neo copilot"],
  ["none", "switch", "show-config show-full-output show-policy-remediations show-policy-exceptions show-reads"],
  ["none", "switch", "show-replacement-steps show-sames show-secrets suppress-outputs suppress-permalink"],
  ["none", "switch", "suppress-progress non-interactive logflow logtostderr attach-debugger skip-plugin-pre-install"],
  ["none", "switch", "neo-task-on-failure force preserve-config remove-backups"],
];

/** By spelling: `--target` and `-t`. */
export const FLAGS: ReadonlyMap<string, Flag> = new Map(
  ROWS.flatMap(([role, takes, names]) =>
    names.split(" ").flatMap((entry) => {
      const [name = "", letter] = entry.split("/");
      return [`--${name}`, ...(letter ? [`-${letter}`] : [])].map(
        (spelling) => [spelling, { name, role, takes }] as const,
      );
    }),
  ),
);

/** The commands that Holdfast tells apart, by each of their names. */
export const COMMANDS: ReadonlyMap<string | undefined, string> = new Map(
  [
    "up update",
    "preview pre",
    "watch",
    "refresh",
    "destroy down dn",
    "stack",
    "do",
    "deployment",
    "delivery",
    "neo",
    "api",
  ].flatMap((names) => names.split(" ").map((name, _, [first = ""]) => [name, first] as const)),
);

/** The variable that stands for a flag. */
export const variableFor = (name: string): string => `PULUMI_OPTION_${name.toUpperCase().replaceAll("-", "_")}`;

/** For a command that is given its flags in full, and must not pick up those that were meant for another. */
export function withoutFlags(env: NodeJS.ProcessEnv, roles?: readonly Role[]): NodeJS.ProcessEnv {
  const meant = [...FLAGS.values()].filter(({ role }) => roles?.includes(role) ?? true);
  const variables = new Set(meant.map(({ name }) => variableFor(name)));
  return Object.fromEntries(Object.entries(env).filter(([name]) => !variables.has(name)));
}

/** One line of CSV, as the CLI reads a list. */
export function csvFields(line: string): string[] {
  const fields = line ? [...`,${line}`.matchAll(/,(?:"((?:[^"]|"")*)"(?=,|$)|([^,]*))/g)] : [];
  return fields.map(([, inQuotes, bare]) => inQuotes?.replaceAll('""', '"') ?? bare ?? "");
}

/** The CLI counts an empty field only if it is quoted. */
export const csvField = (text: string): string => (/^$|[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
