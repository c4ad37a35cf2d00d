// What the demo does to examples/shop.
const fs = require("node:fs");
const path = require("node:path");
const { TOKEN } = require("../../test/rig/kubeconfig");
const { root } = require("../setup");

const VERSIONS = ["4.25.0", "4.18.0"];
const [DEPLOYED, OLDER] = VERSIONS;
const PROGRAM = fs.readFileSync(path.join(root, "examples/shop/Pulumi.yaml"), "utf8");

/** Each scene starts from the example as it is deployed. `edit` changes its program, and `cluster` its kubeconfig. */
const SCENES = [
  {
    name: "downgrade",
    title: `A stale laptop still has provider ${OLDER}`,
    edit: [DEPLOYED, OLDER],
    blockedBy: "no-provider-downgrade",
  },
  {
    name: "replacement",
    title: "The kubeconfig names the same server by another address",
    cluster: { host: "localhost" },
    blockedBy: "no-provider-replacement",
  },
  {
    name: "harmless",
    title: "A rotated token and a new image, which are harmless",
    edit: ["nginx:1.27", "nginx:1.28"],
    cluster: { token: `${TOKEN}-2` },
  },
];

/** With no cluster, the pack has only the state to go by. */
const STATE_ONLY = { evidence: { provider: false, chart: false, cluster: false } };

const programOf = ({ edit }) => (edit ? PROGRAM.replaceAll(...edit) : PROGRAM);

module.exports = { DEPLOYED, OLDER, SCENES, STATE_ONLY, VERSIONS, programOf };
