import { linesOf, Malformed } from "./data";

export interface Required {
  readonly module: string;
  readonly version: string;
  readonly indirect: boolean;
  readonly line: number;
}

export interface Replaced {
  readonly module: string;
  /** Set where only this version is replaced. */
  readonly only: string | undefined;
  /** A module, or a folder if there is no `version`. */
  readonly target: string;
  readonly version: string | undefined;
  readonly line: number;
}

const DIRECTIVE = /^(module|go|toolchain|godebug|require|replace|exclude|retract|tool|ignore|use)$/;
const TOKEN = /\/\/.*|"[^"]*"|`[^`]*`|=>|[()]|(?:(?!\/\/|=>)[^\s()])+/gs;

/** go.mod and go.work, which share a syntax. */
export function parseGoFile(text: string): { requires: Required[]; replaces: Replaced[]; uses: string[] } {
  const requires: Required[] = [];
  const replaces: Replaced[] = [];
  const uses: string[] = [];
  let block: string | undefined;
  let isEmpty = true;
  for (const [index, written] of linesOf(text).entries()) {
    const line = index + 1;
    const tokens: string[] = written.match(TOKEN) ?? [];
    const comment = tokens.at(-1)?.startsWith("//") ? tokens.pop() : "";
    const words = tokens.map((token) => token.replace(/^["`]|["`]$/g, ""));
    if (!words.length) continue;
    isEmpty = false;
    const directive = block ?? words.shift() ?? "";
    if (!DIRECTIVE.test(directive)) throw new Malformed("that is not a directive of Go", line);
    const [module = "", version = ""] = words;
    const arrow = words.indexOf("=>");
    if (module === "(" || module === ")") block = words.includes(")") ? undefined : directive;
    else if (directive === "use") uses.push(module);
    else if (directive === "require") {
      if (words.length !== 2) throw new Malformed("a require needs a module and a version", line);
      requires.push({ module, version, indirect: /^\/\/\s*indirect\b/.test(comment ?? ""), line });
    } else if (directive === "replace") {
      const target = words[arrow + 1];
      if (arrow < 1 || !target) throw new Malformed("a replace needs a module on each side of =>", line);
      replaces.push({ module, only: arrow > 1 ? version : undefined, target, version: words[arrow + 2], line });
    }
  }
  if (block || isEmpty) throw new Malformed("it is cut short");
  return { requires, replaces, uses };
}
