// A secret name still stands in its resource's ID, in the cluster, and in the names of what is made from it.
import { declared, identityPath, kindOf, KUBERNETES_PROVIDER, objectAt, patchedKind } from "../kubernetes/objects";
import type { Resource } from "../model/resources";
import { knownText } from "../model/values";
import { secretsInChart } from "./chart-secrets";

/** Every cluster has these, so they tell nothing. They are marked secret along with the rest of a secret `metadata`. */
const PUBLIC = /^(default|kube-(system|public|node-lease))$/;
/** A secret of this length is taken out even from the middle of a word. */
const UNMISTAKABLE = 8;
/** Where a chart's shorter secret is a part of a name, and no word of a sentence: after a kind, a quote, `/` or `-`. */
const NAME_BEFORE = '(?<=^|[-/."]|\\b[A-Z]\\w+ |--namespace )';

interface Owner {
  readonly field: "name" | "namespace" | "secret value";
  /** The logical name of its resource, or its kind where that name would give the secret away. */
  readonly resource: string;
  readonly isPublic: boolean;
}

/** Takes secret names and namespaces out of text, and puts their resources' logical names there. */
export class SecretNames {
  readonly #owners = new Map<string, Owner>();
  /** Most runs print nothing, so a resource is looked at only once something is. */
  #unread: Resource[];
  #pattern: RegExp | undefined;

  constructor(resources: readonly Resource[]) {
    this.#unread = [...resources];
  }

  add(resource: Resource): void {
    if (resource.conceals) this.#unread.push(resource);
  }

  /** For a sentence: `[name of uploads]`. */
  readonly inText = (text: string): string => this.#replace(text, (owner) => `[${owner.field} of ${owner.resource}]`);

  /** For a field that holds only a name. */
  readonly inName = (name: string): string => this.#replace(name, (owner) => owner.resource);

  #replace(text: string, standIn: (owner: Owner) => string): string {
    if (this.#unread.length) this.#read();
    return this.#pattern ? text.replace(this.#pattern, (secret) => standIn(this.#owners.get(secret) as Owner)) : text;
  }

  #read(): void {
    for (const resource of this.#unread) {
      const inChart = secretsInChart(resource).map((value) => ({ field: "secret value" as const, value }));
      const secrets = [...secretsOf(resource), ...inChart];
      for (const { field, value } of secrets) {
        // One that is its resource's whole logical name stands in the URN, which is never secret.
        const isPublic = value === resource.name;
        // A chart names each child after its object.
        const isTelling = secrets.some((each) => resource.name.includes(each.value));
        const owner = {
          field,
          isPublic,
          resource: isTelling ? (resource.type.split(":").at(-1) ?? "") : resource.name,
        };
        if (field === "name" || !this.#owners.has(value)) this.#owners.set(value, owner);
      }
    }
    this.#unread = [];
    const secrets = [...this.#owners].filter(([value, { isPublic }]) => !isPublic && !PUBLIC.test(value));
    const patterns = secrets
      .sort(([a], [b]) => b.length - a.length)
      .map(([value, { field }]) => {
        const literal = value.replace(/[^\w\s]/g, "\\$&");
        if (value.length >= UNMISTAKABLE) return literal;
        if (field !== "secret value") return `(?<![A-Za-z0-9])${literal}(?![A-Za-z0-9])`;
        return `${NAME_BEFORE}${literal}(?![a-z])|(?<![A-Za-z])${literal}(?=[-/])`;
      });
    this.#pattern = patterns.length ? new RegExp(patterns.join("|"), "g") : undefined;
  }
}

function secretsOf(resource: Resource): { field: Owner["field"]; value: string }[] {
  if (resource.type === KUBERNETES_PROVIDER) {
    const value = resource.conceals?.(["namespace"]) ? knownText(resource.inputs.namespace) : undefined;
    return value ? [{ field: "namespace", value }] : [];
  }
  const kind = kindOf(resource) ?? patchedKind(resource);
  if (!kind) return [];
  return (["name", "namespace"] as const).flatMap((field) => {
    if (!resource.conceals?.(identityPath(kind, field))) return [];
    const value = "id" in resource ? objectAt(resource, kind)[field] : knownText(declared(resource, kind, field));
    return value ? [{ field, value }] : [];
  });
}
