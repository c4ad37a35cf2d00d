import { CannotJudge } from "../model/errors";
import { LIMITS } from "../model/limits";
import { isRecord, type Properties } from "../model/values";

export type Document = "preview" | "export";

const NAMES = {
  preview: "the output of `pulumi preview --json`",
  export: "a state export",
  plan: "a saved plan",
  events: "a stream of engine events",
  checkpoint: "a backend's checkpoint file",
} as const;
const REMEDIES = {
  preview: "Make one with `pulumi preview --json --show-sames`.",
  export: "Make one with `pulumi stack export`.",
} as const;

/** How each of Pulumi's documents opens. */
const OPENING =
  /\{\s*"(?:config|steps|diagnostics|duration|changeSummary|version|manifest|resourcePlans|deployment|sequence)"\s*:/g;
/** A document that ends before its first value. */
const STUMP = /(?:^|\n)\{\s*(?:"\w*"?\s*)?$/;
const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_MAP, CLOSE_MAP] = Buffer.from('"\\,[]{}');

/** The text is not a whole document. Another try may give one. */
export class Garbled extends CannotJudge {}

function kindOf(document: Properties): keyof typeof NAMES | undefined {
  if ("deployment" in document) return "export";
  if ("checkpoint" in document) return "checkpoint";
  if ("resourcePlans" in document || "manifest" in document) return "plan";
  if ("sequence" in document) return "events";
  return "steps" in document || "diagnostics" in document || "changeSummary" in document ? "preview" : undefined;
}

/** Finds the one wanted document in UTF-8 text, whatever log lines stand before and after it. */
export function readSavedJson(bytes: Buffer, wanted: Document): Properties {
  const text = bytes.toString();
  if (!/\S/.test(text))
    throw new Garbled("it is empty", `The command that was to write it may have failed. ${REMEDIES[wanted]}`);
  let found: Properties | undefined;
  let other: keyof typeof NAMES | undefined;
  for (const document of documentsIn(text, wanted)) {
    const kind = kindOf(document);
    if (kind !== wanted) other ??= kind;
    else if (found)
      throw new CannotJudge(
        `it holds ${NAMES[wanted]} more than once`,
        "Write the file anew, rather than appending to it.",
      );
    else found = document;
  }
  if (found) return found;
  if (other) throw new CannotJudge(`it is ${NAMES[other]}, not ${NAMES[wanted]}`, REMEDIES[wanted]);
  if (wanted === "preview" && /^Previewing /m.test(text))
    throw new CannotJudge("it is a preview that was made without --json", REMEDIES[wanted]);
  // A preview that fails before its first step writes an empty document, or none.
  if (/^error: /m.test(text) || (wanted === "preview" && /^\{\s*(\}|"config":)/m.test(text))) {
    throw new Garbled(
      `the ${wanted} failed before it gave any resource`,
      `Run \`pulumi ${wanted === "export" ? "stack " : ""}${wanted}\` to see why.`,
    );
  }
  throw new Garbled(`it is not ${NAMES[wanted]}`, REMEDIES[wanted]);
}

function* documentsIn(text: string, wanted: Document): Generator<Properties> {
  const cutOff = (): Garbled =>
    new Garbled("its JSON is cut off", `Save it again, once the ${wanted} has run to its end.`);
  const opening = new RegExp(OPENING);
  // A tool may have put a key of its own first.
  let start = /^\s*\{\s*"/.test(text) ? text.indexOf("{") : opening.exec(text)?.index;
  while (start !== undefined) {
    const end = endOf(text, start);
    if (end === undefined) throw cutOff();
    const document = parse(text.slice(start, end));
    if (!document)
      throw new Garbled(
        "its JSON is malformed, or has other output mixed into it",
        "Save standard output alone, without standard error.",
      );
    yield document;
    opening.lastIndex = end;
    start = opening.exec(text)?.index;
  }
  if (STUMP.test(text.slice(-100))) throw cutOff();
}

/** Where the object at `start` ends. The limits are checked here, since JSON.parse would run out of memory first. */
function endOf(text: string, start: number): number | undefined {
  let depth = 0;
  let values = 0;
  for (let index = start; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code === QUOTE) {
      index = closingQuote(text, index);
    } else if (code === CLOSE_MAP || code === CLOSE_LIST) {
      if (--depth === 0) return index + 1;
    } else if (code === COMMA || code === OPEN_MAP || code === OPEN_LIST) {
      if (code !== COMMA && ++depth > LIMITS.nesting)
        throw new CannotJudge(`it is nested more than ${LIMITS.nesting} deep`);
      if (++values > LIMITS.documentValues)
        throw new CannotJudge(`it holds more than ${LIMITS.documentValues} values`, "Split the stack.");
    }
  }
  return undefined;
}

/** A quote after an odd number of backslashes is part of the string. */
function closingQuote(text: string, opening: number): number {
  for (let index = text.indexOf('"', opening + 1); index >= 0; index = text.indexOf('"', index + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(index - backslashes - 1) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return index;
  }
  return text.length;
}

function parse(text: string): Properties | undefined {
  try {
    const document: unknown = JSON.parse(text);
    return isRecord(document) ? document : undefined;
  } catch {
    return undefined;
  }
}
