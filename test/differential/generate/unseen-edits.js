// Edits with what a policy is never shown: a read, the old type behind an alias, and a resource made inside an `apply`.
const { output, resource, set, withDependents } = require("../model");

const BUILT_IN = ["web", "agent", "db", "cron", "claim", "door"];
const tokenOf = (type) => type.replace(/^(\w+)\.(\w+)\./, "kubernetes:$1/$2:");
const dependentsOf = (id, program) => [...withDependents([id], program)].filter((each) => each !== id);
const drop = (program, ids) => ids.forEach((each) => delete program[each]);

function removeBesideRead(scene, random, traits) {
  const id = random.pick(BUILT_IN);
  scene.program.read = {
    type: "core.v1.Namespace",
    name: "cell-read",
    read: output("space", "id"),
    props: {},
    options: scene.options(),
  };
  scene.need(id).options.deletedWith = resource("read");
  const readGoes = random.chance(0.4);
  traits.edits.push(`${id}, whose deletedWith is a read, is removed${readGoes ? " with it" : ""}`);
  return (after) => drop(after, [...withDependents([readGoes ? "read" : id], after)]);
}

function turnIntoRead(scene, random, traits) {
  const id = random.pick(BUILT_IN);
  Object.assign(scene.need(id).props.metadata, { name: `cell-${id}` });
  set(scene.need("space").props, "metadata.name", "cell-space");
  scene.program[id].options.retainOnDelete = true;
  traits.edits.push(`${id} is retained, and becomes a read`);
  return (after) => (after[id].read = `cell-space/cell-${id}`);
}

function aliasOntoComponent(scene, random, traits) {
  const id = random.pick([...BUILT_IN, "other", "settings"]);
  const { type, name } = scene.need(id);
  traits.edits.push(`the alias of ${id} is put on a component`);
  return (after) => {
    drop(after, dependentsOf(id, after));
    const options = { parent: scene.program[id].options.parent, aliases: [{ type: tokenOf(type) }] };
    after[id] = { type: "component", name, props: {}, options };
  };
}

function makeInsideApply(scene, random, traits) {
  const id = random.pick(BUILT_IN);
  scene.need(id);
  scene.program.gate = {
    type: "core.v1.ConfigMap",
    name: "cell-gate",
    props: { metadata: { namespace: "default" }, data: { run: "1" } },
    options: {},
  };
  const { what } = random.weighted([
    { weight: 3, what: "stays" },
    { weight: 3, what: "is removed" },
    { what: "cannot be previewed" },
  ]);
  traits.edits.push(`${id} is made inside an apply, and ${what}`);
  // Nothing outside the apply can refer to it.
  traits.finishing.push(() => {
    if (!dependentsOf(id, scene.program).length)
      scene.program[id].inside = what === "cannot be previewed" ? { $late: true, from: "gate" } : output("gate", "id");
  });
  return (after) => {
    if (what === "is removed") drop(after, [...withDependents([id], after)]);
    else set(after.gate.props, what === "stays" ? "metadata.labels" : "data", { run: "2" });
  };
}

const UNSEEN_EDITS = [
  { weight: 2, plan: removeBesideRead, last: true },
  { weight: 1, plan: turnIntoRead, last: true },
  { weight: 2, plan: aliasOntoComponent, last: true },
  { weight: 2, plan: makeInsideApply, last: true },
];

module.exports = { UNSEEN_EDITS };
