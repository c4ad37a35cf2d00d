// A render sees no cluster and is always a first install. This finds the objects for which that matters.
import type { Unsteady } from "../../model/chart-questions";

/** How an expression can differ in the real upgrade: 1 if it can only turn true, -1 only false, and 0 in any way. */
interface Sway {
  readonly on: string;
  readonly sign: number;
}

const TERMS: ReadonlyMap<string, number> = new Map([
  ["lookup", 1],
  [".Release.IsUpgrade", 1],
  [".Release.IsInstall", -1],
  [".Release.Revision", 0],
]);
/** What a function does to its arguments' signs. Any other makes them 0. */
const FUNCTIONS: ReadonlyMap<string, number> = new Map([
  ["and", 1],
  ["or", 1],
  ["not", -1],
  ["empty", -1],
]);

const TOKEN = /"(?:[^"\\]|\\.)*"|[()|]|[^\s()|]+/g;
const KEYWORD = /^(?:else(?: if| with)?|if|with|range|end|define|block)\b/;
const ASSIGNMENT = /^ ?(\$\w+)(?: ?, ?(\$\w+))? ?:?=/;
const MUTATION = /\b(?:set|unset|merge\w*) (\$\w+)/;
const WHOLE = /\btoYaml\b|\.Files\.Get\b/;
const CALL = /\b(?:include|template) "([^"]*)"/g;

const KIND = /^["']?kind["']?:[ \t]*["']?([\w*]+)[^\n]*/m;
/** In an outline, a private-use character and an index into `sways` stand for what decides that place. */
const MARKS = /\uE000(\d+);/g;

/** A file, or a named template in one. */
class Body {
  /** Its text, with `*` for each action, and marks. */
  outline = "";
  readonly sways: Sway[] = [];
  /** The named templates that it includes, and what decides whether it does. */
  readonly calls: { name: string; sway: Sway | undefined }[] = [];
  /** The first term that it uses. */
  on: string | undefined;

  mark(sway: Sway | undefined): string {
    return sway ? `\uE000${this.sways.push(sway) - 1};` : "";
  }
}

interface Block {
  readonly body: Body;
  readonly defines?: string | undefined;
  /** What decides whether this branch is rendered, and whether the block gets past it. */
  branch?: Sway | undefined;
  rest?: Sway | undefined;
}

/** `templates` holds the text of each template of a chart and its subcharts. */
export function unsteadyObjects(templates: readonly string[]): Unsteady[] {
  if (!templates.some((text) => /lookup|\.Is(Install|Upgrade)|\.Revision/.test(text))) return [];
  const named = new Map<string, Body>();
  const swayed = (): number => [...named.values()].filter((body) => body.on).length;
  let files: Body[] = [];
  // A named template is swayed by those that it includes, wherever they are defined.
  for (let before = -1; before < swayed();) {
    before = swayed();
    files = templates.map((text) => read(text, named));
  }

  const found: Unsteady[] = [];
  const seen = new Set<string>();
  const visits = files.map((body): { body: Body; sway?: Sway | undefined } => ({ body }));
  for (const { body, sway: inherited } of visits) {
    found.push(...body.outline.split(/^---/m).flatMap((document) => objectIn(document, body, inherited)));
    for (const call of body.calls) {
      const [callee, sway] = [named.get(call.name), both(inherited, call.sway)];
      const key = `${sway?.sign} ${call.name}`;
      if (callee && !seen.has(key)) visits.push({ body: callee, sway });
      seen.add(key);
    }
  }
  return found;
}

