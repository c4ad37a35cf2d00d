import { parseXml as parse, XmlElement, type XmlError } from "@rgrove/parse-xml";
import { linesOf, Malformed } from "./data";

export type Element = XmlElement;

const sources = new WeakMap<object, string>();

/** The root element. The parser loads nothing, and expands no entity that the file defines. */
export function parseXml(text: string): Element | undefined {
  linesOf(text);
  try {
    const document = parse(text, { includeOffsets: true, ignoreUndefinedEntities: true });
    sources.set(document, text);
    return document.root ?? undefined;
  } catch (error) {
    throw new Malformed("it is not well-formed XML", (error as Partial<XmlError>).line);
  }
}

export function lineOf({ document, start }: Element): number | undefined {
  return sources
    .get(document ?? {})
    ?.slice(0, start)
    .split("\n").length;
}

/** The elements at a path of names below `root`, in any letter case. `*` is any name. */
export function select(root: Element | undefined, ...path: readonly string[]): Element[] {
  const step = (found: Element[], name: string): Element[] =>
    found
      .flatMap(({ children }) => children.filter((child) => child instanceof XmlElement))
      .filter((child) => name === "*" || child.name.toLowerCase() === name.toLowerCase());
  return path.reduce(step, root ? [root] : []);
}

/** An attribute, or the text of a child: MSBuild takes either. */
export function valueOf(element: Element | undefined, name: string): string | undefined {
  const attribute = Object.entries(element?.attributes ?? {}).find(([key]) => key.toLowerCase() === name.toLowerCase());
  return (attribute?.[1] ?? select(element, name)[0]?.text)?.trim();
}
