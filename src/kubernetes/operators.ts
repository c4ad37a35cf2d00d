// Operators' objects that stand for a database, a bucket, a disk or a cluster outside, which is deleted with them.
import { valueAt, type Value } from "../model/values";

export interface Operator {
  /** The API groups of a service, where `*` is the service's name. */
  readonly groups: readonly string[];
  /** By service. */
  readonly kinds: Readonly<Record<string, readonly string[]>>;
  /** Whether the object says to leave what is outside. */
  readonly keeps: (object: Value | undefined) => boolean;
  /** Whether that is in its `spec`, and not in its metadata. */
  readonly readsSpec?: true;
  /** The edit that makes it say so. */
  readonly toKeep?: string;
}

export const KEEP_ANNOTATIONS = {
  ack: "services.k8s.aws/deletion-policy",
  configConnector: "cnrm.cloud.google.com/deletion-policy",
  azure: "serviceoperator.azure.com/reconcile-policy",
} as const;

function byAnnotation(key: string, ...values: [string, ...string[]]): Pick<Operator, "keeps" | "toKeep"> {
  return {
    keeps: (object) => values.some((value) => value === valueAt(object, "metadata", "annotations", key)),
    toKeep: `annotate it ${key}: ${values[0]}`,
  };
}

/** crossplane-runtime's `ShouldDelete`. A policy that spells out Delete overrules Orphan. */
const crossplane = {
  keeps(object: Value | undefined): boolean {
    const policies = valueAt(object, "spec", "managementPolicies") ?? ["*"];
    if (!Array.isArray(policies) || policies.includes("Delete")) return false;
    return !policies.includes("*") || valueAt(object, "spec", "deletionPolicy") === "Orphan";
  },
  readsSpec: true,
  toKeep: "set its spec.managementPolicies to Observe, Create, Update and LateInitialize",
} as const;

