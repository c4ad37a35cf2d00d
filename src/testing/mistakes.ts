import { quoted } from "../model/escape";
import { isRecord } from "../model/values";
import { suggest } from "../model/words";
import type { Answers, ProviderAnswer } from "./answers";
import type { ChartAnswer } from "./chart-answers";
import { isClusterAnswers } from "./cluster-answers";
import type { ResourceLiteral } from "./literals";
import type { Scenario } from "./scenario";

type Shape = readonly [fits: (value: unknown) => boolean, name: string];

const isText = (value: unknown): boolean => typeof value === "string";
const isTexts = (value: unknown): boolean => Array.isArray(value) && value.every(isText);

const TEXT: Shape = [isText, "text"];
const TEXTS: Shape = [isTexts, "a list of text"];
const FLAG: Shape = [(value) => typeof value === "boolean", "true or false"];
const OBJECT: Shape = [isRecord, "an object"];
const RESOURCES: Shape = [
  (value) => Array.isArray(value) || (isRecord(value) && "deployment" in value),
  "a list of resources, or a parsed state export",
];

const SCENARIO: Record<keyof Scenario, Shape> = {
  deployed: RESOURCES,
  proposed: RESOURCES,
  config: OBJECT,
  settings: OBJECT,
  stackConfig: OBJECT,
  env: OBJECT,
  files: OBJECT,
  answers: OBJECT,
  stack: [
    (value) => typeof value === "string" && /^[^/]+(\/[^/]+){0,2}$/.test(value),
    "stack, project/stack or organisation/project/stack",
  ],
  preview: FLAG,
  now: [(value) => Number.isFinite((value as Partial<Date> | null)?.getTime?.()), "a valid Date"],
};

const LITERAL: Record<keyof ResourceLiteral, Shape> = {
  type: [
    (value) => typeof value === "string" && /^[^:]+(:[^:]+)+$/.test(value),
    'a type token such as "kubernetes:apps/v1:Deployment"',
  ],
  name: TEXT,
  inputs: OBJECT,
  outputs: OBJECT,
  id: TEXT,
  urn: TEXT,
  provider: TEXT,
  version: TEXT,
  component: FLAG,
  parent: TEXT,
  aliases: [
    (value) =>
      Array.isArray(value) &&
      value.every(
        (alias) => isText(alias) || (isRecord(alias) && isText(alias.name) && Object.keys(alias).length === 1),
      ),
    "a list of names, URNs or { name }",
  ],
  dependsOn: [
    (value) => isRecord(value) && Object.values(value).every(isTexts),
    'an object such as { metadata: ["shop"] }',
  ],
  protect: FLAG,
  ignoreChanges: TEXTS,
  deleteBeforeReplace: FLAG,
  retainOnDelete: FLAG,
  replaceOnChanges: TEXTS,
  replaceWith: TEXTS,
  deletedWith: TEXT,
  taint: FLAG,
  external: FLAG,
  pendingDeletion: FLAG,
  pendingReplacement: FLAG,
};

const ANSWERS: Record<keyof Answers, Shape> = {
  provider: OBJECT,
  chart: OBJECT,
  checkout: [(value) => isRecord(value) && isText(value.commit), "an object with a commit"],
  cluster: [
    isClusterAnswers,
    "a list of manifests, each with apiVersion, kind and metadata.name, or such lists by server",
  ],
};
const MANIFESTS: Shape = [(value) => Array.isArray(value) && value.every(isRecord), "a list of manifests"];
const CHART_ANSWER: Record<keyof ChartAnswer, Shape> = { proposed: MANIFESTS, deployed: MANIFESTS, unanswered: TEXT };
const PROVIDER_ANSWER: Record<keyof ProviderAnswer, Shape> = { replacedBy: TEXTS, deleteFirst: FLAG, unanswered: TEXT };

export const FIELDS = { scenario: Object.keys(SCENARIO), literal: Object.keys(LITERAL) };

/** A field that is misspelt would be passed over, and the test would pass for the wrong reason. */
export function refuseMistakes(scenario: Scenario): void {
  check(scenario, SCENARIO, ["deployed", "proposed"], "scenario");
  check(scenario.answers ?? {}, ANSWERS, [], "answers");
  for (const [name, answer] of Object.entries(scenario.answers?.provider ?? {}))
    check(answer, PROVIDER_ANSWER, [], `answers.provider[${quoted(name)}]`);
  for (const [name, answer] of Object.entries(scenario.answers?.chart ?? {}))
    check(answer, CHART_ANSWER, [], `answers.chart[${quoted(name)}]`);
  for (const side of ["deployed", "proposed"] as const) {
    const resources: unknown = scenario[side];
    if (Array.isArray(resources))
      for (const [index, literal] of resources.entries())
        check(literal, LITERAL, ["type", "name"], `${side}[${index}]`);
  }
}

function check(
  given: unknown,
  shapes: Readonly<Record<string, Shape>>,
  required: readonly string[],
  place: string,
): void {
  if (!isRecord(given)) throw new TypeError(`${place} must be an object.`);
  const stranger = Object.keys(given).find((key) => !Object.hasOwn(shapes, key));
  if (stranger !== undefined)
    throw new TypeError(`${place} has no field ${quoted(stranger)}. ${suggest(stranger, Object.keys(shapes))}`);
  for (const [key, [fits, name]] of Object.entries(shapes)) {
    if ((given[key] !== undefined || required.includes(key)) && !fits(given[key]))
      throw new TypeError(`${place}.${key} must be ${name}.`);
  }
}
