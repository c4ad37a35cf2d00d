import { append } from "../model/collections";

/** `scope` flags choose what an update does to which resources; `input` flags, what its program is given. */
type Role = "scope" | "input" | "none";
export type Operation = "update" | "refresh" | "destroy";
type Row = readonly [role: Role, takesValue: boolean, names: string];

/** The flags of `pulumi up` and `pulumi preview`, as of 3.260. A flag whose value is optional takes it only after `=`. */
const ROWS: readonly Row[] = [
  ["scope", true, "target/t exclude/x replace target-replace"],
  ["scope", false, "target-dependents exclude-dependents"],
  ["input", true, "config-file override-env"],
  ["input", false, "refresh/r run-program ignore-protect skip-config-validation disable-integrity-checking"],
  // `up` saves --config in the stack's file before it starts.
  [
    "none",
    true,
    "config/c stack/s cwd/C client message/m parallel/p policy-pack policy-pack-config plan save-plan import-file secrets-provider color",
  ],
  [
    "none",
    true,
    "exec-kind exec-agent event-log output verbose/v memprofilerate otel-traces profiling tracing tracing-header",
  ],
  [
    "none",
    false,
    "yes/y skip-preview/f debug/d json/j emoji/e fully-qualify-stack-names/Q diff config-path continue-on-error expect-no-changes strict",
  ],
  [
    "none",
    false,
    "show-config show-full-output show-policy-remediations show-reads show-replacement-steps show-sames show-secrets urns neo copilot",
  ],
  [
    "none",
    false,
    "suppress-outputs suppress-permalink suppress-progress non-interactive logflow logtostderr attach-debugger skip-plugin-pre-install neo-task-on-failure",
  ],
];

const FLAGS = new Map(
  ROWS.flatMap(([role, takesValue, names]) =>
    names.split(" ").flatMap((entry) => {
      const [name = "", letter] = entry.split("/");
      return [`--${name}`, ...(letter ? [`-${letter}`] : [])].map(
        (spelling) => [spelling, { name, role, takesValue }] as const,
      );
    }),
  ),
);

/** With `--run-program` these commands load enforced packs too. */
const OTHER_OPERATIONS = new Map<string | undefined, Operation>([
  ["refresh", "refresh"],
  ["destroy", "destroy"],
  ["down", "destroy"],
  ["dn", "destroy"],
]);

/** What the engine was asked to do. */
export class CommandLine {
  readonly #values = new Map<string, string[]>();
  /** Whether every argument was understood. A message's words are let pass, since `ps` does not keep them together. */
  readonly understood: boolean;
  /** What is previewed or done. In doubt, an update. */
  readonly operation: Operation;

  constructor(args: readonly string[], env: NodeJS.ProcessEnv) {
    const rest = [...args];
    const words: string[] = [];
    let [known, previous] = [true, ""];
    for (let arg = rest.shift(); arg !== undefined; arg = rest.shift()) {
      if (!arg.startsWith("-")) {
        if (previous !== "message") words.push(arg);
        continue;
      }
      const [, spelling = "", attached] =
        (arg.startsWith("--") ? /^([^=]*)(?:=(.*))?$/s : /^(..)=?(.+)?$/s).exec(arg) ?? [];
      const flag = FLAGS.get(spelling);
      previous = flag?.name ?? "";
      const bundled = flag && !flag.takesValue && attached !== undefined && !arg.startsWith(`${spelling}=`);
      if (bundled) rest.unshift(`-${attached}`);
      if (flag)
        append(
          this.#values,
          flag.name,
          (bundled ? undefined : attached) ?? (flag.takesValue ? (rest.shift() ?? "") : "true"),
        );
      else known = false;
    }
    this.understood = known && words.length <= 1;
    this.operation = (words.length === 1 && OTHER_OPERATIONS.get(words[0])) || "update";
    for (const { name, role } of FLAGS.values()) {
      const value = env[`PULUMI_OPTION_${name.toUpperCase().replaceAll("-", "_")}`];
      if (value && role !== "none" && !this.#values.has(name)) this.#values.set(name, value.split(","));
    }
  }

  values(name: string): readonly string[] {
    return this.#values.get(name) ?? [];
  }

  /** Nothing, if the flag is not given. */
  isOn(name: string): boolean | undefined {
    const value = this.values(name).at(-1);
    return value === undefined ? undefined : !/^(false|0|f|no)$/i.test(value);
  }

  /** The flags of one role, spelt so that `pulumi preview` takes them. */
  flags(role: Role): string[] {
    const names = [...this.#values.keys()].filter((name) => FLAGS.get(`--${name}`)?.role === role).sort();
    return names.flatMap((name) => this.values(name).map((value) => `--${name}=${value}`));
  }

  /** Whether the update is told to replace a URN. In a pattern `*` stops at a colon and `**` does not. */
  forces(): ((urn: string) => boolean) | undefined {
    const patterns = [...this.values("replace"), ...this.values("target-replace")];
    if (!patterns.length) return undefined;
    const [replaced, targeted, excluded] = [
      patterns,
      [...this.values("target"), ...this.values("target-replace")],
      this.values("exclude"),
    ].map(urnMatcher);
    const inScope = (urn: string): boolean =>
      (!this.#values.has("target") && !this.#values.has("target-replace")) ||
      Boolean(targeted?.(urn)) ||
      this.isOn("target-dependents") === true;
    return (urn) => Boolean(replaced?.(urn)) && inScope(urn) && !excluded?.(urn);
  }
}

function urnMatcher(patterns: readonly string[]): (urn: string) => boolean {
  const source = (pattern: string): string =>
    pattern.replace(/\*\*+|\*|[^\w\s]/g, (token) =>
      token === "*" ? "[^:]*" : token.startsWith("*") ? ".*" : `\\${token}`,
    );
  const expressions = patterns.map((pattern) => new RegExp(`^${source(pattern)}$`, "s"));
  return (urn) => expressions.some((expression) => expression.test(urn));
}
