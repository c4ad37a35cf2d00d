import { Clusters, NO_HOST } from "../kubernetes/clusters";
import { CLUSTER_SCOPED } from "../kubernetes/kinds";
import { declared, kindOf } from "../kubernetes/objects";
import { CannotJudge } from "../model/errors";
import type { Deployed, Proposed } from "../model/resources";
import { isProviderType, packageOf, parseUrn, ROOT_TYPE } from "../model/urn";
import { knownText } from "../model/values";
import { quoted } from "../report/escape";
import type { StackName } from "../settings/stack-name";
import { StateEntry } from "../state/entry";

/** A resource in a test. It names others by their logical name, or by their URN where a name is not unique. */
export interface ResourceLiteral {
  /** A type token: `kubernetes:apps/v1:Deployment`, `pulumi:providers:kubernetes`. */
  type: string;
  name: string;
  inputs?: Record<string, unknown>;
  /** The live object. By default it is as the inputs say. */
  outputs?: Record<string, unknown>;
  id?: string;
  /** By default, made from the type, name and parent. */
  urn?: string;
  /** An explicit provider. Without one, the resource has its package's default provider. */
  provider?: string;
  /** The version of this provider, or of this resource's default provider. */
  version?: string;
  component?: boolean;
  parent?: string;
  aliases?: string[];
  /** For each input, the resources that it takes values from. */
  dependsOn?: Record<string, string[]>;
  protect?: boolean;
  ignoreChanges?: string[];
  deleteBeforeReplace?: boolean;
  retainOnDelete?: boolean;
  replaceOnChanges?: string[];
  replaceWith?: string[];
  taint?: boolean;
  /** Left by a failed replacement, for the next update to delete. */
  pendingDeletion?: boolean;
}

/** Builds the state that deploying these literals would leave, default providers included. */
export function deploy(literals: readonly ResourceLiteral[], { stack, project }: StackName): Deployed[] {
  const urnOf = (types: readonly string[], name: string): string => `urn:pulumi:${stack}::${project}::${types.join("$")}::${name}`;
  const root = urnOf([ROOT_TYPE], `${project}-${stack}`);
  const clusters = new Clusters(NO_HOST);
  const entries: Deployed[] = [];
  const known = new Map<string, Deployed>();
  const add = (raw: object): Deployed => {
    const entry = new StateEntry(raw);
    entries.push(entry);
    known.set(entry.urn, entry).set(entry.name, entry);
    return entry;
  };
  const find = (name: string): Deployed => {
    const entry = known.get(name);
    if (!entry) throw new CannotJudge(`no resource before it in the list is called ${quoted(name)}`);
    return entry;
  };
  const defaultProvider = ({ type, version }: ResourceLiteral): Deployed => {
    const providerType = `pulumi:providers:${packageOf(type)}`;
    const urn = urnOf([providerType], version ? `default_${version.replace(/[.+-]/g, "_")}` : "default");
    return known.get(urn) ?? add({ urn, type: providerType, id: "default", custom: true, inputs: { version } });
  };

  for (const literal of literals) {
    const { type, name, version, component = type === ROOT_TYPE, dependsOn = {} } = literal;
    const parent = literal.parent === undefined ? undefined : parseUrn(find(literal.parent).urn);
    const provider = isProviderType(type) || component ? undefined : literal.provider === undefined ? defaultProvider(literal) : find(literal.provider);
    const propertyDependencies = Object.fromEntries(Object.entries(dependsOn).map(([key, names]) => [key, names.map((other) => find(other).urn)]));
    const raw = {
      ...literal,
      urn: literal.urn ?? urnOf([...(parent && parent.type !== ROOT_TYPE ? [...parent.parentTypes, parent.type] : []), type], name),
      custom: !component,
      parent: type === ROOT_TYPE ? undefined : literal.parent === undefined ? root : find(literal.parent).urn,
      provider: provider && `${provider.urn}::${provider.id}`,
      inputs: isProviderType(type) && version ? { ...literal.inputs, version } : literal.inputs,
      propertyDependencies,
      dependencies: Object.values(propertyDependencies).flat(),
      replaceWith: literal.replaceWith?.map((other) => find(other).urn),
      delete: literal.pendingDeletion,
    };
    add({ ...raw, id: literal.id ?? idOf(new StateEntry(raw), provider, clusters) });
  }
  return entries;
}

function idOf(resource: Deployed, provider: Deployed | undefined, clusters: Clusters): string {
  const kind = kindOf(resource);
  if (!kind) return resource.pendingDeletion ? `old-${resource.name}` : resource.name;
  const name = knownText(declared(resource, kind, "name")) ?? resource.name;
  const namespace = knownText(declared(resource, kind, "namespace")) ?? (provider && clusters.defaultNamespace(provider)) ?? "default";
  return CLUSTER_SCOPED.has(kind.groupKind) ? name : `${namespace}/${name}`;
}

/** The literals as the engine would show them to a policy. An alias is a deployed resource's name or URN. */
export function propose(literals: readonly ResourceLiteral[], deployed: readonly Deployed[], stack: StackName): { proposed: Proposed; dependencies: readonly string[] }[] {
  const entries = deploy(literals, stack);
  const providers = new Map(entries.map((entry) => [`${entry.urn}::${entry.id}`, entry]));
  let position = 0;
  return entries.map((entry) => {
    const literal = literals[position]?.type === entry.type && literals[position]?.name === entry.name ? literals[position++] : undefined;
    const aliases = (literal?.aliases ?? []).map((alias) => deployed.find((old) => old.name === alias && old.custom === entry.custom)?.urn ?? alias);
    const { urn, type, name, parent, protect, ignoreChanges, inputs, dependencies } = entry;
    const provider = providers.get(entry.providerReference ?? "");
    return { proposed: { urn, type, name, parent, protect, ignoreChanges, inputs, aliases, provider, deleteBeforeReplace: literal?.deleteBeforeReplace }, dependencies };
  });
}

/** Deployed resources as literals that declare them unchanged. */
export function toLiterals(deployed: readonly Deployed[]): ResourceLiteral[] {
  const live = deployed.filter((resource) => !resource.pendingDeletion && !resource.external);
  const urns = new Set(live.map(({ urn }) => urn));
  return live.map(({ urn, type, name, inputs, custom, parent, protect, ignoreChanges, providerReference }) => ({
    urn,
    type,
    name,
    inputs: structuredClone(inputs),
    component: !custom,
    protect,
    ignoreChanges: [...ignoreChanges],
    ...(parent !== undefined && urns.has(parent) && { parent }),
    ...(providerReference !== undefined && { provider: providerReference.slice(0, providerReference.lastIndexOf("::")) }),
  }));
}
