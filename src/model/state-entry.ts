import { CannotJudge } from "./errors";
import type { Deployed } from "./resources";
import { nameOf } from "./urn";
import {
  asSecret,
  decode,
  decodeProperties,
  holds,
  isRecord,
  isSecret,
  MASKED,
  UNKNOWN,
  type Properties,
  type Value,
} from "./values";

const NONE: readonly string[] = [];

/** One resource as the engine writes it, in a state export or in a preview's step. Properties are decoded on first use. */
export class StateEntry implements Deployed {
  readonly urn: string;
  readonly type: string;
  readonly id: string;
  readonly parent: string | undefined;
  readonly providerReference: string | undefined;
  readonly created: string | undefined;
  readonly modified: string | undefined;
  readonly custom: boolean;
  readonly protect: boolean;
  readonly external: boolean;
  readonly retainOnDelete: boolean;
  readonly pendingDeletion: boolean;
  readonly pendingReplacement: boolean;
  readonly tainted: boolean;
  readonly dependencies: readonly string[];
  readonly ignoreChanges: readonly string[];
  readonly replaceOnChanges: readonly string[];
  readonly replacedWith: readonly string[];
  readonly deletedWith: string | undefined;
  readonly propertyDependencies: Readonly<Record<string, readonly string[]>>;
  // Private, so that logging or serialising an entry cannot spill a secret.
  #raw: Properties;
  #sealed: StateEntry | undefined;
  #inputs: Properties | undefined;
  #outputs: Properties | undefined;

  constructor(raw: unknown) {
    if (!isRecord(raw)) throw malformed("entry");
    this.#raw = raw;
    this.urn = text(raw.urn, "urn") ?? "";
    this.type = text(raw.type, "type") ?? "";
    if (!this.urn.startsWith("urn:pulumi:")) throw malformed("urn");
    if (!this.type) throw malformed("type");
    this.id = text(raw.id, "id") ?? "";
    this.parent = text(raw.parent, "parent");
    this.providerReference = text(raw.provider, "provider");
    this.created = text(raw.created, "created");
    this.modified = text(raw.modified, "modified");
    this.custom = flag(raw.custom, "custom");
    this.protect = flag(raw.protect, "protect");
    this.external = flag(raw.external, "external") || text(raw.viewOf, "viewOf") !== undefined;
    this.retainOnDelete = flag(raw.retainOnDelete, "retainOnDelete");
    this.pendingDeletion = flag(raw.delete, "delete");
    this.pendingReplacement = flag(raw.pendingReplacement, "pendingReplacement");
    this.tainted = flag(raw.taint, "taint");
    this.dependencies = texts(raw.dependencies, "dependencies");
    this.ignoreChanges = texts(raw.ignoreChanges, "ignoreChanges");
    this.replaceOnChanges = texts(raw.replaceOnChanges, "replaceOnChanges");
    const replaceWith = texts(raw.replaceWith, "replaceWith");
    const deletedWith = text(raw.deletedWith, "deletedWith");
    this.replacedWith = deletedWith ? [...replaceWith, deletedWith] : replaceWith;
    this.deletedWith = deletedWith;
    record(raw.inputs, "inputs");
    record(raw.outputs, "outputs");
    const byProperty: Record<string, readonly string[]> = {};
    for (const [key, urns] of Object.entries(record(raw.propertyDependencies, "propertyDependencies"))) {
      if (texts(urns, "propertyDependencies").length && key !== "__proto__") byProperty[key] = urns as string[];
    }
    this.propertyDependencies = byProperty;
  }

  get name(): string {
    return nameOf(this.urn);
  }

