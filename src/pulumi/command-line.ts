import { COMMANDS, csvField, csvFields, FLAGS, variableFor, type Flag, type Role } from "./flags";

export type Operation = "update" | "refresh" | "destroy";

/** A flag that Holdfast does not know, with the arguments that seem to belong to it. */
export interface UnknownFlag {
  readonly spelling: string;
  readonly args: readonly string[];
}

const isFlag = (arg: string | undefined): boolean => arg !== undefined && /^-./s.test(arg);

/** What the CLI was asked to do. */
export class CommandLine {
  /** The arguments that are no flag or value, the command first. */
  readonly words: string[] = [];
  readonly unknown: UnknownFlag[] = [];
  readonly #given: { flag: Flag; value: string }[] = [];
  /** The arguments less the policy flags, and how many of them reach to the command's word. */
  readonly #others: string[] = [];
  #commandEnd = 0;

  constructor(args: readonly string[], env: NodeJS.ProcessEnv) {
    // The CLI reads the variables first. A flag then overrides a single value, and adds to a list.
    for (const [spelling, flag] of FLAGS) {
      // It adds --help only after that, so no variable stands for it.
      const text = spelling.startsWith("--") && flag.name !== "help" && env[variableFor(flag.name)];
      // For a switch it passes over any other word.
      if (!text || (flag.takes === "switch" && !/^(true|1|false|0)$/i.test(text))) continue;
      for (const value of /list|csv/.test(flag.takes) ? csvFields(text) : [text]) this.#note(flag, value);
    }
    const rest = [...args];
    for (let arg = rest.shift(); arg !== undefined; arg = rest.shift()) {
      if (arg === "--") {
        this.words.push(...rest);
        this.#others.push(arg, ...rest.splice(0));
      } else if (isFlag(arg)) {
        this.#others.push(...this.#readFlag(arg, rest));
      } else {
        this.#others.push(arg);
        if (this.words.push(arg) === 1) this.#commandEnd = this.#others.length;
      }
    }
  }

  /** Takes the flag's value from `rest`, if it is there. Returns the arguments that it read, unless they name packs. */
  #readFlag(arg: string, rest: string[]): string[] {
    for (let part = arg; ;) {
      const [, spelling = "", equals, attached = ""] =
        (part.startsWith("--") ? /^([^=]*)(=)?(.*)$/s : /^(..)(=)?(.*)$/s).exec(part) ?? [];
      const flag = FLAGS.get(spelling);
      const hasValue = Boolean(equals ?? attached);
      if (!flag) {
        const isValue = !isFlag(rest[0]) && (this.words.length > 0 || !COMMANDS.has(rest[0]));
        const value = !hasValue && isValue ? rest.splice(0, 1) : [];
        this.unknown.push({ spelling, args: [part, ...value] });
        return [arg, ...value];
      }
      if (flag.takes === "switch") {
        this.#note(flag, equals ? attached : "true");
        if (equals || !attached) return [arg];
        part = `-${attached}`;
        continue;
      }
      const value = hasValue ? [] : rest.splice(0, 1);
      this.#note(flag, value[0] ?? attached);
      return flag.role === "packs" ? [] : [arg, ...value];
    }
  }

  #note(flag: Flag, text: string): void {
    for (const value of flag.takes === "csv" ? csvFields(text) : [text]) this.#given.push({ flag, value });
  }

  /** The command under its main name, if it is one that Holdfast tells apart. */
  get command(): string | undefined {
    return COMMANDS.get(this.words[0]);
  }

  /** What is previewed or done. With `--run-program`, a refresh and a destroy load enforced packs too. */
  get operation(): Operation {
    return this.command === "refresh" || this.command === "destroy" ? this.command : "update";
  }

  /** Whether the CLI previews before it updates, and goes on only if that passes. */
  get previewsFirst(): boolean {
    return this.command === "up" && !this.isOn("skip-preview");
  }

  values(name: string): readonly string[] {
    const given = this.#given.filter(({ flag }) => flag.name === name);
    return (/list|csv/.test(given[0]?.flag.takes ?? "") ? given : given.slice(-1)).map(({ value }) => value);
  }

  /** Nothing, if the flag is not given. */
  isOn(name: string): boolean | undefined {
    const [value] = this.values(name);
    return value === undefined ? undefined : !/^(false|0|f|no)$/i.test(value);
  }

  /** The flags of some roles, spelt out for another command. */
  flags(...roles: Role[]): string[] {
    const flags = new Map(this.#given.flatMap(({ flag }) => (roles.includes(flag.role) ? [[flag.name, flag]] : [])));
    return [...flags.keys()]
      .sort()
      .flatMap((name) =>
        this.values(name).map((value) => `--${name}=${flags.get(name)?.takes === "csv" ? csvField(value) : value}`),
      );
  }

  /** The arguments as they were given, with these policy flags in place of their own. */
  withPacks(flags: readonly string[]): string[] {
    // Right after the command, no flag that lacks its value can swallow one.
    return this.#others.toSpliced(this.#commandEnd, 0, ...flags);
  }

  get isTargeted(): boolean {
    return this.values("target").length + this.values("target-replace").length > 0;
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
      !this.isTargeted || Boolean(targeted?.(urn)) || this.isOn("target-dependents") === true;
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

/** Takes apart arguments that were joined with spaces. Words that follow a flag's value are a part of it. */
export function splitArguments(line: string): string[] {
  const args: string[] = [];
  const pieces = line.split(" ");
  let commandSeen = false;
  let wantsValue = false;
  let inValue = false;
  for (const [index, piece] of pieces.entries()) {
    const next = pieces[index + 1];
    const isCommand: boolean =
      !commandSeen && !wantsValue && COMMANDS.has(piece) && (next === undefined || isFlag(next));
    if (inValue && !isCommand && !isFlag(piece)) {
      args.push(`${args.pop()} ${piece}`);
      continue;
    }
    if (piece) args.push(piece);
    const flag = FLAGS.get(piece.startsWith("--") ? piece : `-${piece.at(-1)}`);
    inValue = wantsValue || (isFlag(piece) && piece.includes("="));
    wantsValue = !inValue && isFlag(piece) && flag !== undefined && flag.takes !== "switch";
    commandSeen ||= isCommand;
  }
  return args;
}
