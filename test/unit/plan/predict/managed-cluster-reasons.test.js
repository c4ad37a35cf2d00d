const { unknown } = require("pulumi-holdfast/testing");
const { cases } = require("../../support/cases");

/** An edit of a cluster's inputs. `live` is what the cloud filled in. */
const editOf =
  (type, version, base = {}) =>
  (before, after, live = {}, more = {}) => ({
    deployed: [{ type, name: "main", version, inputs: { ...base, ...before }, outputs: { ...before, ...live } }],
    proposed: [{ type, name: "main", version, inputs: { ...base, ...after }, ...more }],
  });
const GKE = "gcp:container/cluster:Cluster";
const gke = editOf(GKE, "9.20.0", { name: "main" });
const aks = editOf("azure:containerservice/kubernetesCluster:KubernetesCluster", "6.40.0");
const nativeAks = editOf("azure-native:containerservice:ManagedCluster", "3.10.0");
const eks = editOf("aws:eks/cluster:Cluster", "7.10.0");
const HYBRID = { remoteNetworkConfig: { remoteNodeNetworks: { cidrs: ["10.1.0.0/16"] } } };
const nativeEks = editOf("aws-native:eks:Cluster", "1.70.0");
const ocean = editOf("digitalocean:index/kubernetesCluster:KubernetesCluster", "4.70.0");

const replaces = (scenario, says) => ({ ...scenario, blocks: "no-guarded-replacement", says });
const nodes = (nodeConfig) => ({ nodeConfig });
const pools = (...nodePools) => ({ nodePools });
const network = (networkProfile) => ({ networkProfile });
const pool = (defaultNodePool) => ({ defaultNodePool });
const autoMode = (computeConfig) => ({ computeConfig });
const betas = (...enabledApis) => ({ enableK8sBetaApis: { enabledApis } });
const scope = (name) => `https://www.googleapis.com/auth/${name}`;
const domain = (additiveVpcScopeDnsDomain, more) => ({ dnsConfig: { additiveVpcScopeDnsDomain }, ...more });
const PRIVATE = [false, true].map((enablePrivateNodes) => ({ privateClusterConfig: { enablePrivateNodes } }));
const ARN = { arn: "arn:aws:eks:eu-west-1:111122223333:cluster/main" };

