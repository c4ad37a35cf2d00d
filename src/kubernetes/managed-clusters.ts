import { memoised } from "../model/collections";
import { knownText, valueAt } from "../model/values";
import {
  ANY_CASE,
  asSet,
  CLEARED,
  COUNTED,
  isSet,
  LINK,
  LINKS_PROJECT,
  LOSES_AN_ITEM,
  LOWERED,
  ONCE_SET,
  OVERWRITTEN,
  parseFields,
  PLACE,
  RANGE,
  spelt,
  type Compared,
  type Condition,
  type Field,
  type FieldRow,
} from "./cluster-fields";

/** Read from the source of google-beta 7.45, azurerm 5.2, digitalocean 2.99 and aws-native 1.79, and not run against a cloud. */
interface Row {
  readonly kind: string;
  /** Matches the type token, with or without an API version in it. */
  readonly type: RegExp;
  /** Outputs that hold the API server's address. */
  readonly endpoints: readonly string[];
  readonly compared: Compared;
  /** The fields whose change replaces the cluster. */
  readonly fields: readonly FieldRow[];
}

export interface ManagedCluster extends Omit<Row, "fields"> {
  readonly fields: readonly Field[];
}

const within = (prefix: string, ...fields: string[]): string[] => fields.map((field) => `${prefix}.${field}`);
const under = (prefix: string, rows: readonly FieldRow[]): FieldRow[] =>
  rows.map(([paths, condition = {}]) => [within(prefix, ...paths), condition]);

const EKS: Row = {
  kind: "EKS cluster",
  type: /^aws:eks\/cluster:Cluster$/,
  endpoints: ["endpoint"],
  compared: "live",
  fields: [
    [["name?", "roleArn", ...within("kubernetesNetworkConfig?", "ipFamily?", "serviceIpv4Cidr?")]],
    [within("outpostConfig", "controlPlaneInstanceType", "controlPlanePlacement.groupName")],
    [
      ["region"],
      { ...PLACE, default: (provider, { arn }) => knownText(provider?.inputs.region) ?? knownText(arn)?.split(":")[3] },
    ],
    [["bootstrapSelfManagedAddons"], { default: true }],
    [["accessConfig?.bootstrapClusterCreatorAdminPermissions"], { default: false }],

    [["encryptionConfig"], CLEARED],
    [["remoteNetworkConfig"], { ...COUNTED, until: "7.10.0" }],
    [
      within("remoteNetworkConfig", "remoteNodeNetworks.cidrs", "remotePodNetworks.cidrs"),
      { ...asSet(), until: "7.10.0" },
    ],
    [
      ["computeConfig?.nodeRoleArn"],
      {
        ...ONCE_SET,
        // The role can go when Auto Mode or its built-in pools do.
        to: (role, _, { computeConfig }) =>
          isSet(role) || (valueAt(computeConfig, "enabled") !== false && isSet(valueAt(computeConfig, "nodePools"))),
      },
    ],
  ],
};

const NATIVE_EKS: Row = {
  kind: "EKS cluster",
  type: /^aws-native:eks:Cluster$/,
  endpoints: ["endpoint"],
  compared: "inputs",
  fields: [
    [["name?", "roleArn", "encryptionConfig", "outpostConfig"]],
    [["bootstrapSelfManagedAddons", "accessConfig.bootstrapClusterCreatorAdminPermissions"], { default: true }],
    [["kubernetesNetworkConfig.ipFamily"], { default: "ipv4" }],
    [["kubernetesNetworkConfig.serviceIpv4Cidr"], { default: "" }],
  ],
};

