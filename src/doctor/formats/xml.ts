import { linesOf, Malformed } from "./data";

export interface Element {
  readonly name: string;
  /** By their names in small letters. */
  readonly attributes: ReadonlyMap<string, string>;
  readonly children: Element[];
  readonly line: number;
  text: string;
}

const DEEPEST = 200;
const SKIPPED: readonly (readonly [open: string, close: string])[] = [
  ["<!--", "-->"],
  ["<![CDATA[", "]]>"],
  ["<?", "?>"],
  ["<!", ">"],
];

/** Enough of XML for a project file. It expands no entity and loads nothing. */
export function parseXml(text: string): Element {
  linesOf(text);
  const top: Element = { name: "", attributes: new Map(), children: [], line: 1, text: "" };
  const open = [top];
  let [position, line] = [0, 1];
  const advance = (to: number): void => {
    for (; position < to; position++) if (text[position] === "\n") line++;
  };
  const take = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = position;
    const match = pattern.exec(text);
    if (match) advance(pattern.lastIndex);
    return match;
  };
  const malformed = (): Malformed => new Malformed("it is not well-formed XML", line);

  while (position < text.length) {
    const parent = open.at(-1) ?? top;
    parent.text += take(/[^<]*/y)?.[0] ?? "";
    if (position === text.length) break;
    const skipped = SKIPPED.find(([start]) => text.startsWith(start, position));
    if (skipped) {
      const end = text.indexOf(skipped[1], position + skipped[0].length);
      if (end < 0) throw malformed();
      if (skipped[1] === "]]>") parent.text += text.slice(position + skipped[0].length, end);
      advance(end + skipped[1].length);
      continue;
    }
    const [, closing, name] = take(/<(\/?)([^\s<>/="']+)/y) ?? [];
    const attributes = new Map<string, string>();
    const element = { name: name ?? "", attributes, children: [], line, text: "" };
    for (let match; (match = take(/\s+([^\s<>/="']+)\s*=\s*("[^"]*"|'[^']*')/y));)
      attributes.set(match[1]?.toLowerCase() ?? "", match[2]?.slice(1, -1) ?? "");
    const ending = take(/\s*(\/?)>/y);
    if (!name || !ending || open.length > DEEPEST || (closing && open.pop()?.name !== name)) throw malformed();
    if (!closing) parent.children.push(element);
    if (!closing && !ending[1]) open.push(element);
  }
  const [root] = top.children;
  if (!root || open.length > 1 || top.children.length > 1) throw malformed();
  return root;
}

/** The elements at a path of names below `root`, in any letter case. */
export function select(root: Element | undefined, ...path: readonly string[]): Element[] {
  const step = (found: Element[], name: string): Element[] =>
    found.flatMap(({ children }) => children.filter((child) => child.name.toLowerCase() === name.toLowerCase()));
  return path.reduce(step, root ? [root] : []);
}

/** An attribute, or the text of a child: MSBuild takes either. */
export function valueOf(element: Element | undefined, name: string): string | undefined {
  return (element?.attributes.get(name.toLowerCase()) ?? select(element, name)[0]?.text)?.trim();
}

/** Fills in properties, to a depth and a length that end any loop. One that is not known stays as written. */
export function expand(text: string, reference: RegExp, lookUp: (name: string) => string | undefined): string {
  let result = text;
  for (let round = 0; round < 10 && result.length < 200; round++)
    result = result.replace(reference, (whole, name: string) => lookUp(name)?.slice(0, 200) ?? whole);
  return result;
}
