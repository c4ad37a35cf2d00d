const { unknown } = require("pulumi-holdfast/testing");
const { cases } = require("../support/cases");
const { object, provider } = require("../support/literals");

const LOST = { blocks: "no-guarded-removal", loses: ["Service door"] };
const service = (type, port = 80) => object("core/v1:Service", "door", { spec: { type, ports: [{ port }] } });
const patch = (spec) => object("core/v1:ServicePatch", "door", { spec });
const edit = (before, after) => ({ deployed: [provider(), ...before], proposed: [provider(), ...after] });
const live = (type) => ({
  answers: {
    cluster: [{ apiVersion: "v1", kind: "Service", metadata: { name: "door", namespace: "shop" }, spec: { type } }],
  },
});
const BALANCER = service("LoadBalancer");

cases({
  "a LoadBalancer becomes a NodePort": {
    ...edit([BALANCER], [service("NodePort")]),
    ...LOST,
    says: /releases the address/,
  },
  "its type is left out": { ...edit([BALANCER], [service()]), ...LOST },
  "its type is not known yet": {
    ...edit([BALANCER], [service(unknown)]),
    ...LOST,
    says: /may delete the load balancer/,
  },
  "it gets another port": edit([BALANCER], [service("LoadBalancer", 443)]),
  "Services are not guarded": { ...edit([BALANCER], [service()]), settings: { unguardTypes: ["Service"] } },
  "another Service changes its type": edit([service("NodePort")], [service("ClusterIP")]),
  "a new Patch changes its type": {
    ...edit([], [patch({ type: "ClusterIP" })]),
    ...live("LoadBalancer"),
    ...LOST,
    standing: true,
  },
  "a new Patch changes something else": { ...edit([], [patch({ sessionAffinity: "None" })]), ...live("LoadBalancer") },
  "the Patch that made it one is removed": {
    ...edit([patch({ type: "LoadBalancer" })], []),
    ...live("LoadBalancer"),
    ...LOST,
  },
});