/** gcloud's short names for OAuth scopes, where they are not the end of the scope's URL. */
const SCOPE_NAMES: ReadonlyMap<string, string> = new Map([
  ["cloud-source-repos", "source.full_control"],
  ["cloud-source-repos-ro", "source.read_only"],
  ["compute-ro", "compute.readonly"],
  ["compute-rw", "compute"],
  ["logging-write", "logging.write"],
  ["monitoring-read", "monitoring.read"],
  ["monitoring-write", "monitoring.write"],
  ["service-control", "servicecontrol"],
  ["service-management", "service.management.readonly"],
  ["sql", "sqlservice"],
  ["sql-admin", "sqlservice.admin"],
  ["storage-full", "devstorage.full_control"],
  ["storage-ro", "devstorage.read_only"],
  ["storage-rw", "devstorage.read_write"],
  ["trace", "trace.append"],
  ["useraccounts-ro", "cloud.useraccounts.readonly"],
  ["useraccounts-rw", "cloud.useraccounts"],
  ["userinfo-email", "userinfo.email"],
]);
const SCOPES = asSet((scope) => SCOPE_NAMES.get(scope) ?? scope.replace("https://www.googleapis.com/auth/", ""));

/** GKE fills in SEV for confidential nodes that name no type. */
const CONFIDENTIAL_TYPE: Condition = { to: (after, before) => isSet(after) || before !== "SEV" };

const GKE_KEYED_NODES = [
  "preemptible",
  "spot",
  "bootDiskKmsKey",
  "serviceAccount?",
  "minCpuPlatform?",
  "localSsdCount?",
];

/** The rest of a `nodeConfig`, whether the cluster's own or an inline pool's. */
const GKE_NODES: readonly FieldRow[] = [
  [["metadata?", "nodeGroup", "enableConfidentialStorage", "localSsdEncryptionMode", "maxRunDuration", "flexStart"]],
  [["oauthScopes?"], SCOPES],
  [["shieldedInstanceConfig?.enableSecureBoot"]],
  [["shieldedInstanceConfig?.enableIntegrityMonitoring"], { default: true }],
  [["confidentialNodes?.confidentialInstanceType"], CONFIDENTIAL_TYPE],
  [["guestAccelerators?", "secondaryBootDisks", "sandboxConfig", "reservationAffinity", "soleTenantConfig"], COUNTED],
  [["ephemeralStorageConfig", "ephemeralStorageLocalSsdConfig", "localNvmeSsdBlockConfig"], COUNTED],
  [["advancedMachineFeatures", "hostMaintenancePolicy"], COUNTED],
  ...under("guestAccelerators?[*]", [
    [["count", "gpuPartitionSize", "gpuDriverInstallationConfig?.gpuDriverVersion"]],
    [within("gpuSharingConfig", "gpuSharingStrategy", "maxSharedClientsPerGpu")],
    [["type"], LINK],
  ]),
  [within("secondaryBootDisks[*]", "diskImage", "mode")],
  [within("reservationAffinity", "consumeReservationType", "key")],
  [["reservationAffinity.values", "soleTenantConfig.nodeAffinities"], asSet()],
  [["ephemeralStorageConfig.localSsdCount", "localNvmeSsdBlockConfig.localSsdCount"]],
  [within("ephemeralStorageLocalSsdConfig", "localSsdCount", "dataCacheCount")],
  [within("advancedMachineFeatures", "threadsPerCore", "enableNestedVirtualization")],
  ...under("hostMaintenancePolicy", [
    [["maintenanceInterval"]],
    [
      within(
        "opportunisticMaintenanceStrategy",
        "nodeIdleTimeWindow",
        "maintenanceAvailabilityWindow",
        "minNodesPerPool",
      ),
    ],
  ]),
];

const GKE_POOL: readonly FieldRow[] = [
  [["namePrefix?", "initialNodeCount?", "maxPodsPerNode?", "placementPolicy.policyName", "queuedProvisioning.enabled"]],
  [["placementPolicy", "queuedProvisioning"], COUNTED],
  ...under("nodeConfig?", [[GKE_KEYED_NODES], ...GKE_NODES]),
  ...under("networkConfig?", [
    [["createPodRange", "podRange?", "acceleratorNetworkProfile"]],
    [["podIpv4CidrBlock?"], RANGE],
    [["subnetwork?", ...within("additionalNodeNetworkConfigs?[*]", "network?", "subnetwork?")], LINK],
    [["additionalNodeNetworkConfigs?", "additionalPodNetworkConfigs"], COUNTED],
    [within("additionalPodNetworkConfigs[*]", "subnetwork", "secondaryPodRange", "maxPodsPerNode?")],
  ]),
];

