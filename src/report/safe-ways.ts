/**
 * Every safe way that a finding can give. Each is followed word for word by a test on the real engine, and
 * `npm test` fails for one that no test has run.
 */
export const SAFE_WAYS = {
  undo: () => "Undo the change.",
  givePassphrase: () =>
    "A typed passphrase does not reach a policy pack. Set PULUMI_CONFIG_PASSPHRASE or PULUMI_CONFIG_PASSPHRASE_FILE, and run it again.",

  // Versions
  install: (version: string) => `To get ${version} (\`holdfast doctor\` says where the other version comes from):`,
  installAny: (which: string) => `Install ${which} of the provider's SDK.`,
  changeComponent: (component: string) =>
    `The version is built into ${component}: change that component's package, not the provider's.`,
  alignVersions: () => "Move them all to the highest. `holdfast doctor` names the package that brings each copy.",

  // Providers
  setIdentifier: (setting: string) =>
    `Set ${setting} to the cluster's own unique ID, such as the UID of its kube-system Namespace.`,
  setIdentifierOutput: (cluster: string) =>
    `Set the provider's clusterIdentifier to the id output of ${cluster}. A constant would hide that cluster's replacement.`,
  identifyFirst: (steps: string, value: string) =>
    `Undo the change, ${steps} to ${value}, and deploy. Then make the change.`,
  sameIdentifier: () => "Give the new provider the same clusterIdentifier.",
  renameIdentifier: () =>
    "Same cluster? Put clusterIdentifier back. To rename it, remove it in one deployment and add the new one in the next.",
  knownIdentifier: () =>
    "Take clusterIdentifier from something that stays as long as the cluster does, so that a preview knows it.",
  pinNamespace: () => "To keep them where they are, give each its metadata.namespace.",
  renderElsewhere: () => "To render files and keep what is live, undo the change and render from a second provider.",

  // Replacements
  buildBeside: (what: string) =>
    `Declare the new ${what} beside the old one, and move your data across. Remove the old one last, with the waiver that its removal prints.`,
  editInPlace: (flag: string) =>
    `To edit it in place, set ${flag} on the provider, and leave immutable off. Its pods then need a restart to see the change.`,
  editAwsAuth: () => "Set enableConfigMapMutable on the EKS Cluster, so that aws-auth is edited in place.",
  autoName: (kind: string) =>
    `Or drop its metadata.name: an auto-named ${kind} is created first, and its users roll over to it.`,
  createFirst: () => "Let Pulumi name it, and leave deleteBeforeReplace off, so that the new one is created first.",
  orphanStatefulSet: (name: string, namespace: string) =>
    `To keep its pods and claims, run \`kubectl delete statefulset ${name} --namespace ${namespace} --cascade=orphan\`, then \`pulumi refresh\`. Then deploy the change.`,
  notOntoItself: () =>
    "Set deleteBeforeReplace: true on it, or drop its metadata.name, so that the new one is a second object.",
  keepSelector: () => "A selector cannot change. Keep it, and put new labels on the pod template only.",
  // Under pulumi.com/skipAwait the create can overtake the delete, and fail.
  orphanWorkload: () =>
    "Or, to keep the old pods running meanwhile, undo the change, add the annotation pulumi.com/deletionPropagationPolicy: orphan, and deploy. Then make the change.",
  dropFilledIn: () => "If you only wrote down a value that the cluster had filled in, take it out again.",
  matchLive: () => "Write the live value into the program, and run `pulumi refresh`.",
  knownValue: () => "Give it a value that a preview knows.",
  ignoreChanges: (paths: string) =>
    `Or list ${paths} in its ignoreChanges. Pulumi then skips every later edit to that too, and does not say so.`,
  untaint: () => "To take the mark off, run `pulumi state untaint` with its URN.",
  dropForce: () =>
    "Drop --replace, or the replaceOnChanges, replaceWith or replacementTrigger option that asks for it.",
  dropReplaceOnChanges: () =>
    "To update it in place, undo the change, drop its replaceOnChanges option, and deploy. Then make the change.",
  retainFirst: (purpose: string, resource: string) =>
    `To ${purpose}, undo the change, set retainOnDelete on ${resource}, and deploy. Then make the change.`,
  dropAlias: () =>
    "An alias keeps an object only for a resource of the same kind. Take the alias off, and put the resource back.",

  // One object under two names
  alias: (resource: string, option: string) =>
    `If it was renamed or moved, add to the options of ${resource}: ${option}`,
  aliasChildren: (chart: string, option: string) => `To keep what it holds, add to the options of ${chart}: ${option}`,
  declareOnce: () => "If both are meant to stay, declare the object once, and use a Patch or .get for the other.",

  // Helm upgrades
  keepInChart: () =>
    "To keep it: have the chart annotate it helm.sh/resource-policy: keep, and deploy that first. Then upgrade.",
  keepByHand: (objects: string) => `Or by hand: kubectl annotate --overwrite ${objects} helm.sh/resource-policy=keep`,
  installOnlyHook: (action: string) =>
    `To keep it: have the chart take pre-${action} and post-${action} out of its helm.sh/hook. The keep policy does not hold for a hook.`,
  skipInstallHooks: () =>
    "To keep it: have the chart leave that hook out, or set disableWebhooks on the Release, which skips all hooks of an install.",
  retainInChart: () =>
    "To keep the claims: have the chart set the StatefulSet's persistentVolumeClaimRetentionPolicy.whenScaled to Retain.",

  // Removals
  retainThenRemove: () =>
    "To keep it but stop managing it: put it back, set retainOnDelete, and deploy. Then remove it.",
  retainChildren: (chart: string, option: string) =>
    `To keep what it holds: undo the change, and first deploy with this in the options of ${chart}: ${option}`,
  handToRelease: (release: string) =>
    `Then give Release ${release} a fixed name, mark the objects as that Release's, and make the change:`,
  excludeFromDestroy: (flags: string) => `To keep it and destroy the rest, add ${flags}.`,
  targetSource: (sources: string, flags: string) =>
    `To find out, first deploy ${sources} alone, with ${flags}. Then deploy the rest.`,
  fixPreview: () => "Run `pulumi preview` to see why, and deploy again once that passes.",
  holdToPreview: (guard: string) =>
    `If preview-before-update is off, turn it on. If not, the program declared less in the update than in its preview: ${guard} stops that.`,
  editState: () =>
    'To keep what is live: run `pulumi stack export`, take out the entries marked "delete": true but for providers, and `pulumi stack import` the rest.',

  // What the cluster deletes
  retainScaled: () => "To keep them, set spec.persistentVolumeClaimRetentionPolicy.whenScaled to Retain.",
  retainDeleted: () => "To keep a StatefulSet's claims, first deploy it with whenDeleted: Retain.",
  dropOwner: () => "To keep an object whose owner goes, first take that owner out of its ownerReferences.",
  orphanDeployed: (kind: string, edit: string) => `To keep what the ${kind} deployed, first ${edit}, and deploy.`,
  keepOutside: (kind: string, edit: string) => `To keep what the ${kind} stands for, first ${edit}, and deploy.`,
  stopPruning: (edit: string) =>
    `To keep it, set ${edit} in the same change. What stays behind is then yours to delete.`,
  secondService: () => "To keep the address, leave this Service as it is, and declare a second one of the new type.",
  shareOrImport: () =>
    "To use it, read it with .get. To change it, use a Patch. If it is meant to be this stack's, import it.",

  // Which cluster, whose object, which checkout
  switchContext: (setting: string) =>
    `Switch back with \`kubectl config use-context\`. To keep the stack to its cluster, set ${setting}.`,
  correctContext: (setting: string) => `Correct ${setting}, or the kubeconfig that it is looked up in.`,
  refreshRebuilt: () =>
    "Only if this is the stack's own cluster, rebuilt or restored: grant the waiver, run `pulumi refresh`, and then deploy.",
  leaveToOthers: (resources: string, next: string) =>
    `To leave it to them, first deploy ${resources} with retainOnDelete. Then ${next}.`,
  forgetRelease: () =>
    "To leave that release alone, run `pulumi state delete` with this one's URN, and give this one another name.",
  mergeDeployed: (commit: string) => `To keep what was added since, run \`git fetch\` and \`git merge ${commit}\`.`,

  // Advice
  protect: () => "Set protect: true in its options. That guard holds even where no policy runs.",
  putBack: () => "Put it back as it was, unless this prepares a deletion that is meant.",
  namespaceFromOutput: () =>
    "If it is meant for that one, take the name from the Namespace resource's metadata.name. That also makes Pulumi create the two in order.",
} as const;
