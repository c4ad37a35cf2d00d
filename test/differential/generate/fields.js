// Edits to one field: [resource, path, one value, another, traits]. They run in either direction unless `oneWay`.
// No row says what the engine does with it. `refused` only groups the changes whose preview may fail, which saves time.
const refused = { refused: true };
const oneWay = { oneWay: true };
const both = { ...refused, ...oneWay };
const follows = (path) => ({ also: path });
const IMAGE = "spec.template.spec.containers.0.image";
const TEMPLATE = "spec.volumeClaimTemplates.0";

const FIELDS = [
  ["space", "metadata.labels", undefined, { team: "a" }],
  ["space", "metadata.annotations.owner", "a", "b"],
  ["space", "spec", undefined, { finalizers: ["kubernetes"] }],
  ...["web", "agent", "db"].flatMap((id) => [
    [id, IMAGE, "app:1", "app:2"],
    [
      id,
      "spec.selector.matchLabels.app",
      "a",
      "b",
      { ...follows("spec.template.metadata.labels.app"), refused: id === "db" },
    ],
    [
      id,
      "spec.selector.matchLabels.tier",
      undefined,
      "front",
      { ...follows("spec.template.metadata.labels.tier"), refused: id === "db" },
    ],
    [id, "spec.selector.matchExpressions", undefined, []],
    [id, "spec.revisionHistoryLimit", undefined, 10, { refused: id === "db" }],
  ]),
  ["web", "spec.replicas", 1, 3],
  ["web", "spec.selector.matchExpressions", undefined, [{ key: "app", operator: "Exists" }]],
  ["web", "spec.template.metadata.labels.track", undefined, "stable"],
  ["web", "spec.template.spec.containers.0.resources", { limits: { cpu: "0.5" } }, { limits: { cpu: "500m" } }],
  ["web", "metadata.labels", { team: "a" }, { team: "b" }],
  ["db", "spec.replicas", undefined, 1],
  ["db", "spec.serviceName", "db", "store", refused],
  ["db", "spec.podManagementPolicy", undefined, "OrderedReady"],
  ["db", "spec.podManagementPolicy", "OrderedReady", "Parallel", refused],
  ["db", `${TEMPLATE}.spec.resources.requests.storage`, "1Gi", "2Gi", refused],
  ["db", `${TEMPLATE}.spec.resources.requests.storage`, "1Gi", "1024Mi"],
  ["db", `${TEMPLATE}.spec.resources.requests.storage`, "1.5Gi", "1536Mi"],
  ["db", `${TEMPLATE}.spec.resources.requests.storage`, "1Gi", "1073741824"],
  ["db", `${TEMPLATE}.spec.volumeMode`, undefined, "Filesystem"],
  ["db", `${TEMPLATE}.metadata.labels`, undefined, {}],
  ["db", `${TEMPLATE}.metadata.labels`, undefined, { backup: "daily" }, refused],
  ["db", `${TEMPLATE}.kind`, undefined, "PersistentVolumeClaim"],
  ["cron", "spec.schedule", "0 3 * * *", "0 4 * * *"],
  ["cron", "spec.jobTemplate.spec.template.spec.containers.0.image", "app:1", "app:2"],
  ["job", IMAGE, "app:1", "app:2", refused],
  ["job", "spec.backoffLimit", undefined, 2],
  ["claim", "spec.storageClassName", "slow", "fast", refused],
  ["claim", "spec.storageClassName", undefined, "", refused],
  ["claim", "spec.accessModes", ["ReadWriteOnce"], ["ReadWriteMany"], refused],
  ["claim", "spec.accessModes", ["ReadWriteOnce", "ReadOnlyMany"], ["ReadOnlyMany", "ReadWriteOnce"], refused],
  ["claim", "spec.volumeName", undefined, "cell-elsewhere", refused],
  ["claim", "spec.volumeName", undefined, ""],
  ["claim", "spec.selector", undefined, { matchLabels: { disk: "a" } }, refused],
  ["claim", "spec.resources.requests.storage", "1Gi", "1024Mi"],
  ["claim", "spec.resources.requests.storage", "1Gi", "2Gi", both],
  ["claim", "spec.volumeMode", undefined, "Filesystem"],
  ["claim", "metadata.labels", undefined, { backup: "daily" }],
  ["disk", "spec.nfs.path", "/a", "/b", refused],
  ["disk", "spec.nfs.readOnly", undefined, false],
  ["disk", "spec.capacity.storage", "1Gi", "2Gi"],
  ["disk", "spec.persistentVolumeReclaimPolicy", undefined, "Retain"],
  ["door", "spec.ports.0.port", 80, 8080],
  ["door", "spec.type", "LoadBalancer", "NodePort"],
  ["door", "spec.clusterIP", undefined, ""],
  ["door", "spec.externalTrafficPolicy", undefined, "Cluster"],
  ["topic", "spec.size", 1, 2],
  ["widget", "spec.size", 1, 2],
  ["crd", "spec.names.shortNames", undefined, ["cell"]],
  ["crd", "spec.preserveUnknownFields", undefined, false],
  ["release", "values.image", "store:1", "store:2"],
  ["release", "values.claim", true, false],
  ["release", "timeout", undefined, 300],
  ["release", "name", "cell-release", "cell-release-b", follows("values.name")],
  ...["chart3", "chart4"].flatMap((id) => [
    [id, "values.image", "store:1", "store:2"],
    [id, "values.claim", true, false],
    [id, "values.name", `cell-${id}`, `cell-${id}-b`],
    [id, "resourcePrefix", undefined, "cell-prefix"],
  ]),
  ...["group1", "group2"].flatMap((id) => [
    [id, `objs.0.${IMAGE}`, "app:1", "app:2"],
    [id, "objs.0.spec.selector.matchLabels.app", "a", "b", follows("objs.0.spec.template.metadata.labels.app")],
    [id, "objs.1.metadata.name", `cell-${id}`, `cell-${id}-b`],
  ]),
  ["patch", "metadata.labels.patched", "a", "b"],
];

/** Edits to what is not guarded itself, but has workloads and claims that depend on it. */
const SOURCE_FIELDS = [
  ["settings", "data.mode", "a", "b", { weight: 5 }],
  ["settings", "data.extra", undefined, ""],
  ["settings", "binaryData", undefined, { blob: "YQ==" }],
  ["settings", "binaryData", undefined, {}],
  ["settings", "immutable", undefined, true, oneWay],
  ["settings", "metadata.labels", undefined, { team: "a" }],
  ["login", "stringData.word", "a", "b", { weight: 3 }],
  ["login", "stringData.word", "a", { $secret: "a" }],
  ["login", "data", undefined, { word: "Yg==" }],
  ["login", "type", undefined, "Opaque"],
  ["login", "type", "Opaque", "example.com/login", refused],
  ["login", "metadata.labels", undefined, { team: "a" }],
  ["inner", "spec.clusterIP", undefined, "None", refused],
  ["inner", "spec.ports.0.port", 80, 8080],
  ["job", IMAGE, "app:1", "app:2", refused],
  ["tier", "parameters.speed", "slow", "fast", refused],
  ["tier", "allowVolumeExpansion", undefined, true],
  ["account", "metadata.labels", undefined, { team: "a" }],
];

const asRows = (rows) =>
  rows.map(([id, path, one, another, traits]) => ({ id, path, values: [one, another], ...traits }));

module.exports = { FIELDS: asRows(FIELDS), SOURCE_FIELDS: asRows(SOURCE_FIELDS) };