const GKE: Row = {
  kind: "GKE cluster",
  type: /^gcp:container\/cluster:Cluster$/,
  endpoints: ["endpoint"],
  compared: "live",
  fields: [
    [
      [
        "name?",
        "project?",
        "description",
        "initialNodeCount",
        "enableAutopilot",
        "enableKubernetesAlpha",
        "enableTpu?",
      ],
    ],
    [["clusterIpv4Cidr?", "networkingMode?", "defaultMaxPodsPerNode?", "confidentialNodes?.enabled"]],
    [["masterAuth?.clientCertificateConfig.issueClientCertificate", "nodePools?[*].name?"]],
    [["location?"], PLACE],
    [["network"], { ...LINK, default: "default" }],
    [["subnetwork?", "privateClusterConfig?.privateEndpointSubnetwork?"], LINK],
    [["privateClusterConfig?.masterIpv4CidrBlock?"]],
    [["datapathProvider?"], spelt((provider) => provider.replace("DATAPATH_PROVIDER_UNSPECIFIED", ""))],
    [within("ipAllocationPolicy?", "clusterIpv4CidrBlock?", "servicesIpv4CidrBlock?"), RANGE],
    [within("ipAllocationPolicy?", "clusterSecondaryRangeName?", "servicesSecondaryRangeName?")],
    [within("nodeConfig?", ...GKE_KEYED_NODES)],

    [["dataplaneOptimizationMode", "clusterAutoscaling?.autoProvisioningDefaults?.bootDiskKmsKey"]],
    [within("tpuConfig?", "enabled", "useServiceNetworking")],
    [within("userManagedKeysConfig", "clusterCa", "etcdApiCa", "etcdPeerCa", "aggregationCa")],
    [["confidentialNodes?.confidentialInstanceType"], CONFIDENTIAL_TYPE],
    [["enableL4IlbSubsetting?", "enableFqdnNetworkPolicy"], CLEARED],
    [["enableK8sBetaApis.enabledApis"], LOSES_AN_ITEM],
    [["dnsConfig?.additiveVpcScopeDnsDomain"], { from: (_, inputs) => isSet(inputs.enableAutopilot) }],
    [["privateClusterConfig?.enablePrivateNodes"], { until: "9.7.0" }],
    [["nodePools?"], COUNTED],
    [["network", "subnetwork?"], LINKS_PROJECT],
    ...under("nodeConfig?", GKE_NODES),
    ...under("nodePools?[*]", GKE_POOL),
  ],
};

/** AKS can move to Cilium in place. */
const UNLESS_TO_CILIUM: Condition = { ...ONCE_SET, to: (after) => after !== "cilium" };
const isOverlay = (mode: unknown): boolean => typeof mode === "string" && mode.toLowerCase() === "overlay";

