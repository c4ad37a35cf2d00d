import { Clusters, NO_HOST } from "../kubernetes/clusters";
import { CLUSTER_SCOPED } from "../kubernetes/kinds";
import { declared, kindOf, KUBERNETES_PROVIDER, patchedKind } from "../kubernetes/objects";
import { append, indexBy } from "../model/collections";
import { quoted } from "../model/escape";
import type { Deployed, Proposed, Settled } from "../model/resources";
import type { StackName } from "../model/stack-name";
import { isProviderType, nameOf, packageOf, parseUrn, ROOT_TYPE } from "../model/urn";
import { knownText } from "../model/values";
import { StateEntry } from "../model/state-entry";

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
  /** Former names or URNs. As in Pulumi, children inherit them. */
  aliases?: (string | { name: string })[];
  /** For each input, the resources that it takes values from. */
  dependsOn?: Record<string, string[]>;
  protect?: boolean;
  ignoreChanges?: string[];
  deleteBeforeReplace?: boolean;
  retainOnDelete?: boolean;
  replaceOnChanges?: string[];
  replaceWith?: string[];
  deletedWith?: string;
  taint?: boolean;
  /** Read with `.get`, and not managed. */
  external?: boolean;
  /** Left by a failed replacement, for the next update to delete. */
  pendingDeletion?: boolean;
  /** Deleted by a failed replacement, for the next update to create. */
  pendingReplacement?: boolean;
}

const urnIn = ({ stack, project }: StackName, types: readonly string[], name: string): string =>
  `urn:pulumi:${stack}::${project}::${types.join("$")}::${name}`;

function childUrn(stack: StackName, parentUrn: string | undefined, type: string, name: string): string {
  const parent = parseUrn(parentUrn ?? "");
  return urnIn(
    stack,
    [...(parent && parent.type !== ROOT_TYPE ? [...parent.parentTypes, parent.type] : []), type],
    name,
  );
}

/** Builds the state that deploying these literals would leave, default providers included. */
export function deploy(literals: readonly ResourceLiteral[], stack: StackName): Deployed[] {
  return build(literals, stack).map(({ entry }) => entry);
}

function build(
  literals: readonly ResourceLiteral[],
  stack: StackName,
): { entry: Deployed; literal: ResourceLiteral | undefined }[] {
  const root = urnIn(stack, [ROOT_TYPE], `${stack.project}-${stack.stack}`);
  const clusters = new Clusters(NO_HOST);
  const built: ReturnType<typeof build> = [];
  const known = new Map<string, Deployed[]>();
  const add = (raw: object, literal?: ResourceLiteral): Deployed => {
    const entry = new StateEntry(raw);
    if (!entry.pendingDeletion && known.get(entry.urn)?.some((other) => !other.pendingDeletion))
      throw new TypeError(`Two resources have the URN ${quoted(entry.urn)}.`);
    built.push({ entry, literal });
    for (const key of literal ? [entry.urn, entry.name] : [entry.urn]) append(known, key, entry);
    return entry;
  };
  const find = (name: string, what: "resource" | "provider" = "resource"): Deployed => {
    const candidates = (known.get(name) ?? []).filter(({ type }) => what === "resource" || isProviderType(type));
    const entry = candidates.at(-1);
    if (!entry)
      throw new TypeError(`No ${what} is called ${quoted(name)}. It must stand in the list before those that name it.`);
    const urns = new Set(candidates.map(({ urn }) => urn));
    if (urns.size > 1)
      throw new TypeError(
        `Several resources are called ${quoted(name)}. Name one by its URN: ${[...urns].map(quoted).join(" or ")}.`,
      );
    return entry;
  };
  const defaultProvider = ({ type, version, inputs }: ResourceLiteral): Deployed => {
    const isExtension = typeof inputs?.apiVersion === "string" && type.split(":")[1] === inputs.apiVersion;
    const providerType = isExtension ? KUBERNETES_PROVIDER : `pulumi:providers:${packageOf(type)}`;
    const urn = urnIn(stack, [providerType], version ? `default_${version.replace(/[.+-]/g, "_")}` : "default");
    return known.get(urn)?.at(-1) ?? add({ urn, type: providerType, id: "default", custom: true, inputs: { version } });
  };

  for (const literal of literals) {
    const { type, name, version, component = type === ROOT_TYPE, dependsOn = {} } = literal;
    const parent = type === ROOT_TYPE ? undefined : literal.parent === undefined ? root : find(literal.parent).urn;
    const provider =
      isProviderType(type) || component
        ? undefined
        : literal.provider === undefined
          ? defaultProvider(literal)
          : find(literal.provider, "provider");
    const propertyDependencies = Object.fromEntries(
      Object.entries(dependsOn).map(([key, names]) => [key, names.map((other) => find(other).urn)]),
    );
    const raw = {
      ...literal,
      urn: literal.urn ?? childUrn(stack, parent, type, name),
      custom: !component,
      parent,
      provider: provider && `${provider.urn}::${provider.id}`,
      inputs: isProviderType(type) && version ? { ...literal.inputs, version } : literal.inputs,
      propertyDependencies,
      dependencies: Object.values(propertyDependencies).flat(),
      replaceWith: literal.replaceWith?.map((other) => find(other).urn),
      deletedWith: literal.deletedWith && find(literal.deletedWith).urn,
      delete: literal.pendingDeletion,
    };
    add({ ...raw, id: literal.id ?? idOf(new StateEntry(raw), provider, clusters) }, literal);
  }
  return built;
}

