// The Applications of an Argo CD ApplicationSet, as far as its spec tells.
import { isRecord, knownText, valueAt, type Properties, type Value } from "../model/values";
import { parseYaml } from "../model/yaml";
import { listOf } from "./live-objects";

/** More than a set has in practice. It bounds the work for a matrix. */
const MOST_APPLICATIONS = 10_000;
const PLACEHOLDER = /\{\{-?(.*?)-?\}\}/g;

/** What generators give for one Application. Only a list spells its parameters out. */
interface Generated {
  readonly parameters: Properties;
  /** The kinds of the generators that give the rest. */
  readonly others: readonly string[];
}

/** The `spec` of each, by name. What only the controller can fill in stays in braces, so a name can stand for many. */
export function applicationsOf(spec: Value | undefined): Map<string, Value | undefined> {
  const applications = listOf(valueAt(spec, "generators")).flatMap((generator) => {
    const own = Object.values(isRecord(generator) ? generator : {}).map((each) => valueAt(each, "template"));
    const names = [...own, valueAt(spec, "template")].map((each) => knownText(valueAt(each, "metadata", "name")));
    const name = names.find(Boolean) ?? "";
    return generatedBy(generator).map(
      (each) => [filledText(name, each), filled(valueAt(spec, "template", "spec"), each)] as const,
    );
  });
  return new Map(applications);
}

/** A pattern for the names that one of `applicationsOf` stands for. */
export function namePattern(name: string): string {
  return name.replace(PLACEHOLDER, "*");
}

function generatedBy(generator: Value): Generated[] {
  const parts = (kind: string): Generated[][] => listOf(valueAt(generator, kind, "generators")).map(generatedBy);
  const list = valueAt(generator, "list");
  const text = knownText(valueAt(list, "elementsYaml"));
  if (list !== undefined && !text?.includes("{{")) {
    const elements = [...listOf(valueAt(list, "elements")), ...listOf(parseYaml(text ?? "")?.document as Value)];
    return elements.filter(isRecord).map((parameters) => ({ parameters, others: [] }));
  }
  // In a merge, the later generators only override the parameters of the first.
  if (valueAt(generator, "merge")) return parts("merge")[0] ?? [];
  if (valueAt(generator, "matrix")) return parts("matrix").reduce(product, [{ parameters: {}, others: [] }]);
  const kinds = Object.keys(isRecord(generator) ? generator : {}).filter((key) => key !== "selector");
  return [{ parameters: {}, others: kinds }];
}

function product(left: readonly Generated[], right: readonly Generated[]): Generated[] {
  return left.slice(0, Math.ceil(MOST_APPLICATIONS / (right.length || 1))).flatMap((one) =>
    right.map((other) => ({
      parameters: { ...other.parameters, ...one.parameters },
      others: [...one.others, ...other.others].sort(),
    })),
  );
}

function filled(value: Value | undefined, generated: Generated): Value | undefined {
  if (typeof value === "string") return filledText(value, generated);
  if (Array.isArray(value)) return value.map((item) => filled(item, generated) ?? null);
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, filled(item, generated)]));
}

/** `{{app}}` and Go's `{{ .app }}` come out alike. */
function filledText(text: string, { parameters, others }: Generated): string {
  const parameter = (word: string): string | undefined => {
    const value = valueAt(parameters, word) ?? valueAt(parameters, ...word.split("."));
    return value === undefined || typeof value === "object" ? undefined : `${value}`;
  };
  return text.replace(PLACEHOLDER, (_, expression: string) => {
    const words = (expression.match(/[\w.-]+/g) ?? []).map((word) => word.replace(/^\./, ""));
    const [first = ""] = words;
    const plain = words.length === 1 ? parameter(first) : undefined;
    const decidedBy = [...words.map((word) => parameter(word) ?? word), ...others].join(" ");
    return plain ?? `{{${decidedBy.replace(/[{}\n]/g, "")}}}`;
  });
}