cases({
  "GKE: the nodes get another scope": replaces(
    gke(nodes({ oauthScopes: [scope("a")] }), nodes({ oauthScopes: [scope("a"), scope("b")] })),
    /nodeConfig\.oauthScopes changed/,
  ),
  "GKE: the scopes are reordered, under their short names": gke(
    nodes({ oauthScopes: [scope("logging.write"), scope("cloud-platform")] }),
    nodes({ oauthScopes: ["cloud-platform", "logging-write"] }),
  ),
  "GKE: the scopes are left to the cloud": gke(nodes({ oauthScopes: ["a"] }), nodes({})),
  "GKE: one scope is unknown": replaces(
    gke(nodes({ oauthScopes: ["a", "b"] }), nodes({ oauthScopes: ["b", unknown] })),
    /may be replaced/,
  ),
  "GKE: a block that the cloud keeps is left out": gke(nodes({ spot: true }), {}),
  "GKE: a field that the cloud does not keep is left out": replaces(gke(nodes({ spot: true }), nodes({}))),
  "GKE: a check that is on by default is turned off": replaces(
    gke(nodes({}), nodes({ shieldedInstanceConfig: { enableIntegrityMonitoring: false } })),
  ),
  "GKE: a check that is on by default is written down": gke(
    nodes({}),
    nodes({ shieldedInstanceConfig: { enableIntegrityMonitoring: true } }),
  ),
  "GKE: a block of empty values is added": replaces(
    gke(nodes({}), nodes({ ephemeralStorageConfig: { localSsdCount: 0 } })),
  ),
  "GKE: the nodes get another machine type": gke(nodes({ machineType: "a" }), nodes({ machineType: "b" })),
  "GKE: the whole nodeConfig is unknown": replaces(
    gke(nodes({ machineType: "a" }), nodes(unknown)),
    /may be replaced: nodeConfig is not known until the update\./,
  ),
  "GKE: an inline pool is dropped": replaces(gke(pools({ name: "a" }, { name: "b" }), pools({ name: "a" }))),
  "GKE: an inline pool's nodes turn spot": replaces(
    gke(pools({ name: "a" }), pools({ name: "a", ...nodes({ spot: true }) })),
    /nodePools\[0\]\.nodeConfig\.spot/,
  ),
  "GKE: an inline pool grows by an unknown count": gke(
    pools({ name: "a", nodeCount: 1 }),
    pools({ name: "a", nodeCount: unknown }),
  ),
  "GKE: an inline pool's edit is ignored": gke(
    pools({ maxPodsPerNode: 8 }),
    pools({ maxPodsPerNode: 9 }),
    {},
    {
      ignoreChanges: ["nodePools[*].maxPodsPerNode"],
    },
  ),
  "GKE: a beta API is added": gke(betas("a"), betas("b", "a")),
  "GKE: a beta API is dropped": replaces(gke(betas("a", "b"), betas("b"))),
  "GKE: FQDN policies are no longer asked for": replaces(gke({ enableFqdnNetworkPolicy: true }, {})),
  "GKE: FQDN policies are off, and turn unknown": gke({}, { enableFqdnNetworkPolicy: unknown }),
  "GKE: the network falls back to the default one": replaces(gke({ network: "own" }, {})),
  "GKE: a range is given by its live size": gke(
    {},
    { ipAllocationPolicy: { servicesIpv4CidrBlock: "/20" } },
    { ipAllocationPolicy: { servicesIpv4CidrBlock: "10.8.0.0/20" } },
  ),
  "GKE: another DNS domain": gke(domain("a"), domain("b")),
  "GKE: another DNS domain under Autopilot": replaces(
    gke(domain("a", { enableAutopilot: true }), domain("b", { enableAutopilot: true })),
  ),
  "GKE: the nodes turn private": gke(...PRIVATE),
  "GKE: the nodes turn private under an older provider": replaces(editOf(GKE, "8.40.0")(...PRIVATE)),

  "AKS: the default pool is renamed": replaces(aks(pool({ name: "a" }), pool({ name: "b" }))),
  "AKS: a failed rotation is taken up again": aks(
    pool({ name: "spare" }),
    pool({ name: "a", temporaryNameForRotation: "spare" }),
  ),
  "AKS: the default pool gets larger machines": aks(pool({ vmSize: "a" }), pool({ vmSize: "b" })),
  "AKS: the drain timeout is dropped with its block": replaces(
    aks(pool({ upgradeSettings: { drainTimeoutInMinutes: 5 } }), pool({})),
  ),
  "AKS: role-based access goes from absent to false": replaces(aks({}, { roleBasedAccessControlEnabled: false })),
  "AKS: the OIDC issuer is left to the cloud": aks({ oidcIssuerEnabled: true }, {}),
  "AKS: the Linux profile is dropped": replaces(aks({ linuxProfile: { adminUsername: "a" } }, {})),
  "AKS: a first network policy": aks(network({}), network({ networkPolicy: "calico" })),
  "AKS: a move to Cilium": aks(
    network({ networkPolicy: "azure" }),
    network({ networkPolicy: "cilium", networkDataPlane: "cilium" }),
  ),
  "AKS: a move off Cilium": replaces(aks(network({ networkDataPlane: "cilium" }), network({}))),
  "AKS: kubenet becomes an overlay": aks(
    network({ networkPlugin: "kubenet" }),
    network({ networkPlugin: "azure", networkPluginMode: "overlay" }),
  ),
  "AKS: kubenet becomes a flat network": replaces(
    aks(network({ networkPlugin: "kubenet" }), network({ networkPlugin: "azure" })),
  ),
  "AKS: the overlay is dropped": replaces(aks(network({ networkPluginMode: "overlay" }), network({}))),
  "AKS: another range for the pods": replaces(aks(network({ podCidr: "a" }), network({ podCidr: "b" }))),
  "AKS: a managed identity gives way to a service principal": replaces(
    aks({}, { servicePrincipal: { clientId: "a" } }),
  ),
  "AKS: another service principal": aks(
    { servicePrincipal: { clientId: "a" } },
    { servicePrincipal: { clientId: "b" } },
  ),

  "azure-native: a value deep in the network profile changes": replaces(
    nativeAks(network({ loadBalancerProfile: { idle: 4 } }), network({ loadBalancerProfile: { idle: 5 } })),
  ),
  "azure-native: the same, on a release that updates it in place": editOf(
    "azure-native:containerservice:ManagedCluster",
    "3.24.0",
  )(network({ loadBalancerProfile: { idle: 4 } }), network({ loadBalancerProfile: { idle: 5 } })),
  "azure-native: the network profile gains a policy": replaces(
    nativeAks(network({}), network({ networkPolicy: "calico" })),
  ),
  "EKS: hybrid nodes are turned on": eks({}, HYBRID),
  "EKS: the same, on an older release": replaces(editOf("aws:eks/cluster:Cluster", "6.83.0")({}, HYBRID)),
  "GKE: the network moves to another project, under the same name": replaces(
    gke({ network: "projects/a/global/networks/main" }, { network: "projects/b/global/networks/main" }),
  ),
  "azure-native: the network profile is dropped": replaces(nativeAks(network({ outboundType: "a" }), {})),
  "azure-native: the resource group is written in lower case": nativeAks(
    { resourceGroupName: "A" },
    { resourceGroupName: "a" },
  ),
  "azure-native: a package for one API version": replaces(
    editOf("azure-native_containerservice_v20250101:containerservice:ManagedCluster")(
      { dnsPrefix: "a" },
      { dnsPrefix: "b" },
    ),
  ),

  "EKS: the default add-ons go from absent to false": replaces(eks({}, { bootstrapSelfManagedAddons: false })),
  "EKS: the default add-ons go from false to absent": replaces(eks({ bootstrapSelfManagedAddons: false }, {})),
  "EKS: a provider upgrade writes the default down": eks({}, { bootstrapSelfManagedAddons: true }),
  "EKS: a first accessConfig leaves out the live admin permissions": replaces(
    eks(
      {},
      { accessConfig: { authenticationMode: "API" } },
      { accessConfig: { bootstrapClusterCreatorAdminPermissions: true } },
    ),
  ),
  "EKS: the live region is written down": eks({}, { region: "eu-west-1" }, ARN),
  "EKS: another region is written down": replaces(eks({}, { region: "us-east-1" }, ARN)),
  "EKS: another encryption key": eks(
    { encryptionConfig: { provider: { keyArn: "a" } } },
    { encryptionConfig: { provider: { keyArn: "b" } } },
  ),
  "EKS: encryption is dropped": replaces(eks({ encryptionConfig: { provider: { keyArn: "a" } } }, {})),
  "EKS: Auto Mode gets its first role": eks({}, autoMode({ enabled: true, nodeRoleArn: "a" })),
  "EKS: Auto Mode is turned off with its role": eks(
    autoMode({ enabled: true, nodeRoleArn: "a" }),
    autoMode({ enabled: false }),
  ),
  "EKS: Auto Mode keeps its pools and loses their role": replaces(
    eks(
      autoMode({ enabled: true, nodePools: ["system"], nodeRoleArn: "a" }),
      autoMode({ enabled: true, nodePools: ["system"] }),
    ),
  ),
  "aws-native: the default add-ons go from absent to false": replaces(
    nativeEks({}, { bootstrapSelfManagedAddons: false }),
  ),
  "aws-native: a network block leaves out the live range": nativeEks(
    {},
    { kubernetesNetworkConfig: { elasticLoadBalancing: { enabled: true } } },
    { kubernetesNetworkConfig: { serviceIpv4Cidr: "10.0.0.0/16" } },
  ),

  "DigitalOcean: a lower build of one version": replaces(
    ocean({ version: "1.33.1-do.10" }, { version: "1.33.1-do.9" }),
  ),
  "DigitalOcean: a higher version that is below the live one": replaces(
    ocean({ version: "1.33.1-do.0" }, { version: "1.33.2-do.0" }, { version: "1.33.5-do.0" }),
  ),
  "DigitalOcean: the latest version": ocean({ version: "1.33.1-do.0" }, { version: "latest" }),
});