function objectIn(document: string, { sways }: Body, inherited: Sway | undefined): Unsteady[] {
  const [kindLine, kind = ""] = KIND.exec(document) ?? [];
  if (!kindLine || /helm\.sh\/hook["']?:/.test(document)) return [];
  return nameLines(document).flatMap((line) => {
    const sway = [...(kindLine + line).matchAll(MARKS)]
      .map(([, index]) => sways[Number(index)])
      .reduce(both, inherited);
    const [, name = "", another] = line.replace(MARKS, "").split(/\bname:/);
    const pattern = name.replace(/[,}#].*|["'\s]/g, "");
    const isPlain = another === undefined && /^[\w.:*-]+$/.test(pattern);
    return sway ? [{ kind, name: isPlain ? pattern : "*", on: sway.on, mayVanish: sway.sign < 1 }] : [];
  });
}

/** The lines that give `metadata.name`: more than one, where branches choose. */
function nameLines(document: string): string[] {
  const [first = "", ...inside] =
    document
      .split(/^metadata:/m)[1]
      ?.split(/\n[a-z]/, 1)[0]
      ?.split("\n") ?? [];
  const indent = inside.map((line) => /^ +(?=\w)/.exec(line)?.[0]).find(Boolean);
  const named = inside.filter((line) => line.startsWith(`${indent}name:`));
  return named.length ? named : [first];
}

/** Walks one file's blocks, and adds the templates that it defines to `named`. */
function read(text: string, named: Map<string, Body>): Body {
  const file: Block = { body: new Body() };
  const blocks: Block[] = [];
  const variables = new Map<string, Sway>();
  for (const { literal, action } of pieces(text)) {
    const block = blocks.at(-1) ?? file;
    const { body, branch } = block;
    body.outline += branch ? literal.replaceAll("\n", `${body.mark(branch)}\n`) : literal;

    const [keyword = ""] = KEYWORD.exec(action) ?? [];
    const [assignment = "", ...assigned] = ASSIGNMENT.exec(action.slice(keyword.length)) ?? [];
    const calls = [...action.matchAll(CALL)].map(([, name = ""]) => name);
    const included = calls.flatMap((name) => named.get(name)?.on ?? []).map((on) => ({ on, sign: 0 }));
    const own = both(swayOf(action.slice(keyword.length + assignment.length), variables), included[0]);
    body.on ??= own?.on;
    // A variable that is declared in a branch lives only there. One that is changed there carries the branch out.
    const carried = assignment.endsWith(":=") && !MUTATION.test(action) ? own : signed(both(own, branch), 0);
    for (const name of [...assigned, MUTATION.exec(action)?.[1]]) if (carried && name) variables.set(name, carried);

    // A block that opens or closes within a line leaves that line's text unknown.
    if (keyword && body.outline.slice(body.outline.lastIndexOf("\n") + 1).trim())
      body.outline += `?${body.mark(signed(both(own, branch), 0))}`;
    if (keyword === "define" || keyword === "block") blocks.push({ body: new Body(), defines: action.split('"')[1] });
    else if (keyword === "end") {
      const defines = blocks.pop()?.defines;
      if (defines !== undefined && (body.on || !named.get(defines)?.on)) named.set(defines, body);
      if (defines !== undefined) variables.clear();
    } else if (keyword) {
      const isElse = keyword.startsWith("else");
      const reached = isElse ? block.rest : branch;
      if (isElse) blocks.pop();
      blocks.push({ body, branch: both(reached, own), rest: both(reached, signed(own, -1)) });
    } else if (action && !assignment) {
      const format = /^printf "([^"]*)"[^|]*$/.exec(action)?.[1]?.replace(/%[^a-z]*[a-z]/g, "*");
      // A value or a file that fills a whole document can be any object.
      const isDocument =
        branch &&
        block.body === file.body &&
        WHOLE.test(action) &&
        !body.outline.split(/^---/m).at(-1)?.replace(MARKS, "").trim();
      body.outline += isDocument ? `\nkind: *${body.mark(branch)}` : `${format ?? "*"}${body.mark(signed(own, 0))}`;
      body.calls.push(...calls.map((name) => ({ name, sway: branch })));
    }
  }
  return file.body;
}

function swayOf(expression: string, variables: ReadonlyMap<string, Sway>): Sway | undefined {
  const tokens: string[] = expression.match(TOKEN) ?? [];
  /** For each open parenthesis, what the functions around do to the sign of an argument there. */
  const factors = [tokens.includes("|") ? 0 : 1];
  let [sway, isFirst]: [Sway | undefined, boolean] = [undefined, true];
  for (const token of tokens) {
    const factor = factors.at(-1) ?? 0;
    // `with .Release` or a variable can stand before the field.
    const on = /^lookup$|\.Release\.\w+$/.exec(token.replace(/^.*(?=\.Is(?:Install|Upgrade)$)/, ".Release"))?.[0] ?? "";
    const sign = TERMS.get(on);
    const term = sign === undefined ? variables.get(/^\$\w+/.exec(token)?.[0] ?? "") : { on, sign };
    sway = both(sway, signed(term, factor));
    if (token === "(") factors.push(factor);
    else if (token === ")") factors.pop();
    else if (isFirst) factors.splice(-1, 1, factor * (FUNCTIONS.get(token) ?? 0));
    isFirst = token === "(";
  }
  return sway;
}

function signed(sway: Sway | undefined, factor: number): Sway | undefined {
  return sway && { on: sway.on, sign: sway.sign * factor };
}

function both(one: Sway | undefined, other: Sway | undefined): Sway | undefined {
  return one && other && one.sign !== other.sign ? { on: (one.sign < 1 ? one : other).on, sign: 0 } : (one ?? other);
}

/** Each action of a Go template, with the text before it. A comment is an empty action. */
function* pieces(text: string): Generator<{ literal: string; action: string }> {
  let from = 0;
  for (let open = text.indexOf("{{"); open >= 0; open = text.indexOf("{{", from)) {
    const isComment = /^\{\{(?:- )?\/\*/.test(text.slice(open, open + 6));
    const inside = isComment ? text.indexOf("*/", open) : open;
    const close = inside < 0 ? -1 : text.indexOf("}}", inside);
    if (close < 0) break;
    const action = isComment ? "" : text.slice(open + 2, close).replace(/^-|-$/g, "");
    yield { literal: text.slice(from, open), action: action.trim().replace(/\s+/g, " ") };
    from = close + 2;
  }
  yield { literal: text.slice(from), action: "" };
}
