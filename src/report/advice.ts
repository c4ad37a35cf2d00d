import type { WholeLoss } from "../cascade/casualties";
import type { ProviderReplacement, Replacement } from "../losses/loss";
import type { Reason } from "../plan/plan";
import type { RunContext } from "../inventory/run-context";
import { managedCluster } from "../kubernetes/managed-clusters";
import {
  deployedObject,
  isAutoNamed,
  kindOf,
  KUBERNETES,
  KUBERNETES_PROVIDER,
  type ObjectName,
} from "../kubernetes/objects";
import { CLUSTER_IDENTIFIER_SINCE } from "../kubernetes/provider-config";
import { CONFIG_MAP_MUTABLE, SECRET_MUTABLE } from "../kubernetes/replace-rules";
import { quoted } from "../model/escape";
import type { Deployed, Provider } from "../model/resources";
import { isDefaultProvider } from "../model/urn";
import { holds, MASKED } from "../model/values";
import { isAtLeast, versionOf } from "../model/versions";
import { list } from "../model/words";
import { whichCluster } from "./cluster-findings";
import { SPELLINGS } from "./languages";
import { SAFE_WAYS } from "./safe-ways";
import { resourceLabel } from "./words";

/** This release fills in the provider's `cluster` input, and then takes that for a change. */
const MISREADS_CLUSTER = { version: "4.5.0", use: "4.5.1" } as const;
const UPDATE_DECIDES = "The update decides on the real value, and blocks if that replaces anything.";

/** How to install one version of a provider's SDK. `found` is what the project's own files suggest. */
export function installAdvice(
  name: string,
  version: string,
  component: string | undefined,
  { start }: RunContext,
  found?: readonly string[],
): string[] {
  if (component) return [SAFE_WAYS.changeComponent(component)];
  if (!/^[a-z][a-z0-9-]*$/.test(name)) return [SAFE_WAYS.installAny(`version ${version}`)];
  const language = start.program?.language();
  const spellings = language ? [SPELLINGS[language]] : Object.values(SPELLINGS);
  const lines = found ?? spellings.map(({ install }) => install(name, version));
  return [SAFE_WAYS.install(version), ...lines.map((line) => `  ${line}`)];
}

/** Whether a doubt is one that the update cannot settle either, for want of the deployed secret. */
function needsPassphrase(
  { cause, reasons, certainty }: Replacement | ProviderReplacement,
  { start }: RunContext,
): boolean {
  const isSealed = reasons.some(({ sealed }) => sealed) || holds(cause.inputs, MASKED);
  return certainty === "may" && start.sealed !== undefined && isSealed;
}

export function identifierSetting(provider: Provider): string {
  return isDefaultProvider(provider.name)
    ? `${KUBERNETES}:clusterIdentifier in the stack's configuration`
    : "the provider's clusterIdentifier";
}

/** The resource of this stack that a provider's kubeconfig comes from, if it is of another provider. */
export function clusterBehind(provider: Deployed | undefined, { stack }: RunContext): Deployed | undefined {
  const sources = (provider?.propertyDependencies.kubeconfig ?? []).flatMap((urn) => stack.get(urn) ?? []);
  const made = sources.filter((source) => source.custom && !source.external && !kindOf(source));
  return made.find(({ type }) => managedCluster(type)) ?? (made.length === 1 ? made[0] : undefined);
}

/** The safe way to change a provider, or to move resources to another. */
export function providerAdvice(loss: ProviderReplacement, run: RunContext): string[] {
  if (needsPassphrase(loss, run)) return [SAFE_WAYS.givePassphrase()];
  if (run.start.thorough) return beforehand(loss, run);
  return [...providerWay(loss, run), ...(loss.certainty === "may" && run.start.preview ? [UPDATE_DECIDES] : [])];
}

/** For an audit, whose change of address has not been made. */
function beforehand({ cause, identities }: ProviderReplacement, run: RunContext): string[] {
  const component = run.stack.broughtBy(cause);
  const cluster = clusterBehind(cause, run);
  if (component) return [takesNoIdentifier(component)];
  const isTooOld = !isAtLeast(versionOf(cause), CLUSTER_IDENTIFIER_SINCE);
  const uid = identities?.before ? ` Here that is ${quoted(identities.before)}.` : "";
  return [
    ...(isTooOld ? [SAFE_WAYS.installAny(`version ${CLUSTER_IDENTIFIER_SINCE} or later`)] : []),
    cluster
      ? SAFE_WAYS.setIdentifierOutput(resourceLabel(cluster))
      : SAFE_WAYS.setIdentifier(identifierSetting(cause)) + uid,
  ];
}

const takesNoIdentifier = (component: string): string =>
  `This provider belongs to ${component}, and takes no clusterIdentifier.`;

