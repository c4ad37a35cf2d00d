import type { ProviderReplacement, Replacement } from "../forecast/changes";
import type { World } from "../forecast/world";
import { PROPAGATION_ANNOTATION } from "../kubernetes/lifecycle";
import { deployedObject, KUBERNETES, KUBERNETES_PROVIDER } from "../kubernetes/objects";
import { CLUSTER_IDENTIFIER_SINCE } from "../kubernetes/provider-config";
import { CONFIG_MAP_MUTABLE, SECRET_MUTABLE } from "../kubernetes/replace-rules";
import { quoted, shortened } from "../model/escape";
import type { Provider, Resource } from "../model/resources";
import { isDefaultProvider } from "../model/urn";
import { holds, MASKED } from "../model/values";
import { isAtLeast, versionOf } from "../model/versions";
import { list } from "../model/words";
import { whichCluster } from "./cluster-findings";

export const RETAIN_FIRST = "set retainOnDelete on it and deploy. Then make the change.";
const ORPHAN = `undo the change, add the annotation ${PROPAGATION_ANNOTATION}: orphan, and deploy. Then make the change`;
const GIVE_PASSPHRASE = [
  "A typed passphrase does not reach a policy pack. Set PULUMI_CONFIG_PASSPHRASE or PULUMI_CONFIG_PASSPHRASE_FILE, and run it again.",
];
/** This release fills in the provider's `cluster` input, and then takes that for a change. */
const MISREADS_CLUSTER = { version: "4.5.0", use: "4.5.1" } as const;

/** How to install one version of a provider's SDK, in each language. */
export function installAdvice(name: string, version: string, component: string | undefined): string[] {
  if (component)
    return [`The version is built into ${component}: change that component's package, not the provider's.`];
  if (!/^[a-z][a-z0-9-]*$/.test(name)) return [`Install version ${version} of the provider's SDK.`];
  const major = Number.parseInt(version);
  const dotnet = name.replace(/(?:^|-)([a-z])/g, (_, letter: string) => letter.toUpperCase());
  return [
    `To get ${version} (\`holdfast doctor\` says where the other version comes from):`,
    `  npm   npm install @pulumi/${name}@${version}`,
    `  pip   pip install pulumi-${name}==${version}`,
    `  Go    go get github.com/pulumi/pulumi-${name}/sdk${major > 1 ? `/v${major}` : ""}@v${version}`,
    `  .NET  dotnet add package Pulumi.${dotnet} --version ${version}`,
    `  Java  com.pulumi:${name}:${version} in pom.xml or build.gradle`,
  ];
}

/** Whether a doubt is one that the update cannot settle either, for want of the deployed secret. */
function needsPassphrase(cause: Resource, reasons: readonly { sealed?: true }[], { start }: World): boolean {
  return start.sealed !== undefined && (reasons.some(({ sealed }) => sealed) || holds(cause.inputs, MASKED));
}

export function identifierSetting(provider: Provider): string {
  return isDefaultProvider(provider.name)
    ? `${KUBERNETES}:clusterIdentifier in the stack's configuration`
    : "the provider's clusterIdentifier";
}

/** The safe way to change a provider, or to move resources to another. */
export function providerAdvice(
  { cause, to, reasons, certainty, first, identities }: ProviderReplacement,
  world: World,
): string[] {
  const keys = reasons.map(({ key }) => key);
  const component = world.stack.broughtBy(cause);
  const doubt =
    certainty === "may" && world.start.preview
      ? ["The update decides on the real value, and blocks if that replaces anything."]
      : [];
  if (certainty === "may" && needsPassphrase(cause, reasons, world)) return GIVE_PASSPHRASE;
  if (cause.type !== KUBERNETES_PROVIDER)
    return ["Undo the change. To move, build the new cluster beside the old one, and remove the old one last."];
  if (
    keys.includes("cluster") &&
    versionOf(to) === MISREADS_CLUSTER.version &&
    versionOf(cause) !== MISREADS_CLUSTER.version
  ) {
    return [
      `Version ${MISREADS_CLUSTER.version} does this by itself, with no change to the program. Use ${MISREADS_CLUSTER.use}.`,
    ];
  }
  if (keys.includes("namespace")) return ["To keep them where they are, give each its metadata.namespace.", ...doubt];
  if (keys.includes("renderYamlToDirectory"))
    return ["To render files and keep what is live, render from a second provider, or another stack."];
  if (keys.includes("clusterIdentifier")) {
    return [
      certainty === "may"
        ? "Give clusterIdentifier a value that a preview knows: plain text, not another resource's output."
        : "Same cluster? Put clusterIdentifier back. To rename it, remove it in one deployment and add the new one in the next.",
      ...doubt,
    ];
  }
  if (component)
    return [
      `This provider belongs to ${component}, and takes no clusterIdentifier: undo the change to that component.`,
      ...doubt,
    ];
  const upgrade = isAtLeast(versionOf(to), CLUSTER_IDENTIFIER_SINCE)
    ? ""
    : `upgrade the provider to ${CLUSTER_IDENTIFIER_SINCE} or later, `;
  const which = whichCluster(identities);
  if (which && identities?.before !== identities?.after)
    return [
      which,
      "To move, deploy to the new cluster from a second provider or stack, copy the data, and remove these last.",
    ];
  const identifier = identities?.before ? quoted(identities.before) : "the cluster's own unique ID";
  return [
    `${which ?? "Same cluster?"} Undo the change, ${upgrade}set ${identifierSetting(cause)} to ${identifier}, and deploy.`,
    first ? "Then make the change, with the same clusterIdentifier on the new provider." : "Then make the change.",
    ...doubt,
  ];
}

