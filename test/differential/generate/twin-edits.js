// A removal while a twin of the stack exists: on the cluster that the kubeconfig may have turned to, or on the stack's own objects.
const { withDependents, without } = require("../model");
const { Scene } = require("./scene");

const REMOVABLE = ["settings", "login", "inner", "web", "cron", "claim"];
const asData = (value) => JSON.parse(JSON.stringify(value));

/** The other stack's Patch, which only adds a label. */
function patchOf({ type, name }) {
  const annotations = { "pulumi.com/skipAwait": "true" };
  const metadata = { name, namespace: "cell-space", annotations, labels: { team: "other" } };
  return { patch: { type: `${type}Patch`, name: "cell-patch", props: { metadata }, options: {} } };
}

/**
 * `twin.program` is the other stack's, which is deployed to the lab's cluster. With `twin.context` this stack is deployed
 * to a second cluster, and is then run with that context. `twin.isAtRisk` says whether it then acts on the other's objects.
 */
function twinChange(random) {
  const scene = new Scene(random, "default");
  const id = random.pick(REMOVABLE);
  // A name that Pulumi draws is nobody else's.
  for (const each of ["space", id, random.pick(REMOVABLE)]) scene.need(each).props.metadata.name = `cell-${each}`;
  const before = asData(scene.program);
  const after = without(before, withDependents([id], before));
  const { edit, ...twin } = random.weighted([
    { weight: 2, edit: "on another cluster", program: before, context: "prod", isAtRisk: true },
    { weight: 1, edit: "on its own cluster, of two", program: before, context: "staging", isAtRisk: false },
    { weight: 2, edit: "while another stack declares it", program: before, isAtRisk: true },
    { weight: 1, edit: "while another stack patches it", program: patchOf(before[id]), isAtRisk: false },
  ]);
  return { edits: [`${id} is removed ${edit}`], refused: false, before, after, twin };
}

module.exports = { twinChange };
