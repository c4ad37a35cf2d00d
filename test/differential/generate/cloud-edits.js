// Changes with a second provider in them: the stand-in of rig/cloud-plugin.js. Which of a resource's inputs replace it is drawn
// anew for each change, so no table can know.
const { resource, set } = require("../model");
const { GUARDED, WORKLOADS, podOf } = require("./blueprints");
const { hide } = require("./field-edits");
const { Scene } = require("./scene");

const FIELDS = ["roleArn", "fabric", "tags"];
const HOSTS = ["aws:eks/cluster:Cluster", "aws:eks/cluster:Cluster", "aws:ec2/instance:Instance"];
const BUCKET = "aws:s3/bucket:Bucket";

/** Unknown in a preview while the resource is updated, and not only while it is replaced. */
const lateFrom = (from) => (value) => ({ $late: value, from, output: "kubeconfig" });

/** Adds the resource "cloud" to both sides, with one input edited. */
function addCloud({ before, after }, type, inputs, random, traits) {
  const [field, replaces] = [random.pick(FIELDS), random.chance(0.35)];
  const account = {
    replacedBy: FIELDS.filter((each) => (each === field ? replaces : random.chance(0.5))),
    deleteFirst: random.chance(0.4),
    dialect: random.pick(["plain", "detailed"]),
  };
  for (const [program, value] of [
    [before, "a"],
    [after, "b"],
  ]) {
    program.account = { type: "account", name: "cell-account", props: account, options: {} };
    program.cloud = {
      type,
      name: "cell-cloud",
      props: { ...structuredClone(inputs), ...Object.fromEntries(FIELDS.map((each) => [each, "a"])), [field]: value },
      options: { provider: resource("account") },
    };
  }
  traits.edits.push(`the ${type} is ${replaces ? "replaced" : "updated"} over ${field}`);
}

const twice = (program) => ({ before: structuredClone(program), after: structuredClone(program) });

/** The kubeconfig comes from a cluster or a machine. Deleting that deletes the Namespace, as if all on it had gone. */
function onCluster(random, traits) {
  const scene = new Scene(random, "own");
  scene.need(random.pick(["web", "db", "claim", "door"]));
  set(scene.program.space.props, "metadata.name", "cell-space");
  scene.program.provider.props.kubeconfig = { $output: "cloud", path: "kubeconfig" };
  const pair = twice(scene.program);
  addCloud(pair, random.pick(HOSTS), { wipes: "cell-space", endpoint: { $kubeconfig: {} } }, random, traits);
  // The engine closes a provider that a delete-first chain takes along, fails to delete its objects, and then never ends.
  if (!scene.program.provider.props.clusterIdentifier)
    for (const program of Object.values(pair)) program.account.props.deleteFirst = false;
  if (random.chance(0.2)) {
    set(pair.after.cloud.props, "endpoint.$kubeconfig.host", "localhost");
    traits.edits.push("its server moves");
  }
  return pair;
}

/** A workload or another guarded object names the resource's ID. */
function dependent(random, traits) {
  const scene = new Scene(random, random.pick(["default", "shared"]));
  const id = random.pick(GUARDED);
  const source = { $output: "cloud", path: "id" };
  if (WORKLOADS.includes(id) && random.chance(0.7))
    set(scene.need(id).props, `${podOf(id)}.containers.0.env`, [{ name: "SOURCE", value: source }]);
  else set(scene.need(id).props, "metadata.annotations.source", source);
  const pair = twice(scene.program);
  addCloud(pair, BUCKET, {}, random, traits);
  return pair;
}

/** Makes a value of any other change come from a cloud resource that changes too. */
function hideBehindCloud(pair, random, traits) {
  if (hide(pair, random, traits, lateFrom("cloud"))) addCloud(pair, BUCKET, { endpoint: "none" }, random, traits);
}

function cloudChange(random) {
  const traits = { edits: [] };
  const pair = random.pick([onCluster, onCluster, dependent])(random, traits);
  return { edits: traits.edits, refused: false, ...JSON.parse(JSON.stringify(pair)) };
}

module.exports = { cloudChange, hideBehindCloud };
