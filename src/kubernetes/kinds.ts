import { valueAt, type Value } from "../model/values";

/** What a kind of object is worth. `stateless` workloads come back whole from the program; `data` does not. */
export type Worth = "data" | "stateless" | "other";

export const NAMESPACE = "/Namespace";
export const SERVICE = "/Service";
/** The Service that is guarded, since the cloud releases its address with it. */
export const LOAD_BALANCER = { spec: { type: "LoadBalancer" } };
export const CLAIM = "/PersistentVolumeClaim";
export const VOLUME = "/PersistentVolume";
export const CRD = "apiextensions.k8s.io/CustomResourceDefinition";
export const RELEASE = "helm.sh/Release";

export function isLoadBalancer(spec: Value | undefined): boolean {
  return valueAt(spec, "type") === LOAD_BALANCER.spec.type;
}

/** Guarded kinds, as `group/Kind`. */
export const GUARDED_KINDS: ReadonlyMap<string, Worth> = new Map<string, Worth>([
  [NAMESPACE, "other"],
  [CRD, "other"],
  [RELEASE, "other"],
  ["apps/StatefulSet", "other"],
  ["apps/Deployment", "stateless"],
  ["apps/DaemonSet", "stateless"],
  ["batch/CronJob", "stateless"],
  ...[
    "/PersistentVolumeClaim",
    "/PersistentVolume",
    "acid.zalan.do/postgresql",
    "cassandra.datastax.com/CassandraDatacenter",
    "ceph.rook.io/CephBlockPool",
    "ceph.rook.io/CephCluster",
    "ceph.rook.io/CephFilesystem",
    "ceph.rook.io/CephObjectStore",
    "clickhouse.altinity.com/ClickHouseInstallation",
    "crdb.cockroachlabs.com/CrdbCluster",
    "databases.spotahome.com/RedisFailover",
    "elasticsearch.k8s.elastic.co/Elasticsearch",
    "k8s.mariadb.com/MariaDB",
    "k8ssandra.io/K8ssandraCluster",
    "kafka.strimzi.io/Kafka",
    "kafka.strimzi.io/KafkaNodePool",
    "kafka.strimzi.io/KafkaTopic",
    "longhorn.io/Volume",
    "minio.min.io/Tenant",
    "mongodb.com/MongoDB",
    "mongodbcommunity.mongodb.com/MongoDBCommunity",
    "mysql.oracle.com/InnoDBCluster",
    "opensearch.opster.io/OpenSearchCluster",
    "opensearch.org/OpenSearchCluster",
    "pgv2.percona.com/PerconaPGCluster",
    "postgres-operator.crunchydata.com/PostgresCluster",
    "postgresql.cnpg.io/Cluster",
    "psmdb.percona.com/PerconaServerMongoDB",
    "pxc.percona.com/PerconaXtraDBCluster",
    "rabbitmq.com/RabbitmqCluster",
    "redis.redis.opstreelabs.in/Redis",
    "redis.redis.opstreelabs.in/RedisCluster",
    "redis.redis.opstreelabs.in/RedisReplication",
  ].map((kind) => [kind, "data"] as const),
]);

/** Kinds that left the `extensions` group. Both spellings reach one object. */
export const MOVED_KINDS: ReadonlyMap<string, string> = new Map([
  ["extensions/Deployment", "apps"],
  ["extensions/DaemonSet", "apps"],
  ["extensions/ReplicaSet", "apps"],
  ["extensions/Ingress", "networking.k8s.io"],
  ["extensions/NetworkPolicy", "networking.k8s.io"],
]);

/** Built-in kinds that live in no namespace. The scope of any other kind is learnt from the state. */
export const CLUSTER_SCOPED: ReadonlySet<string> = new Set([
  NAMESPACE,
  CRD,
  "/Node",
  "/PersistentVolume",
  "admissionregistration.k8s.io/MutatingWebhookConfiguration",
  "admissionregistration.k8s.io/ValidatingAdmissionPolicy",
  "admissionregistration.k8s.io/ValidatingAdmissionPolicyBinding",
  "admissionregistration.k8s.io/ValidatingWebhookConfiguration",
  "apiregistration.k8s.io/APIService",
  "networking.k8s.io/IngressClass",
  "node.k8s.io/RuntimeClass",
  "rbac.authorization.k8s.io/ClusterRole",
  "rbac.authorization.k8s.io/ClusterRoleBinding",
  "scheduling.k8s.io/PriorityClass",
  "storage.k8s.io/CSIDriver",
  "storage.k8s.io/StorageClass",
]);

/** Components whose children come from rendering something. They register none while an input or the provider is unknown. */
export const RENDERING_COMPONENTS: ReadonlySet<string> = new Set([
  "kubernetes:helm.sh/v2:Chart",
  "kubernetes:helm.sh/v3:Chart",
  "kubernetes:helm.sh/v4:Chart",
  "kubernetes:kustomize:Directory",
  "kubernetes:kustomize/v2:Directory",
  "kubernetes:yaml:ConfigFile",
  "kubernetes:yaml:ConfigGroup",
  "kubernetes:yaml/v2:ConfigFile",
  "kubernetes:yaml/v2:ConfigGroup",
]);