  get inputs(): Properties {
    return (this.#inputs ??= decodeProperties(withoutBulk(this.#raw.inputs)));
  }

  get outputs(): Properties {
    return (this.#outputs ??= decodeProperties(withoutBulk(this.#raw.outputs)));
  }

  get rawInputs(): Properties {
    return record(this.#raw.inputs, "inputs");
  }

  get rawOutputs(): Properties {
    return record(this.#raw.outputs, "outputs");
  }

  get replacementTrigger(): Value {
    return decode(this.#raw.replacementTrigger);
  }

  presume(known: Properties): Deployed | undefined {
    const sealed = this.#raw;
    const inputs = unsealed(sealed.inputs, known);
    const opened = decodeProperties(inputs);
    const outputs = unsealed(sealed.outputs, { ...opened, __inputs: opened });
    if (inputs === sealed.inputs && outputs === sealed.outputs) return this.#sealed;
    this.#sealed ??= new StateEntry(sealed);
    this.#raw = { ...sealed, inputs, outputs };
    this.#inputs = undefined;
    this.#outputs = undefined;
    return this.#sealed;
  }

  isSecretAt(path: readonly (string | number)[]): boolean {
    let value = this.#raw.inputs;
    for (const key of path) {
      if (isSecret(value)) return true;
      value = typeof value === "object" && value !== null ? (value as Properties)[key] : undefined;
    }
    return holdsSecret(value);
  }

  conceals(path: readonly (string | number)[]): boolean {
    const { inputs, outputs, additionalSecretOutputs: named } = this.#raw;
    return (
      (Array.isArray(named) && named.includes(path[0] ?? "")) ||
      touchesSecret(inputs, path) ||
      touchesSecret(outputs, path)
    );
  }
}

/** Leaves out what is large and that nothing reads. */
function withoutBulk(properties: unknown): unknown {
  if (!isRecord(properties)) return properties;
  const { metadata } = properties;
  const nameOnly = (entry: Value): Properties => ({ manager: isRecord(entry) ? entry.manager : undefined });
  const lean =
    isRecord(metadata) && Array.isArray(metadata.managedFields)
      ? { ...metadata, managedFields: metadata.managedFields.map(nameOnly) }
      : metadata;
  return { ...properties, metadata: lean, __inputs: undefined, __internal: undefined };
}

/** `raw` itself, unless it holds an encrypted secret for which `known` has a value. That value stays marked secret. */
function unsealed(raw: Value | undefined, known: Value | undefined): Value | undefined {
  if (typeof raw !== "object" || raw === null || known === undefined) return raw;
  if (isSecret(raw))
    return "ciphertext" in raw && !holds(decode(known), UNKNOWN) && !holds(known, MASKED) ? asSecret(known) : raw;
  if (typeof known !== "object" || known === null) return raw;
  const entries = Object.entries(raw).map(([key, item]) => [key, unsealed(item, (known as Properties)[key])] as const);
  if (entries.every(([key, item]) => item === (raw as Properties)[key])) return raw;
  return Array.isArray(raw) ? entries.map(([, item = null]) => item) : Object.fromEntries(entries);
}

function holdsSecret(value: Value | undefined): boolean {
  return isSecret(value) || (typeof value === "object" && value !== null && Object.values(value).some(holdsSecret));
}

/** Whether a secret lies on the way to `path`, or in what is there. */
export function touchesSecret(value: Value | undefined, [key, ...rest]: readonly (string | number)[]): boolean {
  if (key === undefined || isSecret(value)) return holdsSecret(value);
  if (typeof value !== "object" || value === null) return false;
  return (key === "*" ? Object.values(value) : [(value as Properties)[key]]).some((item) => touchesSecret(item, rest));
}

function malformed(field: string): CannotJudge {
  return new CannotJudge(`a resource in it has a malformed "${field}"`);
}

function text(value: Value | undefined, field: string): string | undefined {
  if (value === undefined || value === null || value === "") return undefined;
  if (typeof value !== "string") throw malformed(field);
  return value;
}

function flag(value: Value | undefined, field: string): boolean {
  if (value !== undefined && value !== null && typeof value !== "boolean") throw malformed(field);
  return value === true;
}

function texts(value: Value | undefined, field: string): readonly string[] {
  if (value === undefined || value === null) return NONE;
  if (!Array.isArray(value) || !value.every((item) => typeof item === "string")) throw malformed(field);
  return value;
}

function record(value: Value | undefined, field: string): Properties {
  if (value !== undefined && value !== null && !isRecord(value)) throw malformed(field);
  return value ?? {};
}
