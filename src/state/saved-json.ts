import { CannotJudge } from "../model/errors";
import { isRecord, type Properties } from "../model/values";
import { decodeText } from "./small-file";

export type Document = "preview" | "export";

const NAMES = {
  preview: "the output of `pulumi preview --json`",
  export: "a state export",
  plan: "a saved plan",
  events: "a stream of engine events",
  checkpoint: "a backend's checkpoint file",
} as const;

/** How each of Pulumi's documents opens. */
const OPENING = /\{\s*"(?:config|steps|diagnostics|duration|changeSummary|version|manifest|resourcePlans|deployment|sequence)"\s*:/g;
const MOST_OPENINGS = 1000;

function kindOf(document: Properties): keyof typeof NAMES | undefined {
  if ("deployment" in document) return "export";
  if ("checkpoint" in document) return "checkpoint";
  if ("resourcePlans" in document || "manifest" in document) return "plan";
  if ("sequence" in document) return "events";
  return "steps" in document || "diagnostics" in document || "changeSummary" in document ? "preview" : undefined;
}

/** Finds the one wanted document in a file, whatever log lines stand before and after it. */
export function readSavedJson(bytes: Buffer, wanted: Document): Properties {
  const text = decodeText(bytes);
  if (!/\S/.test(text)) throw new CannotJudge("it is empty");
  const whole = parse(text);
  const documents = whole ? [whole] : embedded(text);
  const [found, another] = documents.filter((document) => kindOf(document) === wanted);
  if (another) throw new CannotJudge(`it holds ${NAMES[wanted]} more than once`, "Write the file anew, rather than appending to it.");
  if (found) return found;
  const other = documents.map(kindOf).find((kind) => kind !== undefined);
  const remedy = wanted === "preview" ? "Make one with `pulumi preview --json --show-sames`." : "Make one with `pulumi stack export`.";
  throw new CannotJudge(other ? `it is ${NAMES[other]}, not ${NAMES[wanted]}` : `it is not ${NAMES[wanted]}`, remedy);
}

function embedded(text: string): Properties[] {
  const documents: Properties[] = [];
  const opening = new RegExp(OPENING);
  for (let match = opening.exec(text); match && documents.length < MOST_OPENINGS; match = opening.exec(text)) {
    const end = closingBrace(text, match.index);
    const document = end === undefined ? undefined : parse(text.slice(match.index, end));
    if (!document) throw new CannotJudge(end === undefined ? "its JSON is cut off" : "its JSON is malformed, or has other output mixed into it");
    documents.push(document);
    opening.lastIndex = end ?? text.length;
  }
  if (!documents.length && /^\s*\{[^}]*$/.test(text)) throw new CannotJudge("its JSON is cut off");
  return documents;
}

function closingBrace(text: string, start: number): number | undefined {
  let [depth, inString] = [0, false];
  for (let index = start; index < text.length; index++) {
    const character = text[index];
    if (character === '"') inString = !inString;
    else if (inString) index += character === "\\" ? 1 : 0;
    else if (character === "{") depth++;
    else if (character === "}" && --depth === 0) return index + 1;
  }
  return undefined;
}

function parse(text: string): Properties | undefined {
  try {
    const document: unknown = JSON.parse(text);
    return isRecord(document) ? document : undefined;
  } catch {
    return undefined;
  }
}