const OPERATORS: readonly Operator[] = [
  {
    // AWS Controllers for Kubernetes
    groups: ["*.services.k8s.aws"],
    kinds: {
      documentdb: ["DBCluster"],
      dynamodb: ["Table", "GlobalTable"],
      ecr: ["Repository"],
      efs: ["FileSystem"],
      eks: ["Cluster"],
      elasticache: ["CacheCluster", "ReplicationGroup", "ServerlessCache"],
      kafka: ["Cluster"],
      keyspaces: ["Keyspace", "Table"],
      memorydb: ["Cluster"],
      opensearchservice: ["Domain"],
      rds: ["DBCluster", "DBInstance", "GlobalCluster"],
      s3: ["Bucket"],
    },
    ...byAnnotation(KEEP_ANNOTATIONS.ack, "retain"),
  },
  {
    // Config Connector
    groups: ["*.cnrm.cloud.google.com"],
    kinds: {
      alloydb: ["AlloyDBCluster"],
      artifactregistry: ["ArtifactRegistryRepository"],
      bigquery: ["BigQueryDataset", "BigQueryTable"],
      bigtable: ["BigtableInstance", "BigtableTable"],
      compute: ["ComputeDisk"],
      container: ["ContainerCluster"],
      filestore: ["FilestoreInstance"],
      firestore: ["FirestoreDatabase"],
      redis: ["RedisCluster", "RedisInstance"],
      resourcemanager: ["Project"],
      spanner: ["SpannerDatabase", "SpannerInstance"],
      sql: ["SQLDatabase", "SQLInstance"],
      storage: ["StorageBucket"],
    },
    ...byAnnotation(KEEP_ANNOTATIONS.configConnector, "abandon"),
  },
  {
    // Azure Service Operator
    groups: ["*.azure.com"],
    kinds: {
      cache: ["Redis", "RedisEnterprise"],
      compute: ["Disk"],
      containerregistry: ["Registry"],
      containerservice: ["ManagedCluster"],
      dbformariadb: ["Database", "Server"],
      dbformysql: ["FlexibleServer", "FlexibleServersDatabase"],
      dbforpostgresql: ["FlexibleServer", "FlexibleServersDatabase"],
      documentdb: [
        "DatabaseAccount",
        "MongodbDatabase",
        "MongodbDatabaseCollection",
        "SqlDatabase",
        "SqlDatabaseContainer",
      ],
      resources: ["ResourceGroup"],
      sql: ["Server", "ServersDatabase"],
      storage: ["StorageAccount", "StorageAccountsBlobServicesContainer", "StorageAccountsFileServicesShare"],
    },
    ...byAnnotation(KEEP_ANNOTATIONS.azure, "detach-on-delete", "skip"),
  },
  {
    groups: ["*.aws.upbound.io", "*.aws.m.upbound.io"],
    kinds: {
      docdb: ["Cluster"],
      dynamodb: ["Table"],
      ec2: ["EBSVolume"],
      ecr: ["Repository"],
      efs: ["FileSystem"],
      eks: ["Cluster"],
      elasticache: ["Cluster", "ReplicationGroup", "ServerlessCache"],
      kafka: ["Cluster"],
      memorydb: ["Cluster"],
      neptune: ["Cluster"],
      opensearch: ["Domain"],
      rds: ["Cluster", "GlobalCluster", "Instance"],
      redshift: ["Cluster"],
      s3: ["Bucket"],
    },
    ...crossplane,
  },
  {
    groups: ["*.gcp.upbound.io", "*.gcp.m.upbound.io"],
    kinds: {
      alloydb: ["Cluster"],
      bigquery: ["Dataset", "Table"],
      bigtable: ["Instance", "Table"],
      compute: ["Disk", "RegionDisk"],
      container: ["Cluster"],
      filestore: ["Instance"],
      redis: ["Cluster", "Instance"],
      spanner: ["Database", "Instance"],
      sql: ["Database", "DatabaseInstance"],
      storage: ["Bucket"],
    },
    ...crossplane,
  },
  {
    groups: ["*.azure.upbound.io", "*.azure.m.upbound.io"],
    kinds: {
      cache: ["RedisCache"],
      compute: ["ManagedDisk"],
      containerservice: ["KubernetesCluster"],
      cosmosdb: ["Account", "MongoDatabase", "SQLDatabase"],
      dbformysql: ["FlexibleDatabase", "FlexibleServer"],
      dbforpostgresql: ["FlexibleServer", "FlexibleServerDatabase"],
      sql: ["MSSQLDatabase", "MSSQLServer"],
      storage: ["Account", "Container", "Share"],
    },
    ...crossplane,
  },
  { groups: ["*.upbound.io", "*.m.upbound.io"], kinds: { azure: ["ResourceGroup"] }, ...crossplane },
  {
    // Crossplane's older providers
    groups: ["*.crossplane.io"],
    kinds: {
      "cache.aws": ["ReplicationGroup"],
      "database.aws": ["RDSInstance"],
      "dynamodb.aws": ["Table"],
      "ec2.aws": ["Volume"],
      "efs.aws": ["FileSystem"],
      "eks.aws": ["Cluster"],
      "rds.aws": ["DBCluster", "DBInstance"],
      "s3.aws": ["Bucket"],
      "container.gcp": ["Cluster"],
      "database.gcp": ["CloudSQLInstance"],
      "storage.gcp": ["Bucket"],
      "mysql.sql": ["Database"],
      "postgresql.sql": ["Database"],
    },
    ...crossplane,
  },
  {
    // Cluster API. Pausing one only puts its deletion off.
    groups: ["*.x-k8s.io"],
    kinds: {
      cluster: ["Cluster"],
      "controlplane.cluster": ["AWSManagedControlPlane", "KubeadmControlPlane"],
      "infrastructure.cluster": ["AzureManagedControlPlane", "GCPManagedControlPlane"],
    },
    keeps: () => false,
  },
];

/** By `group/Kind`. */
export const OUTSIDE_KINDS: ReadonlyMap<string, Operator> = new Map(
  OPERATORS.flatMap((operator) =>
    Object.entries(operator.kinds).flatMap(([service, kinds]) =>
      operator.groups.flatMap((group) =>
        kinds.map((kind) => [`${group.replace("*", service)}/${kind}`, operator] as const),
      ),
    ),
  ),
);

/** Whether deleting this object deletes data outside the cluster. */
export function deletesOutside(groupKind: string, object: Value | undefined): boolean {
  return OUTSIDE_KINDS.get(groupKind)?.keeps(object) === false;
}
