import validRange from "semver/ranges/valid";
import { quoted } from "../model/escape";
import { isRecord } from "../model/values";
import { parseVersion } from "../model/versions";
import { suggest } from "../model/words";

/** The part of JSON Schema that the settings use. The engine checks it too, but lets unknown keys through. */
export interface Schema {
  readonly type: "object" | "array" | "string" | "integer" | "boolean";
  readonly description?: string;
  readonly enum?: readonly (string | number)[];
  readonly format?: keyof typeof FORMATS;
  readonly minimum?: number;
  readonly maximum?: number;
  readonly items?: Schema;
  readonly properties?: Readonly<Record<string, Schema>>;
  readonly additionalProperties?: Schema | false;
  readonly required?: readonly string[];
}

/** The type of the values that a schema allows. */
export type Infer<S> = S extends { enum: readonly (infer Choice)[] }
  ? Choice
  : S extends { items: infer Item }
    ? readonly Infer<Item>[]
    : S extends { properties: infer Fields; required: readonly (infer Key)[] }
      ? Inferred<Fields> & Required<Inferred<Pick<Fields, Key & keyof Fields>>>
      : S extends { additionalProperties: infer Item extends Schema }
        ? Readonly<Record<string, Infer<Item>>>
        : S extends { type: infer Type extends keyof Scalars }
          ? Scalars[Type]
          : unknown;
export type Inferred<Fields> = { readonly [Key in keyof Fields]?: Infer<Fields[Key]> };
type Scalars = { string: string; integer: number; boolean: boolean };

export function isDate(text: string): boolean {
  return (
    /^\d{4}-\d\d-\d\d$/.test(text) && !Number.isNaN(Date.parse(text)) && new Date(text).toISOString().startsWith(text)
  );
}

const isRange = (text: string): boolean => validRange(text) !== null;

const FORMATS = {
  date: [isDate, "a date such as 2027-01-31"],
  semver: [(text: string) => parseVersion(text) !== undefined, "a version such as 4.25.0"],
  "semver-range": [isRange, "a semver range such as ^4.25.0"],
  downgrade: [
    (text: string) => text === "none" || text === "patch" || isRange(text),
    '"none", "patch" or a semver range',
  ],
} as const;

const TYPES: Record<Schema["type"], readonly [(value: unknown) => boolean, string]> = {
  object: [isRecord, "an object"],
  array: [Array.isArray, "a list"],
  string: [(value) => typeof value === "string" && value.trim() !== "", "text that is not empty"],
  integer: [Number.isInteger, "a whole number"],
  boolean: [(value) => typeof value === "boolean", "true or false"],
};

/** Everything that is wrong with a value, each error with its place. */
export function errorsIn(value: unknown, schema: Schema, place: string): string[] {
  const mustBe = (what: string): string[] => [
    `${place} must be ${what}${typeof value === "object" ? "" : `, not ${quoted(`${value as string}`)}`}.`,
  ];
  const [isType, typeName] = TYPES[schema.type];
  if (!isType(value)) return mustBe(typeName);
  if (schema.enum && !schema.enum.includes(value as string))
    return mustBe(schema.enum.map((option) => JSON.stringify(option)).join(" or "));
  if (schema.format && !FORMATS[schema.format][0](value as string)) return mustBe(FORMATS[schema.format][1]);
  if (schema.minimum !== undefined && (value as number) < schema.minimum) return mustBe(`at least ${schema.minimum}`);
  if (schema.maximum !== undefined && (value as number) > schema.maximum) return mustBe(`at most ${schema.maximum}`);
  const { items, properties = {}, additionalProperties, required = [] } = schema;
  if (Array.isArray(value))
    return items ? value.flatMap((item, index) => errorsIn(item, items, `${place}[${index}]`)) : [];
  if (!isRecord(value)) return [];
  const missing = required.filter((key) => value[key] === undefined).map((key) => `${place} needs ${quoted(key)}.`);
  return missing.concat(
    Object.entries(value).flatMap(([key, item]) => {
      const known = Object.hasOwn(properties, key) ? properties[key] : additionalProperties;
      if (known) return item === undefined ? [] : errorsIn(item, known, `${place}.${key}`);
      return [`${place} has no setting ${quoted(key)}. ${suggest(key, Object.keys(properties))}`];
    }),
  );
}