type Remedy = readonly [applies: RegExp, lines: readonly string[]];

const mutable = (kind: string, flag: string): string[] => [
  `To edit it in place, set ${flag} on the provider, and leave immutable off. Its pods then need a restart to see the change.`,
  `Or drop its metadata.name: an auto-named ${kind} is created first, and its users roll over to it.`,
];

/** Matched against `group/Kind field`. The first that applies is given. */
const REMEDIES: readonly Remedy[] = [
  [/^\/ConfigMap (data|binaryData)$/, mutable("ConfigMap", CONFIG_MAP_MUTABLE.input)],
  [/^\/Secret (data|stringData)$/, mutable("Secret", `${SECRET_MUTABLE.input} (from ${SECRET_MUTABLE.since})`)],
  [
    /^\/Namespace /,
    [
      "A Namespace cannot be renamed. Declare the new one beside it, move workloads and data across, and remove the old one last.",
    ],
  ],
  [
    /^apps\/StatefulSet spec\./,
    [
      `To keep its pods running and its claims bound, ${ORPHAN}.`,
      "Existing claims keep their size and class: to grow one, edit the claim itself.",
    ],
  ],
  [
    /^apps\/(Deployment|DaemonSet) spec\.selector$/,
    [
      "A selector cannot change. Keep it, and put new labels on the pod template only.",
      `Or, to keep the old pods running meanwhile, ${ORPHAN}.`,
    ],
  ],
  [
    /^\/PersistentVolume(Claim)? spec\./,
    [
      "The new one starts empty. Declare a second one beside it, copy the data, and remove this one last.",
      "If you only wrote down a value that the cluster had filled in, take it out again or list it in ignoreChanges.",
    ],
  ],
  [/ (metadata\.)?(name|namespace)$/, [`To leave the old object in place, undo the change, ${RETAIN_FIRST}`]],
];

/** The safe way to make the change that replaces a resource. */
export function replacementAdvice(
  { cause, reasons, certainty, deleteFirst, ontoItself, casualties }: Replacement,
  world: World,
): string[] {
  const paths = [...new Set(reasons.map(({ path }) => path))];
  const ignore = `list ${list(paths)} in its ignoreChanges`;
  const [{ source } = { source: "forced" }] = reasons;
  if (certainty === "may" && needsPassphrase(cause, reasons, world)) return GIVE_PASSPHRASE;
  if (source === "taint") return ["To take the mark off, run `pulumi state untaint` with its URN."];
  if (ontoItself)
    return ["Set deleteBeforeReplace: true on it, or drop its metadata.name, so that the new one is a second object."];
  if (source === "type")
    return [
      `An alias keeps an object only for a resource of the same kind. Take the alias off, put the resource back, ${RETAIN_FIRST}`,
    ];
  if (source === "forced")
    return ["Drop --replace, or the replaceOnChanges, replaceWith or replacementTrigger option that asks for it."];
  if (source === "replaceOnChanges")
    return [
      "To update it in place, undo the change, drop its replaceOnChanges option, and deploy. Then make the change.",
    ];
  if (reasons.every((reason) => reason.source === "provider"))
    return [
      "No edit explains that. If the provider's version or configuration changed, undo that, and read its release notes.",
    ];
  if (reasons.every((reason) => reason.source === "drift"))
    return [`Write the live value into the program and run \`pulumi refresh\`, or ${ignore}.`];

  const object = deployedObject(cause);
  const remedy = REMEDIES.find(([applies]) => paths.some((path) => applies.test(`${object?.groupKind} ${path}`)))?.[1];
  if (certainty === "may") {
    const inPlace = /^\/(ConfigMap|Secret)$/.test(object?.groupKind ?? "") ? (remedy ?? []) : [];
    return [
      `Give it a value that a preview knows, or ${ignore}.`,
      ...inPlace,
      "The update decides on the real value, and blocks if that replaces anything.",
    ];
  }
  if (world.inventory.isCluster(cause))
    return [`Undo the change, or ${ignore}. To move, build the new cluster beside this one, and remove this one last.`];
  if (object?.name === "aws-auth" && world.stack.broughtBy(cause))
    return ["Set enableConfigMapMutable on the EKS Cluster, so that aws-auth is edited in place."];
  const takesOthers = deleteFirst && casualties.some(({ thing, within }) => !within && thing.resource !== cause);
  const fallback =
    takesOthers && object
      ? "Drop its metadata.name or deleteBeforeReplace, so that the new one is created first."
      : `Undo the change, or ${ignore}.`;
  return [...(remedy ?? [fallback])];
}

const LONGEST_ALIAS = 2000;

/** An alias that reads alike in every language's SDK. A URN is used where more than the name differs. */
export function aliasFor(old: Resource, next: Resource): string {
  const renamedOnly = old.type === next.type && old.parent === next.parent;
  // A part of a name would make an alias that matches nothing.
  if (shortened(old.name) !== old.name || (!renamedOnly && old.urn.length > LONGEST_ALIAS))
    return "an alias to its old URN, which is too long to print here. `pulumi stack --show-urns` shows it.";
  return renamedOnly ? `aliases: [{ name: ${JSON.stringify(old.name)} }]` : `aliases: [${JSON.stringify(old.urn)}]`;
}
