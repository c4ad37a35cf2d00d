// The text that a chart's secret values can put into its objects' names.
import { chartName, RELEASE_TYPE } from "../kubernetes/helm";
import { RENDERING_COMPONENTS } from "../kubernetes/kinds";
import { installedObjects } from "../kubernetes/objects";
import type { Path } from "../model/paths";
import type { Resource } from "../model/resources";
import { knownText, MASKED, type Value } from "../model/values";

/** Shorter text, such as an ordinal, stands in names by chance. */
const SHORTEST = 3;
/** This much of a secret's start in a name means that the chart has cut it short. */
const TELLING = 8;
const LONGEST_NAME = 253;
/** The keys by which charts take names, such as `fullnameOverride` and `claimName`. */
const NAMING_KEY = /(^name|^fullname|Name)(space)?(Override|Prefix|Suffix)?$/;

export function secretsInChart(chart: Resource): string[] {
  const { type, inputs } = chart;
  if (type !== RELEASE_TYPE && !RENDERING_COMPONENTS.has(type)) return [];
  const outputs = "outputs" in chart ? chart.outputs : {};
  const names = installedObjects(outputs.resourceNames, undefined).flatMap(({ name, namespace }) =>
    namespace ? [name, namespace] : name,
  );
  const isInName = (text: string): boolean => names.some((name) => name.includes(text));
  // The provider copies the files' values into `values`, and does not mark them.
  const hasSecretFiles = chart.conceals?.(["valueYamlFiles"]) === true;
  const isSecret = (path: Path): boolean => hasSecretFiles || chart.conceals?.(path) === true;

  const found: string[] = [];
  // The outputs have the values that an upgrade has reused.
  for (const [path, value] of [inputs, outputs].flatMap(({ values }) => [...entriesOf(values, ["values"])])) {
    const key = `${path.at(-1)}`;
    const text = typeof value === "number" ? `${value}` : knownText(value);
    // A value that is still encrypted cannot be looked for, so any name may hold it.
    if (value === MASKED && NAMING_KEY.test(key)) found.push(...names);
    if (text && isSecret(path)) found.push(...spellingsOf(text, isInName));
    if (path.length > 1 && isSecret([...path.slice(0, -1), "\0"]))
      found.push(...spellingsOf(key, isInName).filter(isInName));
  }
  // To hide a word of these would tell that it is also a secret. A secret name or namespace is hidden as such.
  const known = [chart.name, chartName(inputs), knownText(inputs.name), knownText(inputs.namespace)].join(" ");
  return found.filter((text) => text.length >= SHORTEST && !known.includes(text));
}

function* entriesOf(value: Value | undefined, path: Path): Generator<[Path, Value | undefined]> {
  yield [path, value];
  if (typeof value !== "object" || value === null) return;
  for (const [key, item] of Object.entries(value)) yield* entriesOf(item, [...path, key]);
}

/** Charts make text fit for a name: they lower its case, put hyphens for other marks, and cut it short. */
function spellingsOf(secret: string, isInName: (text: string) => boolean): string[] {
  const text = secret.trim().slice(0, LONGEST_NAME);
  const lower = text.toLowerCase();
  const whole = [lower, lower.replace(/[^a-z0-9.]/g, "-"), lower.replace(/[^a-z0-9]+/g, "-")];
  const starts = [text, ...whole].flatMap((each) => {
    let length = 0;
    while (length < each.length && isInName(each.slice(0, length + 1))) length++;
    return length >= TELLING || length === each.length ? each.slice(0, length) : [];
  });
  return [...whole, ...starts].map((each) => each.replace(/^-+|-+$/g, ""));
}