function idOf(resource: Deployed, provider: Deployed | undefined, clusters: Clusters): string {
  const kind = kindOf(resource) ?? patchedKind(resource);
  if (!kind) return resource.pendingDeletion ? `old-${resource.name}` : resource.name;
  const name = knownText(declared(resource, kind, "name")) ?? resource.name;
  const namespace =
    knownText(declared(resource, kind, "namespace")) ?? (provider && clusters.defaultNamespace(provider)) ?? "default";
  return CLUSTER_SCOPED.has(kind.groupKind) ? name : `${namespace}/${name}`;
}

/** The literals as the engine would show them to a policy. It shows no `.get`. */
export function propose(
  literals: readonly ResourceLiteral[],
  deployed: readonly Deployed[],
  stack: StackName,
): (Settled & { proposed: Proposed })[] {
  const built = build(literals, stack);
  const providers = new Map(built.map(({ entry }) => [`${entry.urn}::${entry.id}`, entry]));
  const byName = indexBy(deployed, ({ type, name }) => [`${type}::${name}`]);
  const aliasesOf = new Map<string | undefined, string[]>();
  return built
    .filter(({ entry }) => !entry.external)
    .map(({ entry, literal }) => {
      const { urn, type, name, parent, protect, ignoreChanges, inputs, dependencies } = entry;
      const own = (literal?.aliases ?? []).flatMap((alias) => {
        if (typeof alias !== "string") return childUrn(stack, parent, type, alias.name);
        return parseUrn(alias)
          ? alias
          : [childUrn(stack, parent, type, alias), ...(byName.get(`${type}::${alias}`) ?? []).map((old) => old.urn)];
      });
      // A child's name follows its parent's, if it begins with it.
      const parentName = nameOf(parent ?? "");
      const inherited = (aliasesOf.get(parent) ?? []).flatMap((former) =>
        [urn, ...own]
          .map(nameOf)
          .map((each) =>
            childUrn(
              stack,
              former,
              type,
              each.startsWith(parentName) ? nameOf(former) + each.slice(parentName.length) : each,
            ),
          ),
      );
      const aliases = [...new Set([...own, ...inherited])];
      aliasesOf.set(urn, aliases);
      const provider = providers.get(entry.providerReference ?? "");
      return {
        proposed: {
          urn,
          type,
          name,
          parent,
          protect,
          ignoreChanges,
          inputs,
          aliases,
          provider,
          conceals: (path) => entry.conceals(path),
          deleteBeforeReplace: literal?.deleteBeforeReplace,
        },
        dependencies,
        propertyDependencies: entry.propertyDependencies,
      };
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
    ...(providerReference !== undefined && {
      provider: providerReference.slice(0, providerReference.lastIndexOf("::")),
    }),
  }));
}