const AKS: Row = {
  kind: "AKS cluster",
  type: /^azure:containerservice\/kubernetesCluster:KubernetesCluster$/,
  endpoints: ["fqdn", "privateFqdn"],
  compared: "live",
  fields: [
    [["name?", "resourceGroupName", "nodeResourceGroup?", "dnsPrefix", "dnsPrefixPrivateCluster", "privateDnsZoneId?"]],
    [["diskEncryptionSetId", "privateClusterEnabled", "kubeletIdentity?", "windowsProfile?.adminUsername"]],
    [within("linuxProfile", "adminUsername", "sshKey.keyData")],
    [["location?", "edgeZone"], PLACE],
    [["roleBasedAccessControlEnabled"], { default: true }],
    [["defaultNodePool.type"], { default: "VirtualMachineScaleSets" }],
    [within("networkProfile?", "networkMode?", "dnsServiceIp?", "serviceCidr?", "serviceCidrs?", "ipVersions?")],
    [["networkProfile?.loadBalancerSku"], { ...ANY_CASE, default: "standard" }],

    [["oidcIssuerEnabled?", "apiServerAccessProfile.subnetId"], CLEARED],
    [["windowsProfile?.gmsa"], { ...COUNTED, ...CLEARED }],
    [within("windowsProfile?.gmsa", "dnsServer", "rootDomain"), CLEARED],
    // A cluster can leave a service principal for a managed identity, but not go back.
    [["servicePrincipal?.clientId"], { from: (client) => !isSet(client) || client === "msi" }],
    ...under("defaultNodePool", [
      [["capacityReservationGroupId", "hostGroupId", "proximityPlacementGroupId", "nodePublicIpPrefixId"]],
      [["gpuInstance", "gpuDriver", "nodeNetworkProfile.nodePublicIpTags"]],
      [within("upgradeSettings", "drainTimeoutInMinutes", "undrainableNodeBehavior"), CLEARED],
      // A rotation that failed leaves the pool under its temporary name.
      [
        ["name"],
        { from: (name, { defaultNodePool }) => name !== valueAt(defaultNodePool, "temporaryNameForRotation") },
      ],
    ]),
    ...under("networkProfile?", [
      [["podCidr?", "podCidrs?"], ONCE_SET],
      [["networkPolicy?"], UNLESS_TO_CILIUM],
      [["networkDataPlane"], { ...UNLESS_TO_CILIUM, default: "azure" }],
      [["networkPluginMode"], { ...ONCE_SET, to: (mode) => !isOverlay(mode) }],
      [
        ["networkPlugin"],
        {
          to: (after, before, { networkProfile }) =>
            !(before === "kubenet" && after === "azure" && isOverlay(valueAt(networkProfile, "networkPluginMode"))),
        },
      ],
    ]),
  ],
};

const NATIVE_AKS: Row = {
  kind: "AKS cluster",
  type: /^azure-native(_containerservice_\w+)?:containerservice(\/\w+)?:ManagedCluster$/,
  endpoints: ["fqdn", "privateFQDN"],
  compared: "inputs",
  fields: [
    [["resourceName", "dnsPrefix", "fqdnSubdomain", "diskEncryptionSetID", "linuxProfile"]],
    [["nodeResourceGroup?", "windowsProfile.adminUsername?"]],
    [["resourceGroupName"], ANY_CASE],
    [["location?"], PLACE],
    [
      within(
        "networkProfile",
        "serviceCidr?",
        "serviceCidrs?",
        "dnsServiceIP?",
        "networkMode?",
        "networkPlugin?",
        "podCidr?",
      ),
    ],

    [["networkProfile.*"], { ...OVERWRITTEN, until: "3.24.0" }],
    [within("networkProfile", "networkPluginMode?", "networkDataplane?", "networkPolicy?", "outboundType?")],
    [["windowsProfile.*"], OVERWRITTEN],
    [["networkProfile", "windowsProfile"], { ...COUNTED, ...CLEARED }],
  ],
};

const DIGITALOCEAN: Row = {
  kind: "DigitalOcean cluster",
  type: /^digitalocean:index\/kubernetesCluster:KubernetesCluster$/,
  endpoints: ["endpoint"],
  compared: "live",
  fields: [
    [["nodePool.size", "vpcUuid?", "clusterSubnet?", "serviceSubnet?"]],
    [["region"], PLACE],
    [["isolatedWorkers", "workerSubnetUuid?", "nodePool.gpuPartitionMode"]],
    [["version"], LOWERED],
  ],
};

const ROWS: readonly Row[] = [EKS, NATIVE_EKS, GKE, AKS, NATIVE_AKS, DIGITALOCEAN];

export const managedCluster = memoised((type: string): ManagedCluster | undefined => {
  const row = ROWS.find((candidate) => candidate.type.test(type));
  return row && { ...row, fields: parseFields(row.fields) };
});

/** Inputs of cloud providers that replace the provider, and with it the clusters under it. */
export const CLOUD_PROVIDER_KEYS: ReadonlyMap<string, readonly string[]> = new Map([
  ["aws", ["region"]],
  ["aws-native", ["region"]],
]);
