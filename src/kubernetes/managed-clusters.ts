import { memoised } from "../model/collections";
import { parsePaths, type Path } from "../model/paths";

interface Row {
  readonly kind: string;
  /** Matches the type token, with or without an API version in it. */
  readonly type: RegExp;
  /** Any change replaces the cluster. */
  readonly replacing: readonly string[];
  /** The cloud fills these in when they are left out, so only a value other than the live one replaces the cluster. */
  readonly computed: readonly string[];
  /** Outputs that hold the API server's address. */
  readonly endpoints: readonly string[];
}

export interface ManagedCluster extends Omit<Row, "replacing" | "computed"> {
  readonly replacing: readonly Path[];
  readonly computed: readonly Path[];
}

const within = (prefix: string, ...fields: string[]): string[] => fields.map((field) => `${prefix}.${field}`);

/** Read from each provider's source, and not run against a cloud. Fields that replace only under some condition are left out. */
const ROWS: readonly Row[] = [
  {
    kind: "EKS cluster",
    type: /^aws:eks\/cluster:Cluster$/,
    replacing: ["roleArn", ...within("outpostConfig", "controlPlaneInstanceType", "controlPlanePlacement.groupName")],
    computed: [
      "name",
      "region",
      "bootstrapSelfManagedAddons",
      "accessConfig.bootstrapClusterCreatorAdminPermissions",
      ...within("kubernetesNetworkConfig", "ipFamily", "serviceIpv4Cidr"),
    ],
    endpoints: ["endpoint"],
  },
  {
    kind: "EKS cluster",
    type: /^aws-native:eks:Cluster$/,
    replacing: ["roleArn", "encryptionConfig", "outpostConfig"],
    computed: [
      "name",
      "bootstrapSelfManagedAddons",
      "accessConfig.bootstrapClusterCreatorAdminPermissions",
      ...within("kubernetesNetworkConfig", "ipFamily", "serviceIpv4Cidr"),
    ],
    endpoints: ["endpoint"],
  },
  {
    kind: "GKE cluster",
    type: /^gcp:container\/cluster:Cluster$/,
    replacing: [
      "description",
      "initialNodeCount",
      "enableAutopilot",
      "enableKubernetesAlpha",
      ...within("nodeConfig", "preemptible", "spot", "bootDiskKmsKey"),
    ],
    computed: [
      "name",
      "location",
      "project",
      "network",
      "subnetwork",
      "clusterIpv4Cidr",
      "enableTpu",
      "networkingMode",
      "datapathProvider",
      "defaultMaxPodsPerNode",
      "confidentialNodes.enabled",
      "masterAuth.clientCertificateConfig.issueClientCertificate",
      "nodePools[*].name",
      ...within(
        "ipAllocationPolicy",
        "clusterIpv4CidrBlock",
        "servicesIpv4CidrBlock",
        "clusterSecondaryRangeName",
        "servicesSecondaryRangeName",
      ),
      ...within("privateClusterConfig", "masterIpv4CidrBlock", "privateEndpointSubnetwork"),
      ...within("nodeConfig", "serviceAccount", "minCpuPlatform", "localSsdCount"),
    ],
    endpoints: ["endpoint"],
  },
  {
    kind: "AKS cluster",
    type: /^azure:containerservice\/kubernetesCluster:KubernetesCluster$/,
    replacing: [
      "resourceGroupName",
      "dnsPrefix",
      "dnsPrefixPrivateCluster",
      "diskEncryptionSetId",
      "edgeZone",
      "privateClusterEnabled",
      "linuxProfile.adminUsername",
      "linuxProfile.sshKey.keyData",
    ],
    computed: [
      "name",
      "location",
      "nodeResourceGroup",
      "privateDnsZoneId",
      "roleBasedAccessControlEnabled",
      "kubeletIdentity",
      "defaultNodePool.type",
      "windowsProfile.adminUsername",
      ...within(
        "networkProfile",
        "networkMode",
        "dnsServiceIp",
        "serviceCidr",
        "serviceCidrs",
        "ipVersions",
        "loadBalancerSku",
      ),
    ],
    endpoints: ["fqdn", "privateFqdn"],
  },
  {
    kind: "AKS cluster",
    type: /^azure-native:containerservice(\/\w+)?:ManagedCluster$/,
    replacing: [
      "resourceName",
      "resourceGroupName",
      "dnsPrefix",
      "fqdnSubdomain",
      "diskEncryptionSetID",
      "linuxProfile",
    ],
    computed: [
      "location",
      "nodeResourceGroup",
      "windowsProfile.adminUsername",
      ...within(
        "networkProfile",
        "serviceCidr",
        "serviceCidrs",
        "dnsServiceIP",
        "networkMode",
        "networkPlugin",
        "podCidr",
      ),
    ],
    endpoints: ["fqdn", "privateFQDN"],
  },
  {
    kind: "DigitalOcean cluster",
    type: /^digitalocean:index\/kubernetesCluster:KubernetesCluster$/,
    replacing: ["region", "nodePool.size"],
    computed: ["vpcUuid", "clusterSubnet", "serviceSubnet"],
    endpoints: ["endpoint"],
  },
];

export const managedCluster = memoised((type: string): ManagedCluster | undefined => {
  const row = ROWS.find((candidate) => candidate.type.test(type));
  return row && { ...row, replacing: parsePaths(row.replacing), computed: parsePaths(row.computed) };
});

const place = (text: string): string => text.toLowerCase().replaceAll(" ", "");
const lastSegment = (text: string): string => text.slice(text.lastIndexOf("/") + 1);

/** Fields with several spellings of one value: `West Europe` and `westeurope`, a network's name and its link. */
export const SPELLINGS: ReadonlyMap<unknown, (text: string) => string> = new Map([
  ["location", place],
  ["region", place],
  ["network", lastSegment],
  ["subnetwork", lastSegment],
]);

/** Inputs of cloud providers that replace the provider, and with it the clusters under it. */
export const CLOUD_PROVIDER_KEYS: ReadonlyMap<string, readonly string[]> = new Map([
  ["aws", ["region"]],
  ["aws-native", ["region"]],
]);