function providerWay(
  { cause, to, reasons, certainty, first, identities }: ProviderReplacement,
  run: RunContext,
): string[] {
  const blames = (key: string): boolean => reasons.some((reason) => reason.key === key);
  const { version, use } = MISREADS_CLUSTER;
  if (cause.type !== KUBERNETES_PROVIDER) return [SAFE_WAYS.undo(), SAFE_WAYS.buildBeside("resource")];
  if (blames("cluster") && versionOf(to) === version && versionOf(cause) !== version) {
    return [
      `Version ${version} does this by itself, with no change to the program.`,
      SAFE_WAYS.installAny(`version ${use}`),
    ];
  }
  if (blames("namespace")) return [SAFE_WAYS.pinNamespace()];
  if (blames("renderYamlToDirectory")) return [SAFE_WAYS.renderElsewhere()];
  if (blames("clusterIdentifier"))
    return [certainty === "may" ? SAFE_WAYS.knownIdentifier() : SAFE_WAYS.renameIdentifier()];
  const component = run.stack.broughtBy(cause);
  if (component) return [takesNoIdentifier(component), SAFE_WAYS.undo()];

  const upgrade = isAtLeast(versionOf(to), CLUSTER_IDENTIFIER_SINCE)
    ? ""
    : `upgrade the provider to ${CLUSTER_IDENTIFIER_SINCE} or later, `;
  const which = whichCluster(identities);
  if (which && identities?.before !== identities?.after)
    return [which, SAFE_WAYS.undo(), SAFE_WAYS.buildBeside("provider and its resources")];
  const cluster = clusterBehind(cause, run);
  const known = identities?.before ? quoted(identities.before) : "the cluster's own unique ID";
  const steps = `${upgrade}set ${identifierSetting(cause)}`;
  return [
    `${which ?? "Same cluster?"} ${SAFE_WAYS.identifyFirst(steps, cluster ? `the id output of ${resourceLabel(cluster)}` : known)}`,
    ...(first ? [SAFE_WAYS.sameIdentifier()] : []),
  ];
}

type Remedy = readonly [applies: RegExp, lines: (object: ObjectName) => string[]];

/** Others find the objects of kube-system by name, such as aws-auth: under another, nobody could log in to the cluster. */
const mutable =
  (flag: string) =>
  ({ kind, namespace }: ObjectName): string[] => [
    SAFE_WAYS.editInPlace(flag),
    ...(namespace === "kube-system" ? [] : [SAFE_WAYS.autoName(kind)]),
  ];
/** A name that the API server would refuse never goes into a command. */
const inCommand = (name = ""): string => (/^[a-z0-9][a-z0-9.-]*$/.test(name) ? name : "NAME");

/** Matched against `group/Kind field`. The first that applies is given. */
const REMEDIES: readonly Remedy[] = [
  [/^\/ConfigMap (data|binaryData)$/, mutable(CONFIG_MAP_MUTABLE.input)],
  [/^\/Secret (data|stringData)$/, mutable(`${SECRET_MUTABLE.input} (from ${SECRET_MUTABLE.since})`)],
  [/^\/Namespace /, () => ["A Namespace cannot be renamed.", SAFE_WAYS.buildBeside("Namespace")]],
  [
    /^apps\/StatefulSet spec\./,
    ({ name, namespace }) => [
      SAFE_WAYS.orphanStatefulSet(inCommand(name), inCommand(namespace)),
      "Existing claims keep their size and class.",
    ],
  ],
  [/^apps\/(Deployment|DaemonSet) spec\.selector$/, () => [SAFE_WAYS.keepSelector(), SAFE_WAYS.orphanWorkload()]],
  [/^\/PersistentVolume(Claim)? spec\./, ({ kind }) => [SAFE_WAYS.buildBeside(kind), SAFE_WAYS.dropFilledIn()]],
  [/ (metadata\.)?(name|namespace)$/, () => [SAFE_WAYS.retainFirst("leave the old object in place", "it")]],
];

const BY_SOURCE: Partial<Record<Reason["source"], () => string>> = {
  taint: SAFE_WAYS.untaint,
  type: SAFE_WAYS.dropAlias,
  forced: SAFE_WAYS.dropForce,
  replaceWith: SAFE_WAYS.dropForce,
  replacementTrigger: SAFE_WAYS.dropForce,
  replaceOnChanges: SAFE_WAYS.dropReplaceOnChanges,
};

/** The safe way to make the change that replaces a resource. */
export function replacementAdvice(loss: WholeLoss<Replacement>, run: RunContext): string[] {
  const { cause, reasons, certainty, deleteFirst, ontoItself, casualties } = loss;
  if (needsPassphrase(loss, run)) return [SAFE_WAYS.givePassphrase()];
  const bySource = BY_SOURCE[reasons[0]?.source ?? "forced"];
  if (ontoItself && reasons[0]?.source !== "taint") return [SAFE_WAYS.notOntoItself()];
  if (reasons.every(({ source }) => source === "provider"))
    return ["No edit explains that: see the provider's release notes.", SAFE_WAYS.undo()];
  if (bySource) return [bySource()];
  const paths = [...new Set(reasons.map(({ path }) => path))];
  const ignore = SAFE_WAYS.ignoreChanges(list(paths));
  if (reasons.every(({ source }) => source === "drift")) return [SAFE_WAYS.matchLive(), ignore];

  const object = deployedObject(cause);
  const row = REMEDIES.find(([applies]) => paths.some((path) => applies.test(`${object?.groupKind} ${path}`)));
  const remedy =
    object?.name === "aws-auth" && run.stack.broughtBy(cause) ? [SAFE_WAYS.editAwsAuth()] : object && row?.[1](object);
  if (certainty === "may") {
    const inPlace = /^\/(ConfigMap|Secret)$/.test(object?.groupKind ?? "") ? remedy : undefined;
    return [...(inPlace ?? [SAFE_WAYS.knownValue(), ignore]), ...(run.start.preview ? [UPDATE_DECIDES] : [])];
  }
  const isOwnLoss = casualties.some((casualty) => casualty.object.resource === cause);
  if (object && deleteFirst && !isOwnLoss && (!remedy || isAutoNamed(cause))) return [SAFE_WAYS.createFirst()];
  if (remedy) return remedy;
  return object
    ? [SAFE_WAYS.undo(), ignore]
    : [SAFE_WAYS.buildBeside(run.inventory.isCluster(cause) ? "cluster" : "resource"), ignore];
}
